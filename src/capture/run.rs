//! All that it takes to run a game again.

use serde::{Deserialize, Serialize};

use super::FieldLog;
use crate::engine::{FieldDifferences, FieldHashes, Handle, Input, MapOrder, PoolStats, World};
use crate::knobs::{KnobValues, Value};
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
pub enum LogEvent {
    /// The input from now on; `None` hands over to the autopilot.
    Input(Option<Input>),
    /// A knob and its new value.
    Set(String, Value),
    /// New fields for an entity.
    Edit(EntityEdit),
}

/// A change to one entity, made in an inspector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredEdit", into = "StoredEdit")]
pub struct EntityEdit {
    /// The name of the entity's pool.
    pub pool: String,
    /// The entity's handle when the edit was made.
    pub handle: Handle,
    /// All the entity's fields after the edit.
    pub fields: serde_json::Value,
    /// The entity's hash before the edit, which finds it where another technique has given it
    /// another handle.
    pub hash_before: Option<u64>,
}

/// An edit as `.framelab` 1 stores it: the same fields, by position.
#[derive(Serialize, Deserialize)]
struct StoredEdit(
    String,
    Handle,
    serde_json::Value,
    #[serde(default)] Option<u64>,
);

impl From<StoredEdit> for EntityEdit {
    fn from(StoredEdit(pool, handle, fields, hash_before): StoredEdit) -> Self {
        Self {
            pool,
            handle,
            fields,
            hash_before,
        }
    }
}

impl From<EntityEdit> for StoredEdit {
    fn from(edit: EntityEdit) -> Self {
        Self(edit.pool, edit.handle, edit.fields, edit.hash_before)
    }
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    /// The event happens after this many ticks.
    pub tick: u64,
    /// Who caused the event.
    pub by: Author,
    /// What happens.
    pub event: LogEvent,
}

impl LogEntry {
    /// The value that this entry gives to `knob`, if it sets that one.
    pub(crate) fn value_of(&self, knob: &str) -> Option<&Value> {
        match &self.event {
            LogEvent::Set(name, value) if name == knob => Some(value),
            _ => None,
        }
    }
}

/// A pool at the end of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PoolReport {
    /// The pool's name.
    pub name: String,
    /// How full the pool is and has been, and the memory that it takes.
    #[serde(flatten)]
    pub stats: PoolStats,
}

/// How a run stood at its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// How many ticks were run.
    pub ticks: u64,
    /// The value of every knob at the end.
    pub settings: KnobValues,
    /// The state of every pool at the end.
    pub pools: Vec<PoolReport>,
    /// How well the budget was held.
    pub optimiser: Option<Score>,
}

/// A game, a seed, and all that happened to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The game's name.
    pub game: String,
    /// The seed of the game's random numbers.
    pub seed: u64,
    /// The value of every knob at the start.
    pub settings: KnobValues,
    /// The events that reached the game, in order of tick.
    pub log: Vec<LogEntry>,
    /// Pairs of a number of ticks and the state hash after that many, in order.
    pub hashes: Vec<(u64, u64)>,
    /// For those ticks, a hash of each field.
    #[serde(default)]
    pub fields: FieldLog,
    /// A pair for each time that the user went back and did something else: the index of the first
    /// frame after that, and the tick that they went back to.
    pub abandoned: Vec<(u64, u64)>,
    /// How the run stood at its end.
    pub outcome: Outcome,
}

/// What a run keeps of its state at one tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StateHashes {
    pub(crate) tick: u64,
    pub(crate) whole: u64,
    pub(crate) fields: FieldHashes,
}

/// Whether a state is the one that a run had at the same tick.
pub(crate) struct StateCheck {
    pub(crate) agrees: bool,
    pub(crate) fields: FieldDifferences,
}

impl Run {
    /// Adds the hashes of a tick that is later than all the others.
    pub(crate) fn add_hashes(&mut self, hashes: StateHashes) {
        self.hashes.push((hashes.tick, hashes.whole));
        self.fields.push(hashes.tick, hashes.fields);
    }

    /// Holds `world` against the run's state after `tick` ticks, if that was hashed.
    pub(crate) fn check_state(&self, tick: u64, world: &dyn World) -> Option<StateCheck> {
        let position = self
            .hashes
            .binary_search_by_key(&tick, |&(tick, _)| tick)
            .ok()?;
        let (_, recorded_hash) = self.hashes[position];
        let recorded_fields = self.fields.at(tick);
        let order = match recorded_fields {
            Some(_) => MapOrder::Ignored,
            None => MapOrder::Counts,
        };

        let mut check = StateCheck {
            agrees: world.hash_under(order).hash == recorded_hash,
            fields: FieldDifferences::default(),
        };
        if let Some(recorded_fields) = recorded_fields
            && !check.agrees
        {
            check.fields = recorded_fields.compare_with(&world.field_hashes());
            check.agrees = check.fields.differing.is_empty();
        }
        Some(check)
    }
    /// Makes the outcome's settings those with which the last of `ticks` ticks ran.
    pub(super) fn take_settings_back_to(&mut self, ticks: u64) {
        let mut settings_then = self.settings.clone();
        for entry in &self.log {
            let LogEvent::Set(name, value) = &entry.event else {
                continue;
            };
            if entry.tick < ticks {
                settings_then.insert(name.clone(), value.clone());
            } else if let Some(earlier) = settings_then.get(name) {
                self.outcome.settings.insert(name.clone(), earlier.clone());
            }
        }
    }
}
