use std::sync::Arc;

use crate::capture::{Author, Entry, Event, FileError, Run};
use crate::engine::{Domain, GameKind, KnobError, KnobValues, Knobs, Value};

/// Half a year of play.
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
    /// Anything else, with the place where it is known.
    #[error("{0}")]
    Invalid(String),
}

/// A game and all that decides how it will go.
#[derive(Clone)]
pub struct Scenario {
    /// The game.
    pub kind: Arc<GameKind>,
    /// The preset or file that it came from.
    pub name: String,
    /// One line on it.
    pub description: String,
    /// The seed.
    pub seed: u64,
    /// Every knob at the start.
    pub settings: KnobValues,
    /// What will happen, in order of tick.
    pub log: Vec<Entry>,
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

    /// What a run did. A knob that the game no longer has is passed over, and the hashes show
    /// whether it mattered.
    pub(super) fn recorded(
        kind: Arc<GameKind>,
        run: &Run,
        folder: &std::path::Path,
    ) -> Result<Self, String> {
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
        let check = |name: &str, value: &Value| match knobs
            .find(name)
            .ok()
            .filter(|_| name != Knobs::QUALITY)
            .map(|knob| &knob.domain)
        {
            None => Ok(None),
            // A recording holds no absolute path, so its file is also looked for beside it.
            Some(Domain::File(_)) => knobs
                .check(name, value)
                .or_else(|_| {
                    knobs.check(
                        name,
                        &folder
                            .join(value.to_string())
                            .to_string_lossy()
                            .as_ref()
                            .into(),
                    )
                })
                .map(Some)
                .map_err(|error| format!("it needs the file {value} beside it: {error}")),
            Some(_) => knobs
                .check(name, value)
                .map(Some)
                .map_err(|error| format!("the game has changed: {error}")),
        };
        for (name, value) in &run.settings {
            check(name, value)?
                .into_iter()
                .for_each(|(name, value)| knobs.assign(&mut scenario.settings, &name, &value));
        }
        for entry in &mut scenario.log {
            if let Event::Set(name, value) = &entry.event
                && let Some((name, value)) = check(name, value)?
            {
                entry.event = Event::Set(name, value);
            }
        }
        Ok(scenario)
    }

    /// With knobs set at the start, each as `KNOB=VALUE`. In a recording they hold throughout.
    pub fn with(mut self, assignments: &[impl AsRef<str>]) -> Result<Self, KnobError> {
        for assignment in assignments {
            let (name, value) = self.kind.knobs.parse(assignment.as_ref())?;
            match self.recorded_ticks {
                0 => self.kind.knobs.assign(&mut self.settings, &name, &value),
                _ => self.pin(&name, &value),
            }
        }
        Ok(self)
    }

    /// Holds a knob at a checked value throughout, whatever the log says.
    pub fn pin(&mut self, name: &str, value: &Value) {
        self.kind.knobs.assign(&mut self.settings, name, value);
        let pinned = self.kind.knobs.expand(name, value);
        for entry in &mut self.log {
            if let Event::Set(name, value) = &mut entry.event
                && let Some(pinned) = pinned.get(name)
            {
                value.clone_from(pinned);
            }
        }
    }

    /// A fresh run with `settings`, except that knobs which the preset's own steps move go
    /// back to where they began.
    #[must_use]
    pub fn restarted(&self, settings: &KnobValues, seed: Option<u64>) -> Self {
        let log: Vec<Entry> = self
            .log
            .iter()
            .filter(|entry| entry.by == Author::Preset)
            .cloned()
            .collect();
        let mut settings = settings.clone();
        for entry in &log {
            if let Event::Set(name, _) = &entry.event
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

    /// The record of a run of it that has not begun.
    pub fn to_run(&self) -> Run {
        Run {
            game: self.kind.name.into(),
            seed: self.seed,
            settings: self.settings.clone(),
            log: self.log.clone(),
            ..Run::default()
        }
    }
}
