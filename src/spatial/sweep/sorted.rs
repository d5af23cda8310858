//! One strip, counting-sorted by its boxes' left edges, and the sweep along it.

use fearless_simd::{Simd, prelude::*};

use super::strips::Strips;
use crate::spatial::Aabb;
use crate::spatial::aabb::Entry;
use crate::spatial::buffers::{for_each_index, scratch};
use crate::spatial::columns::{COPY, Columns};
use crate::spatial::extent::{Axis, offsets_from_counts};
use crate::spatial::sink::{Sink, Writer};

#[derive(Default)]
#[repr(align(128))] // Threads must not share a cache line.
pub(super) struct SortedStrip {
    columns: Columns,
    buckets: Axis,
    /// Bucket `b` is rows `starts[b]..starts[b + 1]`.
    starts: Vec<u32>,
    keys: Vec<u32>,
    rows: Vec<u32>,
}

impl SortedStrip {
    #[inline(always)]
    pub fn sort(&mut self, strips: &Strips, strip: usize, buckets: Axis) {
        self.buckets = buckets;
        self.columns.resize(strips.len_of(strip));
        let starts = scratch(&mut self.starts, buckets.cells() + 1);
        starts.fill(0);
        let (keys, rows) = (
            scratch(&mut self.keys, self.columns.len()),
            scratch(&mut self.rows, self.columns.len()),
        );
        let mut done = 0;
        for piece in strips.pieces(strip) {
            keys[done..]
                .iter_mut()
                .zip(piece)
                .for_each(|(key, entry)| *key = buckets.cell(entry.bounds.min.x) as u32);
            done += piece.len();
        }
        for_each_index(
            keys,
            #[inline(always)]
            |item, key| {
                rows[item] = starts[key];
                starts[key] += 1;
            },
        );
        offsets_from_counts(starts);
        rows.iter_mut()
            .zip(&*keys)
            .for_each(|(row, &key)| *row += starts[key as usize]);
        done = 0;
        for piece in strips.pieces(strip) {
            let mut set = self.columns.setter();
            for_each_index(
                &rows[done..done + piece.len()],
                #[inline(always)]
                |item, row| set(row, piece[item]),
            );
            done += piece.len();
        }
    }

    /// Pairs each box with those after it, through the bucket of its right edge.
    ///
    /// Most boxes have only a few of those, which would leave most of a vector idle. So a
    /// vector of boxes is tested against the boxes one row on, then two rows on, and so forth.
    #[inline(always)]
    pub fn sweep_self<S: Simd>(&self, simd: S, sink: &mut Sink) {
        const MAX_SHIFT: usize = 32;
        /// With this few boxes still looking, a scan for each is cheaper.
        const STRAGGLERS: u32 = 2;
        let (columns, lanes) = (&self.columns, S::f32s::LEN);
        // A heat map needs the tests box by box, and both ways make the same tests.
        let shifted_rows = if sink.heat.is_some() {
            0
        } else {
            columns.len().saturating_sub(MAX_SHIFT) / lanes * lanes
        };
        let mut out = sink.writer();
        for first in (0..shifted_rows).step_by(lanes) {
            let [min_x, min_y, max_x, max_y] = columns.edges(simd, first);
            let (ids, last_bucket) = (columns.ids(simd, first), self.buckets.cells_of(simd, max_x));
            let (mut hits, mut shifts, mut looking, mut tests) = ([0; MAX_SHIFT], 0, u64::MAX, 0);
            while looking.count_ones() > STRAGGLERS && shifts < MAX_SHIFT {
                let row = first + shifts + 1;
                let [left, top, right, bottom] = columns.edges(simd, row);
                let overlaps = left.simd_le(max_x)
                    & top.simd_le(max_y)
                    & right.simd_ge(min_x)
                    & bottom.simd_ge(min_y);
                hits[shifts] =
                    (overlaps & (columns.ids(simd, row) & ids & COPY).simd_eq(0)).to_bitmask();
                looking = self
                    .buckets
                    .cells_of(simd, left)
                    .simd_le(last_bucket)
                    .to_bitmask();
                (shifts, tests) = (shifts + 1, tests + looking.count_ones());
            }
            out.count_tests(Aabb::EMPTY, tests as usize);
            for (row, &hits) in (first + 1..).zip(&hits[..shifts]) {
                let hits = S::mask32s::from_bitmask(simd, hits);
                out.append(
                    simd,
                    columns.ids(simd, row) & !COPY,
                    (ids & !COPY).compress(hits),
                    hits,
                );
            }
            while looking != 0 {
                let row = first + looking.trailing_zeros() as usize;
                self.look_up(simd, columns.get(row), row + shifts + 1, &mut out);
                looking &= looking - 1;
            }
            if shifts == MAX_SHIFT && out.should_stop() {
                return;
            }
        }
        drop(out);
        self.sweep(
            simd,
            self,
            shifted_rows,
            #[inline(always)]
            |row, _| row + 1,
            sink,
        );
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, probe: Entry, first_row: usize, out: &mut Writer<'_>) {
        self.columns.scan(
            simd,
            probe,
            first_row..self.start_of(self.buckets.cell(probe.bounds.max.x) + 1),
            out,
        );
    }

    #[inline(always)]
    pub fn start_of(&self, bucket: usize) -> usize {
        self.starts[bucket] as usize
    }

    /// Tests each box of `probes` from `first_probe` on against the rows here, from `first_row(its row, its left
    /// edge)` through the bucket of its right edge.
    #[inline(always)]
    pub fn sweep<S: Simd>(
        &self,
        simd: S,
        probes: &Self,
        first_probe: usize,
        first_row: impl Fn(usize, f32) -> usize,
        sink: &mut Sink,
    ) {
        const ROWS_BETWEEN_POLLS: usize = 256;
        let len = probes.columns.len();
        for start in (first_probe..len).step_by(ROWS_BETWEEN_POLLS) {
            if sink.should_stop() {
                return;
            }
            let mut writer = sink.writer();
            for row in start..len.min(start + ROWS_BETWEEN_POLLS) {
                let probe = probes.columns.get(row);
                self.look_up(simd, probe, first_row(row, probe.bounds.min.x), &mut writer);
            }
        }
    }
}
