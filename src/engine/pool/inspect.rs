use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Handle, Pool, PoolStats, Rows};
use crate::spatial::Aabb;

/// What the inspectors need of an entity. Its fields come from serde.
pub trait Entity: Serialize + DeserializeOwned {
    /// Where it is, for picking and outlining.
    fn bounds(&self) -> Aabb;
}

/// A collection of entities as the inspectors see it. [`Pool`] is one; implement it to show
/// any other. Rows run from 0 to [`PoolStats::live`].
pub trait Inspect {
    /// Its figures.
    fn stats(&self) -> PoolStats;
    /// The entity now in `row`.
    fn handle(&self, row: usize) -> Handle;
    /// Where an entity is now, unless it is gone.
    fn row_of(&self, handle: Handle) -> Option<usize>;
    /// Where the entity in `row` is in the world.
    fn bounds(&self, row: usize) -> Aabb;
    /// The fields of the entity in `row`.
    fn fields(&self, row: usize) -> Value;
    /// Replaces those fields, or says why not.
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
        crate::engine::hash_of(&self.fields(row)).0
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
        // By way of text, so that `0.1_f32` shows as 0.1.
        self.rows
            .read(row, serde_json::to_string)
            .and_then(|text| serde_json::from_str(&text))
            .unwrap_or_default()
    }

    fn set_fields(&mut self, row: usize, fields: Value) -> Result<(), String> {
        self.rows.write(
            row,
            serde_json::from_value(fields).map_err(|error| error.to_string())?,
        );
        Ok(())
    }

    fn is_taken(&self, slot: usize) -> bool {
        self.slots.is_taken(slot)
    }

    fn row_hash(&self, row: usize) -> u64 {
        self.rows
            .read(row, |entity| crate::engine::hash_of(entity).0)
    }

    fn shrink(&mut self) {
        self.set_capacity((self.len() + self.len() / 8).min(self.slots.capacity));
    }
}
