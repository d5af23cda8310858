//! Pools of entities with generational handles.
//!
//! Live entities are packed in rows, and removing one moves the last into its place. Every
//! storage layout does this through the same slots, so order and handles never depend on it.

mod columns;
mod inspect;
mod layout;
mod rows;
mod slots;
mod switchable;

use std::marker::PhantomData;

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

pub(crate) use inspect::PoolRows;
pub use inspect::{Entity, Inspect};
use rows::Rows;
use slots::Slots;
pub use slots::{Handle, PoolStats};
pub use switchable::{Storage, SwitchablePool};

/// A full pool grows to hold at least this many entities, if its limit allows.
const MIN_GROWN_CAPACITY: usize = 8;

/// A preallocated collection of entities of one type. It derefs to a slice of the live ones.
///
/// An entity's row in that slice changes as others are removed; its [`Handle`] does not.
///
/// # Example
///
/// ```
/// use framelab::prelude::*;
///
/// struct Bullet {
///     ticks_left: u32,
/// }
///
/// let mut bullets: Pool<Bullet> = Pool::bounded(2);
/// let old = bullets.spawn(Bullet { ticks_left: 1 }).unwrap();
/// let young = bullets.spawn(Bullet { ticks_left: 60 }).unwrap();
/// assert!(bullets.spawn(Bullet { ticks_left: 60 }).is_none(), "the pool is full");
///
/// bullets.retain(|bullet| {
///     bullet.ticks_left -= 1;
///     bullet.ticks_left > 0
/// });
///
/// assert_eq!(bullets.len(), 1);
/// assert!(bullets.get(old).is_none());
/// assert_eq!(bullets.get(young).unwrap().ticks_left, 59);
/// ```
#[derive(Debug)]
pub struct Pool<T, R = Vec<T>> {
    slots: Slots,
    rows: R,
    entity: PhantomData<T>,
}

impl<T, R: Rows<T>> Pool<T, R> {
    /// A pool that doubles when it is full.
    pub fn growing(capacity: usize) -> Self {
        let mut pool = Self {
            slots: Slots::default(),
            rows: R::default(),
            entity: PhantomData,
        };
        pool.set_capacity(capacity);
        pool
    }

    /// A pool that refuses to hold more than `capacity`.
    pub fn bounded(capacity: usize) -> Self {
        let mut pool = Self::growing(capacity);
        pool.slots.limit = Some(capacity);
        pool
    }

    /// Refuses spawns beyond `limit` from now on; entities already live stay.
    pub fn set_limit(&mut self, limit: usize) {
        if self.slots.limit == Some(limit) {
            return;
        }

        self.slots.limit = Some(limit);
        if limit > self.slots.capacity {
            self.set_capacity(limit);
        }
    }

    /// Adds an entity, or returns `None` if the pool is bounded and full.
    #[inline]
    pub fn spawn(&mut self, entity: T) -> Option<Handle> {
        let live = self.slots.live();
        if self.slots.limit.is_some_and(|limit| live >= limit) {
            self.slots.exhausted += 1;
            return None;
        }
        if live == self.slots.capacity {
            self.slots.exhausted += 1;
            let doubled = (live * 2).max(MIN_GROWN_CAPACITY);
            let limit = self.slots.limit.unwrap_or(usize::MAX);
            self.set_capacity(doubled.min(limit));
        }

        self.rows.push(entity);
        Some(self.slots.claim())
    }

    /// Removes an entity, and says whether it was still there.
    pub fn despawn(&mut self, handle: Handle) -> bool {
        let Some(row) = self.slots.row_of(handle) else {
            return false;
        };
        self.remove_row(row);
        true
    }

    /// Removes all but the first `len` entities.
    pub fn truncate(&mut self, len: usize) {
        for row in (len..self.slots.live()).rev() {
            self.remove_row(row);
        }
    }

    /// How many entities are live.
    pub fn len(&self) -> usize {
        self.slots.live()
    }

    /// Whether no entity is live.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The handle of the entity now in `row`.
    pub fn handle(&self, row: usize) -> Handle {
        self.slots.handle_of(row)
    }

    #[inline]
    fn remove_row(&mut self, row: usize) {
        self.slots.release(row);
        self.rows.swap_remove(row);
    }

    #[cold]
    fn set_capacity(&mut self, capacity: usize) {
        self.slots.set_capacity(capacity);
        self.rows.set_capacity(capacity);
    }
}

impl<T> Pool<T> {
    /// The entity behind a handle, unless it is gone.
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.slots.row_of(handle).map(|row| &self.rows[row])
    }

    /// The entity behind a handle, for changing it, unless it is gone.
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.slots.row_of(handle).map(|row| &mut self.rows[row])
    }

    /// Visits every entity, and removes those for which `keep` returns false.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        // From the back, so that the entity that fills a hole has been visited already.
        for row in (0..self.rows.len()).rev() {
            if !keep(&mut self.rows[row]) {
                self.remove_row(row);
            }
        }
    }
}

impl<T, R: Rows<T>> Default for Pool<T, R> {
    fn default() -> Self {
        Self::growing(0)
    }
}

/// A copy keeps its spare capacity, so that a replayed tick allocates as the original did.
impl<T, R: Rows<T> + Clone> Clone for Pool<T, R> {
    fn clone(&self) -> Self {
        let mut copy = Self {
            slots: self.slots.clone(),
            rows: self.rows.clone(),
            entity: PhantomData,
        };
        copy.set_capacity(self.slots.capacity);
        copy
    }
}

impl<T> std::ops::Deref for Pool<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.rows
    }
}

impl<T> std::ops::DerefMut for Pool<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.rows
    }
}

/// Only the entities are serialised: capacity and layout are not state.
impl<T: Serialize, R: Rows<T>> Serialize for Pool<T, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut sequence = serializer.serialize_seq(Some(self.len()))?;
        for row in 0..self.len() {
            self.rows
                .read(row, |entity| sequence.serialize_element(entity))?;
        }
        sequence.end()
    }
}
