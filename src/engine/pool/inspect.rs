//! How the inspectors read and edit entities without knowing their type.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Handle, Pool, PoolStats, Rows};
use crate::engine::hash::digest_of;
use crate::engine::json::to_json;
use crate::spatial::Aabb;

/// A pool that shrinks keeps one spare row for this many live entities.
const ENTITIES_PER_SPARE_ROW: usize = 8;

/// What the inspectors need of an entity. Its fields come from serde.
pub trait Entity: Serialize + DeserializeOwned {
    /// Where the entity is in the world, for picking and outlining.
    fn bounds(&self) -> Aabb;
}

/// A collection of entities as the inspectors see it. [`Pool`] is one; implement it to show
/// any other. Rows run from 0 to [`PoolStats::live`].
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

    /// For a hierarchy: the name of the entity in `row`, and its parent unless it is a root.
    fn node(&self, _row: usize) -> Option<(&str, Option<Handle>)> {
        None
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
        self.rows.read(row, to_json)
    }

    fn set_fields(&mut self, row: usize, fields: Value) -> Result<(), String> {
        let entity = serde_json::from_value(fields).map_err(|error| error.to_string())?;
        self.rows.write(row, entity);
        Ok(())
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
