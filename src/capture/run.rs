//! All that it takes to run a game again.

use serde::{Deserialize, Serialize};

use crate::engine::{Handle, Input, KnobValues, PoolStats, Value};
use crate::optimiser::Score;

/// Who caused an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Author {
    /// The person at the window.
    User,
    /// An `[[at]]` of the preset.
    Preset,
    /// The optimiser.
    Optimiser,
}

/// Something that reaches the game from outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// The input from now on; `None` hands over to the autopilot.
    Input(Option<Input>),
    /// A knob and its new value.
    Set(String, Value),
    /// A pool, one of its entities, and that entity's new fields. The log adds the entity's hash
    /// before the edit, to find it where another technique has given it another handle.
    Edit(
        String,
        Handle,
        serde_json::Value,
        #[serde(default)] Option<u64>,
    ),
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// It happens after this many ticks.
    pub tick: u64,
    /// Who caused it.
    pub by: Author,
    /// What happens.
    pub event: Event,
}

impl Entry {
    /// The value that it gives to `knob`, if it sets that one.
    pub(crate) fn value_of(&self, knob: &str) -> Option<&Value> {
        match &self.event {
            Event::Set(name, value) if name == knob => Some(value),
            _ => None,
        }
    }
}

/// A pool at the end of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoolReport {
    /// Its name.
    pub name: String,
    /// Its figures.
    #[serde(flatten)]
    pub stats: PoolStats,
}

/// How a run stood at its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Ticks run.
    pub ticks: u64,
    /// Every knob.
    pub settings: KnobValues,
    /// Every pool.
    pub pools: Vec<PoolReport>,
    /// How well the budget was held.
    pub optimiser: Option<Score>,
}

/// A game, a seed, and all that happened to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The game's name.
    pub game: String,
    /// Its seed.
    pub seed: u64,
    /// Every knob at the start.
    pub settings: KnobValues,
    /// In order of tick.
    pub log: Vec<Entry>,
    /// The state hash after so many ticks, in order.
    pub hashes: Vec<(u64, u64)>,
    /// Each time that the user went back and did something else: the frames until then, and the tick.
    pub abandoned: Vec<(u64, u64)>,
    /// How it ended.
    pub outcome: Outcome,
}

impl Run {
    /// Makes the outcome's settings those with which the last of `ticks` ticks ran.
    pub(super) fn take_settings_back_to(&mut self, ticks: u64) {
        let mut then = self.settings.clone();
        for entry in &self.log {
            let Event::Set(name, value) = &entry.event else {
                continue;
            };
            if entry.tick < ticks {
                then.insert(name.clone(), value.clone());
            } else if let Some(earlier) = then.get(name) {
                self.outcome.settings.insert(name.clone(), earlier.clone());
            }
        }
    }
}
