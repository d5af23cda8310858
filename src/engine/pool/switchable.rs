//! One pool, three memory layouts, and a game's rule written once for all of them.

use std::borrow::BorrowMut;

use bytemuck::Pod;
use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x64};
use serde::Serialize;

use super::{Pool, Rows};
use crate::draw::{DrawList, Quad};

/// How a [`SwitchablePool`] lays out its entities.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Storage {
    /// An allocation an entity.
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

/// Long enough for the processor to fetch each column ahead, and not a power of two, or a row's
/// fields would all compete for one cache set.
const BLOCK_ROWS: usize = 8192 + 64;
/// A row's place in a stretch fits a `u16`.
const STRETCH_ROWS: usize = 2 * BLOCK_ROWS;

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Column([u32; BLOCK_ROWS]);

#[derive(Clone, Debug)]
pub enum Layout<T> {
    #[allow(
        clippy::vec_box,
        reason = "an allocation an entity is the technique on show"
    )]
    Heap(Vec<Box<T>>),
    Pool(Vec<T>),
    /// Blocks of rows, each a column for every word of `T`. Columns at fixed offsets are what
    /// lets the compiler vectorise a rule that it knows nothing about.
    Soa {
        columns: Vec<Column>,
        len: usize,
    },
}

impl<T> Default for Layout<T> {
    fn default() -> Self {
        Self::Soa {
            columns: Vec::new(),
            len: 0,
        }
    }
}

const fn words<T>() -> usize {
    const {
        assert!(
            align_of::<T>() == 4 && size_of::<T>() > 0,
            "a switchable pool's entity must be made of 4-byte fields"
        )
    };
    size_of::<T>() / 4
}

#[inline(always)]
fn gather<T: Pod>(block: &[Column], lane: usize) -> T {
    let mut entity = [T::zeroed()];
    bytemuck::cast_slice_mut::<T, u32>(&mut entity)
        .iter_mut()
        .zip(&block[..words::<T>()])
        .for_each(|(word, column)| *word = column.0[lane]);
    entity[0]
}

/// The first `len` entities, block by block, since a loop over one block can be vectorised.
#[inline(always)]
fn blocks<T: Pod>(columns: &[Column], len: usize) -> impl Iterator<Item = impl Iterator<Item = T>> {
    let blocks = columns
        .chunks_exact(words::<T>())
        .zip((0..len).step_by(BLOCK_ROWS));
    blocks.map(move |(block, first)| {
        (0..BLOCK_ROWS.min(len - first)).map(move |lane| gather(block, lane))
    })
}

#[inline(always)]
fn scatter<T: Pod>(block: &mut [Column], lane: usize, entity: T) {
    bytemuck::cast_slice::<T, u32>(&[entity])
        .iter()
        .zip(&mut block[..words::<T>()])
        .for_each(|(word, column)| column.0[lane] = *word);
}

impl<T: Pod> Rows<T> for Layout<T> {
    #[inline]
    fn read<R>(&self, row: usize, read: impl FnOnce(&T) -> R) -> R {
        match self {
            Self::Heap(rows) => read(&rows[row]),
            Self::Pool(rows) => read(&rows[row]),
            Self::Soa { columns, .. } => read(&gather(
                &columns[row / BLOCK_ROWS * words::<T>()..],
                row % BLOCK_ROWS,
            )),
        }
    }

    #[inline]
    fn write(&mut self, row: usize, entity: T) {
        match self {
            Self::Heap(rows) => *rows[row] = entity,
            Self::Pool(rows) => rows[row] = entity,
            Self::Soa { columns, .. } => scatter(
                &mut columns[row / BLOCK_ROWS * words::<T>()..],
                row % BLOCK_ROWS,
                entity,
            ),
        }
    }

    #[inline]
    fn push(&mut self, entity: T) {
        match self {
            Self::Heap(rows) => rows.push(Box::new(entity)),
            Self::Pool(rows) => rows.push(entity),
            Self::Soa { len, .. } => {
                let row = std::mem::replace(len, *len + 1);
                self.write(row, entity);
            }
        }
    }

    #[inline]
    fn swap_remove(&mut self, row: usize) {
        match self {
            Self::Heap(rows) => drop(rows.swap_remove(row)),
            Self::Pool(rows) => drop(rows.swap_remove(row)),
            Self::Soa { len, .. } => {
                *len -= 1;
                let last = *len;
                self.write(row, self.read(last, |entity| *entity));
            }
        }
    }

    fn set_capacity(&mut self, capacity: usize) {
        match self {
            Self::Heap(rows) => rows.set_capacity(capacity),
            Self::Pool(rows) => rows.set_capacity(capacity),
            Self::Soa { columns, len } => {
                let count = capacity.max(*len).div_ceil(BLOCK_ROWS) * words::<T>();
                columns.truncate(count);
                columns.set_capacity(count);
                columns.resize(count, Column([0; BLOCK_ROWS]));
            }
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Heap(rows) => rows.bytes() + rows.len() * size_of::<T>(),
            Self::Pool(rows) => rows.bytes(),
            Self::Soa { columns, .. } => columns.bytes(),
        }
    }
}

