//! Who changed a field: every write to it in a game's past.

use std::ops::{ControlFlow, RangeInclusive};

use glam::Vec2;
use serde_json::Value;

use super::field::Field;
use super::past::{Past, Stretch, Tally, for_each_stretch};
use crate::engine::{GameKind, Halt, World};
use crate::instrument::Cancel;
use crate::session::{Cause, Place};
use crate::state::show_value;

/// One change to a field. A write that leaves the value as it was cannot be seen.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// When the field changed.
    pub place: Place,
    /// The system that changed it, unless that was the start, an edit or a knob.
    pub system: Option<&'static str>,
    /// Whether the field's entity was live afterwards. A field of the state always is.
    pub is_live: bool,
    /// The value afterwards, unless the entity was gone or lacked the field. A number that JSON
    /// cannot hold is written `{"$number": "NaN"}`.
    pub value: Option<Value>,
}

impl Write {
    /// The value afterwards, in words.
    pub fn outcome(&self) -> String {
        match &self.value {
            Some(value) => show_value(value),
            None if self.is_live => "absent".into(),
            None => "despawned".into(),
        }
    }
}

/// All that has happened to a field.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldHistory {
    /// The field in words, as in `tanks 3v0 health`.
    pub name: String,
    /// The ticks that were played.
    pub ticks: RangeInclusive<u64>,
    /// Oldest first. The first is the spawn, or the value with which history begins.
    pub writes: Vec<Write>,
    /// Each tick in which the entity moved, with where its centre was then.
    pub positions: Vec<(u64, Vec2)>,
    /// Whether this is the history of a position in a list, which several entities may have held.
    pub is_of_position: bool,
}

impl FieldHistory {
    /// What the write at `index` did, as in "2, was 3" or "despawned".
    pub fn describe_write(&self, index: usize) -> String {
        let write = &self.writes[index];
        let outcome = write.outcome();
        match self.writes[..index].last() {
            _ if !write.is_live && self.is_of_position => "the list ends before it".into(),
            _ if !write.is_live || write.place.cause == Cause::Start => outcome,
            Some(earlier) if earlier.is_live => format!("{outcome}, was {}", earlier.outcome()),
            _ => format!("spawned with {outcome}"),
        }
    }
}

/// Plays `past` again, and notes each change to `field`.
pub fn history_of(past: &Past, field: &Field, cancel: &Cancel) -> Result<FieldHistory, Halt> {
    let tally = Tally::default();
    let follow_stretch = |stretch: &Stretch<'_>| {
        let mut follower = Follower {
            field,
            kind: &past.kind,
            row_hash: None,
            writes: Vec::new(),
            positions: Vec::new(),
            is_of_position: false,
        };
        stretch.play(cancel, &tally, &mut |place, world| {
            follower.look(place, world);
            ControlFlow::Continue(())
        })?;
        // What a later stretch begins with is what the one before it ended with.
        if !stretch.is_first {
            follower
                .writes
                .retain(|write| write.place.cause != Cause::Start);
        }
        Ok(follower)
    };

    let mut history = FieldHistory {
        name: field.name(&past.kind),
        ticks: past.ticks(),
        writes: Vec::new(),
        positions: Vec::new(),
        is_of_position: false,
    };
    for follower in for_each_stretch(&past.stretches(), follow_stretch, |_| false)? {
        history.writes.extend(follower.writes);
        history.positions.extend(follower.positions);
        history.is_of_position |= follower.is_of_position;
    }
    Ok(history)
}

struct Follower<'a> {
    field: &'a Field,
    kind: &'a GameKind,
    /// The hash of the entity when it was last read.
    row_hash: Option<u64>,
    writes: Vec<Write>,
    positions: Vec<(u64, Vec2)>,
    is_of_position: bool,
}

impl Follower<'_> {
    fn look(&mut self, place: Place, world: &mut dyn World) {
        let mut is_live = true;
        if let Some(entity) = self.field.entity {
            let pool = world.pool(entity.pool);
            self.is_of_position = !pool.has_lasting_handles();
            let row = pool.row_of(entity.handle);
            let row_hash = row.map(|row| pool.row_hash(row));
            if std::mem::replace(&mut self.row_hash, row_hash) == row_hash {
                return;
            }
            is_live = row.is_some();
            if let Some(row) = row {
                self.note_position(place.tick, pool.bounds(row).center());
            }
        }

        let last = self.writes.last();
        let has_same_life = last.is_some_and(|last| last.is_live == is_live);
        if has_same_life && self.field.is_whole_entity() {
            return;
        }
        let value = self.field.read(world);
        if has_same_life && last.is_some_and(|last| last.value == value) {
            return;
        }
        self.writes.push(Write {
            place,
            system: place.system(self.kind),
            is_live,
            value,
        });
    }

    fn note_position(&mut self, tick: u64, position: Vec2) {
        let has_moved = self
            .positions
            .last()
            .is_none_or(|(_, last)| *last != position);
        if has_moved && position.is_finite() {
            self.positions.pop_if(|(last_tick, _)| *last_tick == tick);
            self.positions.push((tick, position));
        }
    }
}
