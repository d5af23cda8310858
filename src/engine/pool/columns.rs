//! The struct-of-arrays layout: entities taken apart into 4-byte words, with a column for each.
//!
//! Rows are grouped in blocks of [`BLOCK_ROWS`], and a row's place in its block is its lane. A
//! block is one [`Column`] for every word of the entity, and the blocks follow each other in one
//! slice. Columns at fixed offsets are what lets the compiler vectorise a rule that it knows
//! nothing about.

use bytemuck::Pod;
use fearless_simd::{Simd, prelude::*, u8x64};

/// The rows in a block. It is long enough for the processor to fetch each column ahead, and not a
/// power of two, or a row's fields would all compete for one cache set.
pub(super) const BLOCK_ROWS: usize = 8192 + 64;

/// One word of each entity in a block, by lane.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Column {
    lanes: [u32; BLOCK_ROWS],
}

impl Column {
    pub(super) const ZEROED: Self = Self {
        lanes: [0; BLOCK_ROWS],
    };
}

/// How many 4-byte words make up a `T`, and so how many columns make up a block.
const fn word_count<T>() -> usize {
    const {
        assert!(
            align_of::<T>() == 4 && size_of::<T>() > 0,
            "a switchable pool's entity must be made of 4-byte fields"
        );
    };
    size_of::<T>() / 4
}

/// The position of the first column of the block that holds `row`.
#[inline(always)]
pub(super) const fn block_start<T>(row: usize) -> usize {
    row / BLOCK_ROWS * word_count::<T>()
}

/// How many columns it takes to hold this many rows.
#[inline(always)]
pub(super) const fn columns_needed<T>(rows: usize) -> usize {
    rows.div_ceil(BLOCK_ROWS) * word_count::<T>()
}

#[inline(always)]
fn words_of<T: Pod>(entity: &T) -> &[u32] {
    bytemuck::cast_slice(std::slice::from_ref(entity))
}

/// Puts together the entity in one lane of the block at the start of `block`.
#[inline(always)]
fn gather<T: Pod>(block: &[Column], lane: usize) -> T {
    let mut entity = T::zeroed();
    let words: &mut [u32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut entity));
    for (word, column) in words.iter_mut().zip(&block[..word_count::<T>()]) {
        *word = column.lanes[lane];
    }
    entity
}

/// Puts together the entity in `row`.
#[inline(always)]
pub(super) fn read_row<T: Pod>(columns: &[Column], row: usize) -> T {
    gather(&columns[block_start::<T>(row)..], row % BLOCK_ROWS)
}

/// Takes `entity` apart into the columns of `row`.
#[inline(always)]
pub(super) fn write_row<T: Pod>(columns: &mut [Column], row: usize, entity: T) {
    let block = &mut columns[block_start::<T>(row)..][..word_count::<T>()];
    let lane = row % BLOCK_ROWS;
    for (word, column) in words_of(&entity).iter().zip(block) {
        column.lanes[lane] = *word;
    }
}

/// The first `len` entities, block by block, since a loop over one block can be vectorised.
#[inline(always)]
pub(super) fn entities_by_block<T: Pod>(
    columns: &[Column],
    len: usize,
) -> impl Iterator<Item = impl Iterator<Item = T>> {
    let blocks = columns.chunks_exact(word_count::<T>());
    let first_rows = (0..len).step_by(BLOCK_ROWS);
    blocks.zip(first_rows).map(move |(block, first_row)| {
        let live_lanes = BLOCK_ROWS.min(len - first_row);
        (0..live_lanes).map(move |lane| gather(block, lane))
    })
}

/// Applies `rule` to the first `len` rows, and sets a bit in `dead` for each that it rejects.
#[inline(always)]
pub(super) fn update_columns<T: Pod, S: Simd>(
    simd: S,
    columns: &mut [Column],
    len: usize,
    rule: impl Fn(&mut T) -> bool,
    dead: &mut [u64],
) {
    let blocks = columns
        .chunks_exact_mut(word_count::<T>())
        .zip(dead.chunks_mut(BLOCK_ROWS / 64));
    for ((block, dead), first_row) in blocks.zip((0..).step_by(BLOCK_ROWS)) {
        // A byte for each lane, which is 1 if the rule rejects its entity.
        let mut marks = [0_u8; BLOCK_ROWS];
        let live_lanes = BLOCK_ROWS.min(len - first_row);

        // A loop with one exit is what the compiler vectorises.
        for (lane, mark) in marks[..live_lanes].iter_mut().enumerate() {
            let old: T = gather(block, lane);
            let mut new = old;
            *mark = u8::from(!rule(&mut new));

            // Written as a difference, a column that the rule leaves alone is not touched at all.
            let old_words = words_of(&old);
            let new_words = words_of(&new);
            for word in 0..word_count::<T>() {
                block[word].lanes[lane] ^= old_words[word] ^ new_words[word];
            }
        }

        let (marks_by_word, _) = marks.as_chunks::<64>();
        for (bits, marks) in dead.iter_mut().zip(marks_by_word) {
            *bits = u8x64::from_slice(simd, marks).simd_eq(1).to_bitmask();
        }
    }
}
