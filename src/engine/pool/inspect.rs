//! How the inspectors read and edit entities without knowing their type.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Handle, Pool, PoolStats, Rows};
use crate::engine::hash::digest_of;
use crate::spatial::Aabb;
use crate::state::{Choices, Source, StateReader, choices_of, from_json, to_json};

/// A pool that shrinks keeps one spare row for this many live entities.
const ENTITIES_PER_SPARE_ROW: usize = 8;

/// What the inspectors need of an entity. Its fields come from serde. An edit makes the entity
/// anew from them, so a field that serde skips goes back to its default.
pub trait Entity: Serialize + DeserializeOwned {
    /// Where the entity is in the world, for picking and outlining.
    fn bounds(&self) -> Aabb;
}

/// A collection of entities as the inspectors see it. [`Pool`] and `Vec` are two;
/// implement it to show any other. Rows run from 0 to [`PoolStats::live`].
pub trait Inspect {
    /// How full the collection is, how busy it has been and how much memory it holds.
    fn stats(&self) -> PoolStats;
    /// The handle of the entity now in `row`.
    fn handle(&self, row: usize) -> Handle;
    /// The row that an entity is in now, unless it is gone.
    fn row_of(&self, handle: Handle) -> Option<usize>;
    /// Where the entity in `row` is in the world.
    fn bounds(&self, row: usize) -> Aabb;
    /// The fields of the entity in `row`.
    fn fields(&self, row: usize) -> Value;
    /// Replaces the fields of the entity in `row`, or says why not.
    fn set_fields(&mut self, row: usize, fields: Value) -> Result<(), String>;

    /// Shows `reader` the entity of each of `rows`, in order. Hand it the entities themselves to make
    /// searches far faster, and to have NaN shown as itself.
    fn read_rows(&self, rows: Range<usize>, reader: &mut StateReader<'_>) {
        for row in rows {
            reader.read(&self.fields(row));
        }
    }

    /// The JSON pointer to each enum among the fields of `row`, with the names of its variants.
    fn enum_choices(&self, _row: usize) -> Vec<(String, Vec<String>)> {
        Vec::new()
    }

    /// For a hierarchy: the name of the entity in `row`, and its parent unless it is a root.
    fn node(&self, _row: usize) -> Option<(&str, Option<Handle>)> {
        None
    }

    /// Whether a handle stays with its entity as others are removed.
    fn has_lasting_handles(&self) -> bool {
        true
    }

    /// Whether a slot is in use.
    fn is_taken(&self, slot: usize) -> bool {
        slot < self.stats().live
    }

    /// A hash of the entity in `row`, for finding the first that differs.
    fn row_hash(&self, row: usize) -> u64 {
        digest_of(&self.fields(row)).hash
    }

    /// Gives back spare memory, changing nothing that a game can observe.
    fn shrink(&mut self) {}
}

impl<T: Entity, R: Rows<T>> Inspect for Pool<T, R> {
    fn stats(&self) -> PoolStats {
        self.slots.stats(self.rows.bytes())
    }

    fn handle(&self, row: usize) -> Handle {
        self.slots.handle_of(row)
    }

    fn row_of(&self, handle: Handle) -> Option<usize> {
        self.slots.row_of(handle)
    }

    fn bounds(&self, row: usize) -> Aabb {
        self.rows.read(row, T::bounds)
    }

    fn fields(&self, row: usize) -> Value {
        self.rows.read(row, |entity| to_json(entity))
    }

    fn set_fields(&mut self, row: usize, fields: Value) -> Result<(), String> {
        self.rows.write(row, from_json(&fields)?);
        Ok(())
    }

    fn read_rows(&self, rows: Range<usize>, reader: &mut StateReader<'_>) {
        for row in rows {
            self.rows.read(row, |entity| reader.read(entity));
        }
    }

    fn enum_choices(&self, row: usize) -> Choices {
        choices_of::<T>(&self.fields(row))
    }

    fn is_taken(&self, slot: usize) -> bool {
        self.slots.is_taken(slot)
    }

    fn row_hash(&self, row: usize) -> u64 {
        self.rows.read(row, |entity| digest_of(entity).hash)
    }

    fn shrink(&mut self) {
        let with_spare_rows = self.len() + self.len() / ENTITIES_PER_SPARE_ROW;
        self.set_capacity(with_spare_rows.min(self.slots.capacity));
    }
}

/// A list has no handles, so an entity is known by its position. One that moves up as others are
/// removed becomes another entity to the inspectors.
impl<T: Entity> Inspect for Vec<T> {
    fn has_lasting_handles(&self) -> bool {
        false
    }

    fn stats(&self) -> PoolStats {
        PoolStats {
            live: self.len(),
            capacity: self.capacity(),
            high_water: self.len(),
            bytes: Rows::bytes(self),
            ..PoolStats::default()
        }
    }

    fn handle(&self, row: usize) -> Handle {
        Handle {
            slot: row as u32,
            generation: 0,
        }
    }

    fn row_of(&self, handle: Handle) -> Option<usize> {
        let row = handle.slot as usize;
        (row < self.len() && handle.generation == 0).then_some(row)
    }

    fn bounds(&self, row: usize) -> Aabb {
        self[row].bounds()
    }

    fn fields(&self, row: usize) -> Value {
        to_json(&self[row])
    }

    fn set_fields(&mut self, row: usize, fields: Value) -> Result<(), String> {
        self[row] = from_json(&fields)?;
        Ok(())
    }

    fn read_rows(&self, rows: Range<usize>, reader: &mut StateReader<'_>) {
        for entity in &self[rows] {
            reader.read(entity);
        }
    }

    fn enum_choices(&self, row: usize) -> Choices {
        choices_of::<T>(&self.fields(row))
    }

    fn row_hash(&self, row: usize) -> u64 {
        digest_of(&self[row]).hash
    }
}

/// Some rows of a pool, for reading their fields.
pub(crate) struct PoolRows<'a>(pub(crate) &'a dyn Inspect, pub(crate) Range<usize>);

impl<'a> PoolRows<'a> {
    pub(crate) fn all(pool: &'a dyn Inspect) -> Self {
        Self(pool, 0..pool.stats().live)
    }
}

impl Source for PoolRows<'_> {
    fn show(&self, reader: &mut StateReader<'_>) {
        self.0.read_rows(self.1.clone(), reader);
    }
}
