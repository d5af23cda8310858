//! All the knobs of one game, and the checking of settings against them.

use std::path::Path;

use indexmap::IndexMap;

use super::domain::Domain;
use super::knob::{Knob, KnobKind};
use super::value::Value;
use crate::spelling::{same_name, suggestion};

/// A value for each of some knobs, by name.
pub type KnobValues = IndexMap<String, Value>;

/// Accepts the file that a knob is set to, or says what is wrong with it.
pub(crate) type FileCheck = fn(&Path) -> Result<(), String>;

/// Identifies a knob within its [`Knobs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct KnobId(pub(crate) usize);

/// A setting that the game cannot take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum KnobError {
    /// The game has no knob of that name.
    #[error("unknown knob `{name}`; {hint}")]
    Unknown {
        /// The name as it was typed.
        name: String,
        /// The nearest name, or the list of names.
        hint: String,
    },
    /// The knob does not take that value.
    #[error("`{name}` cannot be `{value}`; {reason}")]
    BadValue {
        /// The knob's name.
        name: String,
        /// The value as it was typed.
        value: String,
        /// What the knob takes instead.
        reason: String,
    },
    /// The text has no `=`.
    #[error("`{0}` is not of the form KNOB=VALUE")]
    NotAnAssignment(String),
    /// The settings are valid, but an experiment cannot use them as asked.
    #[error("{0}")]
    Unsuitable(String),
}

/// All the knobs of one game, in the order of their declaration.
#[derive(Clone, Debug, Default)]
pub struct Knobs {
    list: Vec<Knob>,
    /// By the name of their knob. They are code, so only the game's own process has them.
    file_checks: IndexMap<String, FileCheck>,
}

impl From<Vec<Knob>> for Knobs {
    fn from(list: Vec<Knob>) -> Self {
        Self {
            list,
            file_checks: IndexMap::new(),
        }
    }
}

impl std::ops::Deref for Knobs {
    type Target = [Knob];

    fn deref(&self) -> &[Knob] {
        &self.list
    }
}

impl Knobs {
    /// The name of the knob that sets every quality knob at once.
    pub const QUALITY: &str = "quality";
    pub(crate) const QUALITY_LEVELS: [&str; 3] = ["low", "medium", "high"];
    /// What `quality` reads when the quality knobs are not all at one of its levels.
    pub(crate) const MIXED_QUALITY: &str = "mixed";

    pub(crate) fn add(&mut self, knob: Knob) -> &mut Knob {
        self.list.push_mut(knob)
    }

    pub(crate) fn add_file_check(&mut self, name: &str, check: FileCheck) {
        self.file_checks.insert(name.to_owned(), check);
    }

    /// The id of the knob that has exactly this name.
    pub(crate) fn id_of(&self, name: &str) -> Option<KnobId> {
        self.iter().position(|knob| knob.name == name).map(KnobId)
    }

    pub(crate) fn get_mut(&mut self, id: KnobId) -> &mut Knob {
        &mut self.list[id.0]
    }

    /// Every knob at its default.
    pub fn defaults(&self) -> KnobValues {
        let mut settings = KnobValues::new();
        for knob in self.iter() {
            settings.insert(knob.name.clone(), knob.default.clone());
        }
        self.summarise_quality(&mut settings);
        settings
    }

    /// The knob called `name`, in any letter case.
    pub fn find(&self, name: &str) -> Result<&Knob, KnobError> {
        if let Some(id) = self.id_of(name) {
            return Ok(&self.list[id.0]);
        }
        if let Some(knob) = self.iter().find(|knob| same_name(&knob.name, name)) {
            return Ok(knob);
        }
        Err(KnobError::Unknown {
            name: name.to_owned(),
            hint: suggestion(name, self.iter().map(|knob| &knob.name)),
        })
    }

    /// Checks a setting as it was typed, and returns its name and value as they were declared.
    pub fn check(&self, name: &str, typed: &Value) -> Result<(String, Value), KnobError> {
        let knob = self.find(name)?;
        let refuse = |reason| KnobError::BadValue {
            name: knob.name.clone(),
            value: typed.to_string(),
            reason,
        };
        let value = knob.domain.check(typed).map_err(refuse)?;
        if let Some(check_file) = self.file_checks.get(&knob.name)
            && value != Domain::NO_FILE.into()
        {
            check_file(Path::new(&value.to_string())).map_err(refuse)?;
        }
        Ok((knob.name.clone(), value))
    }

    /// Reads and checks `KNOB=VALUE`.
    pub fn parse(&self, assignment: &str) -> Result<(String, Value), KnobError> {
        match assignment.split_once('=') {
            Some((name, value)) => self.check(name, &value.into()),
            None => Err(KnobError::NotAnAssignment(assignment.to_owned())),
        }
    }

    /// The settings that one checked setting stands for: itself, unless it is `quality`.
    pub(crate) fn expand(&self, name: &str, value: &Value) -> KnobValues {
        if name != Self::QUALITY {
            return [(name.to_owned(), value.clone())].into();
        }
        let mut settings = KnobValues::new();
        let Some(level) = Self::QUALITY_LEVELS
            .iter()
            .position(|&level| *value == level.into())
        else {
            return settings;
        };
        for knob in self.iter() {
            if knob.kind == KnobKind::Quality && knob.lever.is_some() {
                // Low is the first choice, high the last, and medium the upper middle one.
                let choices = knob.domain.choices();
                let chosen = ((choices.len() - 1) * level).div_ceil(2);
                settings.insert(knob.name.clone(), choices[chosen].clone());
            }
        }
        settings
    }

    /// Whether any of the knobs with these names changes how the picture is made.
    #[cfg(feature = "workbench")]
    pub(crate) fn any_affects_drawing<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
    ) -> bool {
        names
            .into_iter()
            .any(|name| self.find(name).is_ok_and(|knob| knob.draws))
    }

    /// The settings without which `knob` has no effect, with those that they need in turn.
    #[cfg(feature = "workbench")]
    pub(crate) fn prerequisites(&self, knob: &Knob) -> KnobValues {
        let mut needed = KnobValues::new();
        let mut dependent = knob;
        while let Some((name, value)) = &dependent.needs
            && let Ok((name, value)) = self.check(name, value)
            && let Ok(prerequisite) = self.find(&name)
            && !needed.contains_key(&name)
        {
            needed.insert(name, value);
            dependent = prerequisite;
        }
        needed
    }

    /// Writes one checked setting into `settings`.
    pub(crate) fn assign(&self, settings: &mut KnobValues, name: &str, value: &Value) {
        settings.extend(self.expand(name, value));
        self.summarise_quality(settings);
    }

    /// The settings that a preset needs to get from the defaults to `settings`.
    pub(crate) fn changed(&self, settings: &KnobValues) -> KnobValues {
        let mut changed = KnobValues::new();
        for knob in self.iter() {
            if knob.name != Self::QUALITY && settings[&knob.name] != knob.default {
                changed.insert(knob.name.clone(), settings[&knob.name].clone());
            }
        }
        changed
    }

    /// Sets `quality` to the highest level that all the quality knobs are at.
    fn summarise_quality(&self, settings: &mut KnobValues) {
        let mut summary = Self::MIXED_QUALITY;
        for level in Self::QUALITY_LEVELS {
            let at_level = self.expand(Self::QUALITY, &level.into());
            if at_level
                .iter()
                .all(|(name, value)| settings[name] == *value)
            {
                summary = level;
            }
        }
        if let Some(quality) = settings.get_mut(Self::QUALITY) {
            *quality = summary.into();
        }
    }
}
