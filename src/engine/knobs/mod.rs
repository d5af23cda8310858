//! A knob is declared once. Its widget, `--set`, its preset key and every experiment come
//! from that declaration.

mod domain;
mod value;

use std::sync::LazyLock;

use indexmap::IndexMap;

use crate::optimiser::Lever;
use crate::spelling::{same_name, suggestion};
pub use domain::{Domain, Values};
pub use value::Value;

/// A value for each knob, by name.
pub type KnobValues = IndexMap<String, Value>;

/// What turning a knob can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum KnobKind {
    /// How much there is to do.
    Workload,
    /// The cost, and never the state.
    Exact,
    /// The cost, and perhaps the state.
    Approximate,
    /// The cost and the picture, and never the state.
    Quality,
    /// How the session paces frames and holds its budget.
    Pacing,
    /// Whether and how often a system runs.
    Schedule,
}

/// One setting of a game.
#[derive(Clone, Debug)]
pub struct Knob {
    /// Its name everywhere.
    pub name: String,
    /// One line on what it does.
    pub help: String,
    /// What it can change.
    pub kind: KnobKind,
    /// The values it takes.
    pub domain: Domain,
    /// Its value unless set.
    pub default: Value,
    /// The setting without which it has no effect.
    pub needs: Option<(String, Value)>,
    /// Whether it changes how the picture is made.
    pub draws: bool,
    /// What an optimiser needs to know, if its values are levels of quality.
    pub lever: Option<Lever>,
    /// What the burst button multiplies it by.
    pub burst: Option<f64>,
}

impl Knob {
    /// The values worth trying: every choice, or a few spread over a range.
    pub fn candidates(&self) -> Vec<Value> {
        let Domain::Range {
            limits,
            whole,
            words,
        } = &self.domain
        else {
            return self.domain.choices().to_vec();
        };
        // Finding this out reads files, and the window asks in every frame.
        static CORES: LazyLock<f64> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from) as f64);
        let (low, high) = (
            *limits.start(),
            if self.name == "threads" {
                *CORES
            } else {
                *limits.end()
            },
        );
        let spread = |share: f64| {
            if low > 0.0 && high / low > 30.0 {
                low * (high / low).powf(share)
            } else {
                low + (high - low) * share
            }
        };
        let number = |value: f64| {
            if *whole || value > 8.0 {
                Value::Count(value.round() as i64)
            } else {
                Value::Number(value)
            }
        };
        let mut values: Vec<Value> = (0..=8)
            .map(|step| number(spread(f64::from(step) / 8.0)))
            .chain(words.iter().map(|&word| word.into()))
            .collect();
        values.dedup();
        values
    }

    /// Its value during a burst.
    pub fn bursting(&self, usual: &Value) -> Value {
        match (&self.domain, usual.as_number().zip(self.burst)) {
            (Domain::Range { limits, .. }, Some((usual, factor))) => {
                Value::Count((usual * factor).min(*limits.end()) as i64)
            }
            _ => usual.clone(),
        }
    }

    /// What it needs in order to have an effect, in words.
    pub fn why_idle(&self) -> Option<String> {
        self.needs
            .as_ref()
            .map(|(name, value)| format!("`{}` has no effect unless {name}={value}", self.name))
    }

    /// Whether all that it changes is the GPU's work.
    pub fn only_relieves_gpu(&self) -> bool {
        self.lever
            .as_ref()
            .is_some_and(|lever| lever.scopes == [Lever::GPU])
    }

    /// Whether it has any effect under `settings`.
    pub fn applies(&self, settings: &KnobValues) -> bool {
        self.needs
            .as_ref()
            .is_none_or(|(name, value)| settings.get(name) == Some(value))
    }
}

/// A knob or a value that the game does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct KnobError(pub(crate) String);

/// All the knobs of one game.
#[derive(Clone, Debug, Default)]
pub struct Knobs(pub(super) Vec<Knob>);

impl std::ops::Deref for Knobs {
    type Target = [Knob];

    fn deref(&self) -> &[Knob] {
        &self.0
    }
}

impl Knobs {
    /// The knob that sets every quality knob at once.
    pub const QUALITY: &str = "quality";
    pub(super) const QUALITY_LEVELS: [&str; 3] = ["low", "medium", "high"];

