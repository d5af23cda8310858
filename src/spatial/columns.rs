//! Boxes stored a coordinate to a column, and the one SIMD kernel that tests a run of them.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use glam::Vec2;

use super::Aabb;
use super::aabb::Entry;
use super::buffers::scratch;
use super::sink::Writer;

/// This bit is set in the id of a box's second and later appearances. Two copies never pair.
pub(super) const COPY: u32 = 1 << 31;

/// Spare rows after the last, so that the widest vector may start at the last row.
const PADDING: usize = 16;
const WORDS_PER_CACHE_LINE: usize = 16;

// The columns, in the order in which they are stored.
const MIN_X: usize = 0;
const MIN_Y: usize = 1;
const MAX_X: usize = 2;
const MAX_Y: usize = 3;
const ID: usize = 4;
const COLUMNS: usize = 5;

/// A table of boxes, one a row, from which SIMD code can load a vector of rows at a time.
#[derive(Default)]
pub(super) struct Columns {
    /// The columns one after another, each of `stride` words.
    words: Vec<u32>,
    stride: usize,
    len: usize,
}

impl Columns {
    /// Sets the number of rows, whose values are stale until written.
    #[inline]
    pub(super) fn resize(&mut self, len: usize) {
        // An odd number of cache lines keeps a row's five words in different cache sets.
        let even_lines = (len + PADDING).div_ceil(2 * WORDS_PER_CACHE_LINE) * 2;
        self.stride = (even_lines + 1) * WORDS_PER_CACHE_LINE;
        self.len = len;
        scratch(&mut self.words, self.stride * COLUMNS);
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// A function that writes one row. It holds the layout by value, in registers.
    #[inline(always)]
    pub(super) fn setter(&mut self) -> impl FnMut(usize, Entry) {
        let words = &mut self.words[..];
        let stride = self.stride;
        let len = self.len;
        move |row, entry| {
            assert!(row < len);
            let [min_x, min_y, max_x, max_y]: [u32; 4] = bytemuck::cast(entry.bounds);
            let row_words: [u32; COLUMNS] = [min_x, min_y, max_x, max_y, entry.id];
            for (column, word) in row_words.into_iter().enumerate() {
                // SAFETY: `row < len < stride`, and `resize` made a stride of words a column.
                unsafe { *words.get_unchecked_mut(column * stride + row) = word };
            }
        }
    }

    /// The box in one row.
    #[inline(always)]
    pub(super) fn get(&self, row: usize) -> Entry {
        let float = |column| f32::from_bits(self.words_at(column, row, 1)[0]);
        let min = Vec2::new(float(MIN_X), float(MIN_Y));
        let max = Vec2::new(float(MAX_X), float(MAX_Y));
        Entry {
            bounds: Aabb::new(min, max),
            id: self.words_at(ID, row, 1)[0],
        }
    }

    /// A width that no box here exceeds. It may be infinite or NaN.
    #[inline(always)]
    pub(super) fn widest(&self) -> f32 {
        let column = |column: usize| &self.words[column * self.stride..][..self.len];
        let mut widest_bits = 0;
        for (&left, &right) in column(MIN_X).iter().zip(column(MAX_X)) {
            // Floats without a sign compare as their bits do, which SIMD does faster.
            let width = f32::from_bits(right) - f32::from_bits(left);
            widest_bits = width.abs().to_bits().max(widest_bits);
        }
        // The subtraction may have rounded down.
        f32::from_bits(widest_bits).next_up()
    }

    /// The `count` words of a column from `row` on. Those past the last row are stale.
    #[inline(always)]
    fn words_at(&self, column: usize, row: usize, count: usize) -> &[u32] {
        assert!(column < COLUMNS && row < self.len && count <= PADDING);
        let start = column * self.stride + row;
        // SAFETY: `row + count < len + PADDING < stride`, and there is a stride of words a column.
        unsafe { self.words.get_unchecked(start..start + count) }
    }

    /// One coordinate of the vector of rows from `row` on.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, column: usize, row: usize) -> S::f32s {
        let words = self.words_at(column, row, S::f32s::LEN);
        S::f32s::from_slice(simd, bytemuck::cast_slice(words))
    }

    /// The left, top, right and bottom edges of the vector of rows from `row` on.
    #[inline(always)]
    pub(super) fn edges<S: Simd>(&self, simd: S, row: usize) -> [S::f32s; 4] {
        [
            self.load(simd, MIN_X, row),
            self.load(simd, MIN_Y, row),
            self.load(simd, MAX_X, row),
            self.load(simd, MAX_Y, row),
        ]
    }

    /// The ids of the vector of rows from `row` on.
    #[inline(always)]
    pub(super) fn ids<S: Simd>(&self, simd: S, row: usize) -> S::u32s {
        S::u32s::from_slice(simd, self.words_at(ID, row, S::u32s::LEN))
    }

    /// Which of the vector of rows from `row` on overlap `probe`, and come before `end`.
    #[inline(always)]
    pub(super) fn overlapping<S: Simd>(
        &self,
        simd: S,
        probe: Aabb,
        row: usize,
        end: usize,
    ) -> S::mask32s {
        let lane_numbers = S::i32s::from_fn(
            simd,
            #[inline(always)]
            |lane| lane as i32,
        );
        let before_end = lane_numbers.simd_lt(end as i32 - row as i32);
        before_end
            & self.load(simd, MIN_X, row).simd_le(probe.max.x)
            & self.load(simd, MIN_Y, row).simd_le(probe.max.y)
            & self.load(simd, MAX_X, row).simd_ge(probe.min.x)
            & self.load(simd, MAX_Y, row).simd_ge(probe.min.y)
    }

    /// Appends (row's box, `probe`) for each of `rows` that overlaps `probe`. Nothing here
    /// branches on a result, and an empty range costs no more than a short one, because a
    /// mispredicted branch costs more than a vector of tests.
    #[inline(always)]
    pub(super) fn scan<S: Simd>(
        &self,
        simd: S,
        probe: Entry,
        rows: Range<usize>,
        out: &mut Writer<'_>,
    ) {
        out.count_tests(probe.bounds, rows.len());

        let mut row = rows.start;
        while row < self.len {
            let ids = self.ids(simd, row);
            let overlaps = self.overlapping(simd, probe.bounds, row, rows.end);
            let not_both_copies = (ids & (probe.id & COPY)).simd_eq(0);
            let probe_ids = S::u32s::splat(simd, probe.id & !COPY);
            out.append(simd, ids & !COPY, probe_ids, overlaps & not_both_copies);

            row += S::u32s::LEN;
            if row >= rows.end {
                break;
            }
        }
    }

    /// Appends the ids of those `rows` that overlap `region`, and returns how many it tested.
    pub(super) fn query(&self, region: Aabb, rows: Range<usize>, found: &mut Vec<u32>) -> usize {
        for row in rows.clone() {
            let entry = self.get(row);
            if entry.is_in(region) {
                found.push(entry.id);
            }
        }
        rows.len()
    }
}

/// Runs an expression with the best SIMD instructions of this processor.
macro_rules! with_simd {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!($crate::instrument::simd_level(), $simd => $work)
    };
}
pub(super) use with_simd;
