//! Boxes stored a coordinate to a column, and the one SIMD kernel that tests a run of them.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use glam::Vec2;

use super::Aabb;
use super::aabb::Entry;
use super::buffers::scratch;
use super::sink::Writer;

/// Set in the id of a box's second and later appearances. Two copies never pair.
pub(super) const COPY: u32 = 1 << 31;

/// The widest vector may start at the last row.
const PADDING: usize = 16;

#[derive(Default)]
pub(super) struct Columns {
    /// Five columns of `stride` words: min x, min y, max x, max y, id.
    words: Vec<u32>,
    stride: usize,
    len: usize,
}

impl Columns {
    /// Sets the number of rows, whose values are stale until written.
    #[inline]
    pub fn resize(&mut self, len: usize) {
        // An odd number of cache lines keeps a row's five words in different cache sets.
        self.stride = (len + PADDING).div_ceil(32) * 32 + 16;
        self.len = len;
        scratch(&mut self.words, self.stride * 5);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// A function that writes one row. It holds the layout by value, in registers.
    #[inline(always)]
    pub fn setter(&mut self) -> impl FnMut(usize, Entry) {
        let (words, stride, len) = (&mut self.words[..], self.stride, self.len);
        move |row, entry| {
            assert!(row < len);
            let [min_x, min_y, max_x, max_y]: [u32; 4] = bytemuck::cast(entry.bounds);
            for (column, word) in [min_x, min_y, max_x, max_y, entry.id]
                .into_iter()
                .enumerate()
            {
                // SAFETY: `row < len < stride`, and `resize` made five strides of words.
                unsafe { *words.get_unchecked_mut(column * stride + row) = word };
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Entry {
        let float = |column| f32::from_bits(self.lanes(column, row, 1)[0]);
        let bounds = Aabb::new(Vec2::new(float(0), float(1)), Vec2::new(float(2), float(3)));
        Entry {
            bounds,
            id: self.lanes(4, row, 1)[0],
        }
    }

    #[inline(always)]
    fn lanes(&self, column: usize, row: usize, count: usize) -> &[u32] {
        assert!(column < 5 && row < self.len && count <= PADDING);
        let start = column * self.stride + row;
        // SAFETY: `row + count < len + PADDING < stride`, and there are five strides of words.
        unsafe { self.words.get_unchecked(start..start + count) }
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, column: usize, row: usize) -> S::f32s {
        S::f32s::from_slice(
            simd,
            bytemuck::cast_slice(self.lanes(column, row, S::f32s::LEN)),
        )
    }

    /// The left, top, right and bottom edges of the vector of rows from `row` on.
    #[inline(always)]
    pub fn edges<S: Simd>(&self, simd: S, row: usize) -> [S::f32s; 4] {
        [
            self.load(simd, 0, row),
            self.load(simd, 1, row),
            self.load(simd, 2, row),
            self.load(simd, 3, row),
        ]
    }

    #[inline(always)]
    pub fn ids<S: Simd>(&self, simd: S, row: usize) -> S::u32s {
        S::u32s::from_slice(simd, self.lanes(4, row, S::u32s::LEN))
    }

    /// Which of the vector of rows from `row` on overlap `probe`, and come before `end`.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, probe: Aabb, row: usize, end: usize) -> S::mask32s {
        S::i32s::from_fn(
            simd,
            #[inline(always)]
            |lane| lane as i32,
        )
        .simd_lt(end as i32 - row as i32)
            & self.load(simd, 0, row).simd_le(probe.max.x)
            & self.load(simd, 1, row).simd_le(probe.max.y)
            & self.load(simd, 2, row).simd_ge(probe.min.x)
            & self.load(simd, 3, row).simd_ge(probe.min.y)
    }

    /// Appends (row's box, `probe`) for each of `rows` that overlaps `probe`. Nothing here
    /// branches on a result, and an empty range costs no more than a short one, because a
    /// mispredicted branch costs more than a vector of tests.
    #[inline(always)]
    pub fn scan<S: Simd>(&self, simd: S, probe: Entry, rows: Range<usize>, out: &mut Writer<'_>) {
        let lanes = S::u32s::LEN;
        out.count_tests(probe.bounds, rows.len());
        let mut row = rows.start;
        while row < self.len {
            let ids = self.ids(simd, row);
            let hits = self.overlapping(simd, probe.bounds, row, rows.end)
                & (ids & (probe.id & COPY)).simd_eq(0);
            out.append(
                simd,
                ids & !COPY,
                S::u32s::splat(simd, probe.id & !COPY),
                hits,
            );
            row += lanes;
            if row >= rows.end {
                break;
            }
        }
    }

    /// Appends the ids of those `rows` that overlap `region`, and returns how many it tested.
    pub fn query(&self, region: Aabb, rows: Range<usize>, found: &mut Vec<u32>) -> usize {
        found.extend(
            rows.clone()
                .map(|row| self.get(row))
                .filter(|entry| entry.is_in(region))
                .map(|entry| entry.id),
        );
        rows.len()
    }
}

/// Runs an expression with the best SIMD instructions of this processor.
macro_rules! with_simd {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $work)
    };
}
pub(super) use with_simd;
