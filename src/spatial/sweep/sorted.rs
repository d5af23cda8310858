//! One strip, counting-sorted by its boxes' left edges, and the sweep along it.

use fearless_simd::{Simd, prelude::*};

use super::strips::Strips;
use crate::spatial::Aabb;
use crate::spatial::aabb::Entry;
use crate::spatial::axis::Axis;
use crate::spatial::buffers::scratch;
use crate::spatial::columns::{COPY, Columns};
use crate::spatial::counting_sort::{for_each_index, offsets_from_counts};
use crate::spatial::sink::{Sink, Writer};

/// The most rows on that a vector of boxes is tested against as a whole.
const MAX_SHIFT: usize = 32;
/// With this few boxes of a vector still looking, a scan for each is cheaper.
const MAX_STRAGGLERS: u32 = 2;
/// With fewer boxes than this to a probe, both sides scan.
const LEAST_BOXES_PER_PROBE: usize = 8;
/// Starting a scan for a box costs about as much as this many tests.
const TESTS_PER_SCAN: usize = 16;
/// How many probes a sweep takes between checks of whether to stop.
const ROWS_BETWEEN_POLLS: usize = 256;

/// The boxes of one strip, in the order of the buckets that their left edges fall in.
#[derive(Default)]
#[repr(align(128))] // Threads must not share a cache line.
pub(super) struct SortedStrip {
    columns: Columns,
    buckets: Axis,
    /// Bucket `b` is rows `starts[b]..starts[b + 1]`.
    starts: Vec<u32>,
    /// The bucket of each box, in the order before sorting.
    bucket_of: Vec<u32>,
    /// The row that each box goes to, in the order before sorting.
    row_of: Vec<u32>,
}

/// Where the scan for a probe begins, chosen so that no pair is found twice.
#[derive(Clone, Copy)]
pub(super) enum ScanFrom {
    /// The row after the probe's own, for a strip that is swept against itself.
    NextRow,
    /// The bucket of the probe's left edge.
    SameBucket,
    /// The bucket after that of the probe's left edge.
    NextBucket,
    /// The bucket this far to the left of the probe, for a strip in which no box is wider. The probe
    /// then finds all its pairs by itself.
    LeftBy(f32),
}

impl SortedStrip {
    /// Takes in the boxes of one of the `strips`, sorted into `buckets`.
    #[inline(always)]
    pub(super) fn sort(&mut self, strips: &Strips, strip: usize, buckets: Axis) {
        let len = strips.len_of(strip);
        self.buckets = buckets;
        self.columns.resize(len);
        let starts = scratch(&mut self.starts, buckets.cells() + 1);
        starts.fill(0);
        let bucket_of = scratch(&mut self.bucket_of, len);
        let row_of = scratch(&mut self.row_of, len);

        let mut done = 0;
        for piece in strips.pieces(strip) {
            for (bucket, entry) in bucket_of[done..].iter_mut().zip(piece) {
                *bucket = buckets.cell(entry.bounds.min.x) as u32;
            }
            done += piece.len();
        }

        assign_rows(bucket_of, starts, row_of);

        let mut done = 0;
        for piece in strips.pieces(strip) {
            let mut set_row = self.columns.setter();
            for_each_index(
                &row_of[done..done + piece.len()],
                #[inline(always)]
                |item, row| set_row(row, piece[item]),
            );
            done += piece.len();
        }
    }

    /// Pairs each box with those after it, through the bucket of its right edge.
    #[inline(always)]
    pub(super) fn sweep_self<S: Simd>(&self, simd: S, sink: &mut Sink) {
        let lanes = S::f32s::LEN;
        // A heat map needs the tests box by box, and both ways make the same tests.
        let rows_in_vectors = if sink.heat.is_some() {
            0
        } else {
            self.columns.len().saturating_sub(MAX_SHIFT) / lanes * lanes
        };

        let mut out = sink.writer();
        for first_row in (0..rows_in_vectors).step_by(lanes) {
            let shifts = self.sweep_vector(simd, first_row, &mut out);
            // Only a crowded stretch takes long enough to be worth a check.
            if shifts == MAX_SHIFT && out.should_stop() {
                return;
            }
        }
        drop(out);

        self.sweep(simd, self, rows_in_vectors, ScanFrom::NextRow, sink);
    }