    /// Every knob at its default.
    pub fn defaults(&self) -> KnobValues {
        let mut settings = self
            .iter()
            .map(|knob| (knob.name.clone(), knob.default.clone()))
            .collect();
        self.summarise_quality(&mut settings);
        settings
    }

    /// The knob called `name`, in any letter case.
    pub fn find(&self, name: &str) -> Result<&Knob, KnobError> {
        self.iter()
            .find(|knob| knob.name == name)
            .or_else(|| self.iter().find(|knob| same_name(&knob.name, name)))
            .ok_or_else(|| {
                KnobError(format!(
                    "unknown knob `{name}`; {}",
                    suggestion(name, self.iter().map(|knob| &knob.name))
                ))
            })
    }

    /// Checks a setting as typed, and returns it as declared.
    pub fn check(&self, name: &str, value: &Value) -> Result<(String, Value), KnobError> {
        let knob = self.find(name)?;
        let value = knob
            .domain
            .check(value)
            .map_err(|why| KnobError(format!("`{}` cannot be `{value}`; {why}", knob.name)))?;
        Ok((knob.name.clone(), value))
    }

    /// Reads `KNOB=VALUE`.
    pub fn parse(&self, assignment: &str) -> Result<(String, Value), KnobError> {
        let (name, value) = assignment
            .split_once('=')
            .ok_or_else(|| KnobError(format!("`{assignment}` is not of the form KNOB=VALUE")))?;
        self.check(name, &value.into())
    }

    /// The settings that one checked setting stands for: itself, unless it is `quality`.
    pub fn expand(&self, name: &str, value: &Value) -> KnobValues {
        if name != Self::QUALITY {
            return [(name.to_owned(), value.clone())].into();
        }
        let Some(level) = Self::QUALITY_LEVELS
            .iter()
            .position(|&level| *value == level.into())
        else {
            return KnobValues::new();
        };
        let graded = self
            .iter()
            .filter(|knob| knob.kind == KnobKind::Quality && knob.lever.is_some());
        graded
            .map(|knob| {
                (
                    knob.name.clone(),
                    knob.domain.choices()[((knob.domain.choices().len() - 1) * level).div_ceil(2)]
                        .clone(),
                )
            })
            .collect()
    }

    /// Whether any of the knobs with these names changes how the picture is made.
    pub fn any_draws<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> bool {
        names
            .into_iter()
            .any(|name| self.find(name).is_ok_and(|knob| knob.draws))
    }

    /// The settings without which `knob` has no effect, with those that they need in turn.
    pub fn prerequisites(&self, knob: &Knob) -> KnobValues {
        let mut needed = KnobValues::new();
        let mut next = knob.needs.clone();
        while let Some((name, value)) = next.take()
            && let Ok((name, value)) = self.check(&name, &value)
            && !needed.contains_key(&name)
        {
            next = self.find(&name).ok().and_then(|knob| knob.needs.clone());
            needed.insert(name, value);
        }
        needed
    }

    /// Writes one checked setting into `settings`.
    pub fn assign(&self, settings: &mut KnobValues, name: &str, value: &Value) {
        settings.extend(self.expand(name, value));
        self.summarise_quality(settings);
    }

    /// The settings that a preset needs to get from the defaults to `settings`.
    pub fn changed(&self, settings: &KnobValues) -> KnobValues {
        let changed = self
            .iter()
            .filter(|knob| knob.name != Self::QUALITY && settings[&knob.name] != knob.default);
        changed
            .map(|knob| (knob.name.clone(), settings[&knob.name].clone()))
            .collect()
    }

    fn summarise_quality(&self, settings: &mut KnobValues) {
        let holds = |level: &&str| {
            self.expand(Self::QUALITY, &(*level).into())
                .iter()
                .all(|(name, value)| settings[name] == *value)
        };
        let summary = Self::QUALITY_LEVELS
            .into_iter()
            .rfind(holds)
            .unwrap_or("mixed");
        if let Some(quality) = settings.get_mut(Self::QUALITY) {
            *quality = summary.into();
        }
    }
}