/// Applies `rule` to the first `len` rows, and sets a bit in `dead` for each that it rejects.
#[inline(always)]
fn update_columns<T: Pod, S: Simd>(
    simd: S,
    columns: &mut [Column],
    len: usize,
    rule: impl Fn(&mut T) -> bool,
    dead: &mut [u64],
) {
    let blocks = columns
        .chunks_exact_mut(words::<T>())
        .zip(dead.chunks_mut(BLOCK_ROWS / 64));
    for ((block, dead), first) in blocks.zip((0..).step_by(BLOCK_ROWS)) {
        let mut marks = [0_u8; BLOCK_ROWS];
        // A loop with one exit is what the compiler vectorises.
        for (lane, mark) in marks[..BLOCK_ROWS.min(len - first)].iter_mut().enumerate() {
            let old = gather(block, lane);
            let mut new = old;
            *mark = u8::from(!rule(&mut new));
            // Written as a difference, a column that the rule leaves alone is not touched at all.
            let [old, new] = [&old, &new]
                .map(|entity| bytemuck::cast_slice::<T, u32>(std::slice::from_ref(entity)));
            for word in 0..words::<T>() {
                block[word].0[lane] ^= old[word] ^ new[word];
            }
        }
        for (dead, marks) in dead.iter_mut().zip(marks.as_chunks::<64>().0) {
            *dead = u8x64::from_slice(simd, marks).simd_eq(1).to_bitmask();
        }
    }
}

#[inline(always)]
fn update_rows<T>(
    rows: &mut [impl BorrowMut<T>],
    rule: &impl Fn(&mut T) -> bool,
    dead: &mut [u64],
) {
    for (rows, dead) in rows.chunks_mut(64).zip(dead) {
        *dead = rows.iter_mut().zip(0..).fold(0, |bits, (entity, bit)| {
            bits | u64::from(!rule(entity.borrow_mut())) << bit
        });
    }
}

impl<T: Pod> SwitchablePool<T> {
    /// Moves the entities to another layout. Their order and handles stay.
    pub fn set_storage(&mut self, storage: Storage) {
        let mut rows = match storage {
            Storage::Heap => Layout::Heap(Vec::new()),
            Storage::Pool => Layout::Pool(Vec::new()),
            Storage::Soa => Layout::default(),
        };
        if std::mem::discriminant(&rows) != std::mem::discriminant(&self.rows) {
            rows.set_capacity(self.slots.capacity);
            self.for_each(|entity| rows.push(entity));
            self.rows = rows;
        }
    }

    /// Applies `rule` to every entity, and removes those for which it returns false. Keep the
    /// rule small and `#[inline]`, and it runs on SIMD. It must own what it captures (`move`),
    /// or the compiler would read that again for every entity.
    #[inline]
    pub fn update(&mut self, rule: impl Fn(&mut T) -> bool + Copy + 'static) {
        // From the back, so that whatever fills a hole is one that stays; and a stretch at a time, so
        // that the holes are still in the cache.
        for first in (0..self.len()).step_by(STRETCH_ROWS).rev() {
            let (stretch, mut dead) = (
                first..self.len().min(first + STRETCH_ROWS),
                [0; STRETCH_ROWS / 64],
            );
            match &mut self.rows {
                Layout::Heap(rows) => update_rows(&mut rows[stretch], &rule, &mut dead),
                Layout::Pool(rows) => update_rows(&mut rows[stretch], &rule, &mut dead),
                Layout::Soa { columns, .. } => {
                    let columns = &mut columns[first / BLOCK_ROWS * words::<T>()
                        ..stretch.end.div_ceil(BLOCK_ROWS) * words::<T>()];
                    dispatch!(Level::new(), simd => update_columns(simd, columns, stretch.len(), rule, &mut dead))
                }
            }
            // Slots and rows apart: a short loop has many of its cache misses under way at once.
            let mut holes = [0; STRETCH_ROWS];
            let mut count = 0;
            for (word, mut bits) in dead.into_iter().enumerate().rev() {
                while let Some(bit) = bits.checked_ilog2() {
                    holes[count] = word as u16 * 64 + bit as u16;
                    (count, bits) = (count + 1, bits ^ 1 << bit);
                }
            }
            holes[..count]
                .iter()
                .for_each(|&hole| self.slots.release(first + usize::from(hole)));
            holes[..count]
                .iter()
                .for_each(|&hole| self.rows.swap_remove(first + usize::from(hole)));
        }
    }

    /// Adds a quad for every entity, in row order.
    #[inline]
    pub fn draw(&self, out: &mut DrawList, quad: impl Fn(T) -> Quad + Copy) {
        match &self.rows {
            Layout::Heap(rows) => out.extend(rows.iter().map(|entity| quad(**entity))),
            Layout::Pool(rows) => out.extend(rows.iter().copied().map(quad)),
            Layout::Soa { columns, len } => {
                blocks(columns, *len).for_each(|entities| out.extend(entities.map(quad)))
            }
        }
    }

    /// Visits every entity in row order.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(T)) {
        match &self.rows {
            Layout::Heap(rows) => rows.iter().for_each(|entity| visit(**entity)),
            Layout::Pool(rows) => rows.iter().copied().for_each(visit),
            Layout::Soa { columns, len } => blocks(columns, *len).flatten().for_each(visit),
        }
    }
}
