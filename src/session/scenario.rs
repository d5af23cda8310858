//! A scenario: a game with the seed, settings and log that decide how it goes.

#[cfg(feature = "workbench")]
use std::path::Path;
use std::sync::Arc;

use crate::capture::{Author, FileError, LogEntry, LogEvent, Run};
use crate::engine::GameKind;
#[cfg(feature = "workbench")]
use crate::knobs::{Domain, Knobs};
use crate::knobs::{KnobError, KnobValues, Value};

/// The longest recording that is accepted, which is half a year of play.
#[cfg(feature = "workbench")]
const MAX_RECORDED_TICKS: u64 = 1_000_000_000;

/// A preset, a recording or a setting could not be used.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// A file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// A knob or its value is wrong.
    #[error(transparent)]
    Knob(#[from] KnobError),
    /// Anything else is wrong. The message names the file and line where they are known.
    #[error("{0}")]
    Invalid(String),
}

impl LoadError {
    /// The file `name` was read, and cannot be used because of `cause`.
    #[cfg(feature = "workbench")]
    pub(crate) fn in_file(name: &str, cause: &str) -> Self {
        Self::Invalid(format!("{name}: {cause}"))
    }
}

/// A game and all that decides how it will go.
#[derive(Clone)]
pub struct Scenario {
    /// The game that is played.
    pub kind: Arc<GameKind>,
    /// The preset or file that the scenario came from.
    pub name: String,
    /// One line that describes the scenario.
    pub description: String,
    /// The seed of the game's random numbers.
    pub seed: u64,
    /// The value of every knob at the start.
    pub settings: KnobValues,
    /// What will happen, in order of tick.
    pub log: Vec<LogEntry>,
    /// For a recording, how many ticks its log covers; otherwise 0.
    pub recorded_ticks: u64,
}

impl Scenario {
    /// The game with its default settings.
    pub fn of(kind: Arc<GameKind>) -> Self {
        Self {
            name: kind.name.into(),
            description: kind.about.into(),
            seed: 1,
            settings: kind.knobs.defaults(),
            log: Vec::new(),
            recorded_ticks: 0,
            kind,
        }
    }

    /// The scenario that repeats `run`, whose file is in `folder`. A knob that the game no longer
    /// has is passed over, and the hashes show whether it mattered.
    #[cfg(feature = "workbench")]
    pub(super) fn recorded(kind: Arc<GameKind>, run: &Run, folder: &Path) -> Result<Self, String> {
        if run.outcome.ticks > MAX_RECORDED_TICKS || !run.log.is_sorted_by_key(|entry| entry.tick) {
            return Err("its log is out of order or impossibly long".into());
        }

        let mut scenario = Self {
            seed: run.seed,
            description: format!("a recording of {}", kind.name),
            recorded_ticks: run.outcome.ticks,
            log: run.log.clone(),
            ..Self::of(kind)
        };
        let knobs = &scenario.kind.knobs;
        for knob in knobs.iter() {
            if let Some(value) = &knob.before_it_existed
                && !run.settings.contains_key(&knob.name)
            {
                knobs.assign(&mut scenario.settings, &knob.name, value);
            }
        }
        for (name, value) in &run.settings {
            if let Some((name, value)) = check_recorded(knobs, name, value, folder)? {
                knobs.assign(&mut scenario.settings, &name, &value);
            }
        }
        for entry in &mut scenario.log {
            if let LogEvent::Set(name, value) = &entry.event
                && let Some((name, value)) = check_recorded(knobs, name, value, folder)?
            {
                entry.event = LogEvent::Set(name, value);
            }
        }
        Ok(scenario)
    }

    /// Sets knobs at the start, each given as `KNOB=VALUE`. In a recording they hold throughout.
    pub fn with(mut self, assignments: &[impl AsRef<str>]) -> Result<Self, KnobError> {
        for assignment in assignments {
            let (name, value) = self.kind.knobs.parse(assignment.as_ref())?;
            if self.recorded_ticks > 0 {
                self.pin(&name, &value);
            } else {
                self.kind.knobs.assign(&mut self.settings, &name, &value);
            }
        }
        Ok(self)
    }

    /// Holds a knob at a checked value throughout, whatever the log says.
    pub fn pin(&mut self, name: &str, value: &Value) {
        self.kind.knobs.assign(&mut self.settings, name, value);
        let pinned = self.kind.knobs.expand(name, value);
        for entry in &mut self.log {
            if let LogEvent::Set(name, value) = &mut entry.event
                && let Some(pinned) = pinned.get(name)
            {
                value.clone_from(pinned);
            }
        }
    }

    /// The entries of the log that come from the preset's `[[at]]` steps.
    pub(super) fn preset_steps(&self) -> Vec<LogEntry> {
        let steps = self.log.iter().filter(|entry| entry.by == Author::Preset);
        steps.cloned().collect()
    }

    /// A fresh run with `settings`, except that knobs which the preset's own steps move go
    /// back to where they began.
    #[must_use]
    #[cfg(feature = "workbench")]
    pub(crate) fn restarted(&self, settings: &KnobValues, seed: Option<u64>) -> Self {
        let log = self.preset_steps();
        let mut settings = settings.clone();
        for entry in &log {
            if let LogEvent::Set(name, _) = &entry.event
                && let Some(first) = self.settings.get(name)
            {
                self.kind.knobs.assign(&mut settings, name, first);
            }
        }
        Self {
            seed: seed.unwrap_or(self.seed),
            settings,
            log,
            recorded_ticks: 0,
            ..self.clone()
        }
    }

    /// The record of a run of this scenario that has not begun.
    pub(crate) fn to_run(&self) -> Run {
        Run {
            game: self.kind.name.into(),
            seed: self.seed,
            settings: self.settings.clone(),
            log: self.log.clone(),
            ..Run::default()
        }
    }
}

/// Checks a setting from a recording in `folder`, and returns it as the game declares it.
/// Returns `None` for a knob that the game lacks, and for `quality`, which only sums up others.
#[cfg(feature = "workbench")]
fn check_recorded(
    knobs: &Knobs,
    name: &str,
    value: &Value,
    folder: &Path,
) -> Result<Option<(String, Value)>, String> {
    let Ok(knob) = knobs.find(name) else {
        return Ok(None);
    };
    if name == Knobs::QUALITY {
        return Ok(None);
    }

    match knobs.check(name, value) {
        Ok(setting) => Ok(Some(setting)),
        // A recording holds no absolute path, so its file is also looked for beside it.
        Err(_) if matches!(knob.domain, Domain::File) => {
            let path = folder.join(value.to_string());
            let beside = Value::from(path.to_string_lossy().as_ref());
            match knobs.check(name, &beside) {
                Ok(setting) => Ok(Some(setting)),
                Err(error) => Err(format!("it needs the file {value} beside it: {error}")),
            }
        }
        Err(error) => Err(format!("the game has changed: {error}")),
    }
}
