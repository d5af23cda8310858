//! One pool, three memory layouts, and a game's rule written once for all of them.

use std::borrow::BorrowMut;

use bytemuck::Pod;
use fearless_simd::dispatch;
use serde::Serialize;

use super::columns::{BLOCK_ROWS, block_start, columns_needed, entities_by_block, update_columns};
use super::layout::Layout;
use super::{Pool, Rows};
use crate::draw::{DrawList, Quad};
use crate::instrument::simd_level;

/// An update takes the rows in batches of this many. A row's place in a batch fits a `u16`.
const BATCH_ROWS: usize = 2 * BLOCK_ROWS;

/// A bit for each row of a batch, which is set if the row is to be removed.
type DeadBits = [u64; BATCH_ROWS / 64];

/// How a [`SwitchablePool`] lays out its entities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Storage {
    /// One allocation for each entity.
    Heap,
    /// One array of entities.
    Pool,
    /// An array for each field, which SIMD can update.
    #[default]
    Soa,
}

impl Storage {
    /// Every layout, for declaring the knob.
    pub const ALL: [Self; 3] = [Self::Heap, Self::Pool, Self::Soa];
}

/// A pool whose layout can change while the game runs. Its entities are plain data made of
/// 4-byte fields, and are read and updated by value.
pub type SwitchablePool<T> = Pool<T, Layout<T>>;

impl<T: Pod> SwitchablePool<T> {
    /// Moves the entities to another layout. Their order and handles stay.
    pub fn set_storage(&mut self, storage: Storage) {
        let mut rows = match storage {
            Storage::Heap => Layout::Heap(Vec::new()),
            Storage::Pool => Layout::Pool(Vec::new()),
            Storage::Soa => Layout::default(),
        };
        let is_same_layout = std::mem::discriminant(&rows) == std::mem::discriminant(&self.rows);
        if is_same_layout {
            return;
        }

        rows.set_capacity(self.slots.capacity);
        self.for_each(|entity| rows.push(entity));
        self.rows = rows;
    }

    /// Applies `rule` to every entity, and removes those for which it returns false. Keep the
    /// rule small and `#[inline]`, and it runs on SIMD. It must own what it captures (`move`),
    /// or the compiler would read that again for every entity.
    #[inline]
    pub fn update(&mut self, rule: impl Fn(&mut T) -> bool + Copy + 'static) {
        // From the back, so that whatever fills a hole is one that stays; and a batch at a time, so
        // that the holes are still in the cache.
        for first_row in (0..self.len()).step_by(BATCH_ROWS).rev() {
            let batch = first_row..self.len().min(first_row + BATCH_ROWS);
            let mut dead: DeadBits = [0; _];
            match &mut self.rows {
                Layout::Heap(rows) => update_rows(&mut rows[batch], &rule, &mut dead),
                Layout::Pool(rows) => update_rows(&mut rows[batch], &rule, &mut dead),
                Layout::Soa { columns, .. } => {
                    let start = block_start::<T>(batch.start);
                    let end = columns_needed::<T>(batch.end);
                    let columns = &mut columns[start..end];
                    dispatch!(simd_level(), simd => {
                        update_columns(simd, columns, batch.len(), rule, &mut dead);
                    });
                }
            }
            self.remove_dead(first_row, &dead);
        }
    }

    /// Removes the dead rows of the batch that begins at `first_row`, from the last to the first.
    #[inline(always)]
    fn remove_dead(&mut self, first_row: usize, dead: &DeadBits) {
        let mut holes = [0_u16; BATCH_ROWS];
        let mut count = 0;
        for (word, mut bits) in dead.iter().copied().enumerate().rev() {
            while let Some(highest_bit) = bits.checked_ilog2() {
                holes[count] = word as u16 * 64 + highest_bit as u16;
                count += 1;
                bits ^= 1 << highest_bit;
            }
        }

        // Slots and rows have a loop each, since a short loop has many of its cache misses under
        // way at once.
        for &hole in &holes[..count] {
            self.slots.release(first_row + usize::from(hole));
        }
        for &hole in &holes[..count] {
            self.rows.swap_remove(first_row + usize::from(hole));
        }
    }

    /// Adds a quad for every entity, in row order.
    #[inline]
    pub fn draw(&self, out: &mut DrawList, quad: impl Fn(T) -> Quad + Copy) {
        match &self.rows {
            Layout::Heap(rows) => out.extend(rows.iter().map(|entity| quad(**entity))),
            Layout::Pool(rows) => out.extend(rows.iter().copied().map(quad)),
            Layout::Soa { columns, len } => {
                for entities in entities_by_block(columns, *len) {
                    out.extend(entities.map(quad));
                }
            }
        }
    }

    /// Visits every entity in row order.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(T)) {
        match &self.rows {
            Layout::Heap(rows) => {
                for entity in rows {
                    visit(**entity);
                }
            }
            Layout::Pool(rows) => {
                for entity in rows {
                    visit(*entity);
                }
            }
            Layout::Soa { columns, len } => {
                for entities in entities_by_block(columns, *len) {
                    for entity in entities {
                        visit(entity);
                    }
                }
            }
        }
    }
}

/// Applies `rule` to `rows`, boxed or not, and sets a bit in `dead` for each that it rejects.
#[inline(always)]
fn update_rows<T>(
    rows: &mut [impl BorrowMut<T>],
    rule: &impl Fn(&mut T) -> bool,
    dead: &mut [u64],
) {
    for (entities, dead_word) in rows.chunks_mut(64).zip(dead) {
        let mut bits = 0;
        for (bit, entity) in entities.iter_mut().enumerate() {
            let is_dead = !rule(entity.borrow_mut());
            bits |= u64::from(is_dead) << bit;
        }
        *dead_word = bits;
    }
}