    /// Pairs each box of the vector at `first_row` with those after it, and returns how many rows
    /// on the vector was tested as a whole.
    ///
    /// Most boxes have only a few candidates, so a scan for each would leave most of a vector idle.
    /// Instead the vector is tested against the boxes one row on, then two rows on, and so forth.
    #[inline(always)]
    fn sweep_vector<S: Simd>(&self, simd: S, first_row: usize, out: &mut Writer<'_>) -> usize {
        let columns = &self.columns;
        let [min_x, min_y, max_x, max_y] = columns.edges(simd, first_row);
        let ids = columns.ids(simd, first_row);
        let last_buckets = self.buckets.cells_of(simd, max_x);

        // These masks have a bit for each lane. A lane is looking until it passes its last bucket.
        let mut hits_by_shift = [0; MAX_SHIFT];
        let mut looking = u64::MAX;
        let mut shifts = 0;
        let mut tests = 0;
        while looking.count_ones() > MAX_STRAGGLERS && shifts < MAX_SHIFT {
            let row = first_row + shifts + 1;
            let [left, top, right, bottom] = columns.edges(simd, row);
            let overlaps = left.simd_le(max_x)
                & top.simd_le(max_y)
                & right.simd_ge(min_x)
                & bottom.simd_ge(min_y);
            let not_both_copies = (columns.ids(simd, row) & ids & COPY).simd_eq(0);
            hits_by_shift[shifts] = (overlaps & not_both_copies).to_bitmask();

            let buckets = self.buckets.cells_of(simd, left);
            looking = buckets.simd_le(last_buckets).to_bitmask();
            tests += looking.count_ones();
            shifts += 1;
        }
        out.count_tests(Aabb::EMPTY, tests as usize);

        for (row, &hits) in (first_row + 1..).zip(&hits_by_shift[..shifts]) {
            let hits = S::mask32s::from_bitmask(simd, hits);
            let later_ids = columns.ids(simd, row) & !COPY;
            let probe_ids = (ids & !COPY).compress(hits);
            out.append(simd, later_ids, probe_ids, hits);
        }

        // Each lane that is still looking finishes with a scan of its own, the lowest first.
        while looking != 0 {
            let row = first_row + looking.trailing_zeros() as usize;
            self.look_up(simd, columns.get(row), row + shifts + 1, out);
            looking &= looking - 1;
        }
        shifts
    }

    /// Tests each box of `probes` from row `first_probe` on against the rows here, beginning where
    /// `from` says and ending with the bucket of its right edge.
    #[inline(always)]
    pub(super) fn sweep<S: Simd>(
        &self,
        simd: S,
        probes: &Self,
        first_probe: usize,
        from: ScanFrom,
        sink: &mut Sink,
    ) {
        let len = probes.columns.len();
        for start in (first_probe..len).step_by(ROWS_BETWEEN_POLLS) {
            if sink.should_stop() {
                return;
            }

            let mut out = sink.writer();
            for row in start..len.min(start + ROWS_BETWEEN_POLLS) {
                let probe = probes.columns.get(row);
                let first_row = self.first_row_for(probe, row, from);
                self.look_up(simd, probe, first_row, &mut out);
            }
        }
    }

    /// Where `probes` are to scan from so as to find every pair by themselves, if that takes fewer
    /// tests than it is worth to spare each box here a scan of its own.
    #[inline(always)]
    pub(super) fn one_sided_scan(&self, probes: &Self) -> Option<ScanFrom> {
        if probes.columns.len() * LEAST_BOXES_PER_PROBE > self.columns.len() {
            return None;
        }
        let from = ScanFrom::LeftBy(self.columns.widest());
        let mut tests = 0;
        for row in 0..probes.columns.len() {
            let probe = probes.columns.get(row);
            tests += self
                .end_row_for(probe)
                .saturating_sub(self.first_row_for(probe, row, from));
        }
        if tests > self.columns.len() * TESTS_PER_SCAN {
            return None;
        }
        Some(from)
    }

    /// The first row to test for `probe`, which is in `probe_row` of its own strip.
    #[inline(always)]
    fn first_row_for(&self, probe: Entry, probe_row: usize, from: ScanFrom) -> usize {
        let left = probe.bounds.min.x;
        match from {
            ScanFrom::NextRow => probe_row + 1,
            ScanFrom::SameBucket => self.start_of(self.buckets.cell(left)),
            ScanFrom::NextBucket => self.start_of(self.buckets.cell(left) + 1),
            ScanFrom::LeftBy(width) => self.start_of(self.buckets.cell(left - width)),
        }
    }

    /// The row after the bucket of the right edge of `probe`.
    #[inline(always)]
    fn end_row_for(&self, probe: Entry) -> usize {
        self.start_of(self.buckets.cell(probe.bounds.max.x) + 1)
    }

    /// Tests `probe` against the rows from `first_row` through the bucket of its right edge.
    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, probe: Entry, first_row: usize, out: &mut Writer<'_>) {
        let rows = first_row..self.end_row_for(probe);
        self.columns.scan(simd, probe, rows, out);
    }

    /// The first row of `bucket`.
    #[inline(always)]
    fn start_of(&self, bucket: usize) -> usize {
        self.starts[bucket] as usize
    }
}

/// Works out the row of each box from its bucket. `starts` comes in as zeros, and leaves with the
/// first row of each bucket.
#[inline(always)]
fn assign_rows(bucket_of: &[u32], starts: &mut [u32], row_of: &mut [u32]) {
    // Counting the boxes of each bucket also gives each box its place within the bucket.
    for_each_index(
        bucket_of,
        #[inline(always)]
        |item, bucket| {
            row_of[item] = starts[bucket];
            starts[bucket] += 1;
        },
    );

    offsets_from_counts(starts);
    for (row, &bucket) in row_of.iter_mut().zip(bucket_of) {
        *row += starts[bucket as usize];
    }
}
