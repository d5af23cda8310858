//! One strip, counting-sorted by its boxes' left edges, and the sweep along it.

use fearless_simd::Simd;

use super::strips::Strips;
use crate::spatial::columns::Columns;
use crate::spatial::extent::{Axis, offsets_from_counts};
use crate::spatial::buffers::scratch;
use crate::spatial::sink::Sink;

#[derive(Default)]
#[repr(align(128))] // Threads must not share a cache line.
pub(super) struct SortedStrip {
    columns: Columns,
    buckets: Axis,
    /// Bucket `b` is rows `starts[b]..starts[b + 1]`.
    starts: Vec<u32>,
    keys: Vec<u32>,
}

impl SortedStrip {
    #[inline(always)]
    pub fn sort(&mut self, strips: &Strips, strip: usize, buckets: Axis) {
        self.buckets = buckets;
        self.columns.resize(strips.len_of(strip));
        let starts = scratch(&mut self.starts, buckets.cells() + 1);
        starts.fill(0);
        let cursors = &mut starts[1..];
        let keys = scratch(&mut self.keys, self.columns.len());
        let mut done = 0;
        for piece in strips.pieces(strip) {
            for (key, entry) in keys[done..].iter_mut().zip(piece) {
                let bucket = buckets.cell(entry.bounds.min.x);
                *key = bucket as u32;
                cursors[bucket] += 1;
            }
            done += piece.len();
        }
        offsets_from_counts(cursors);
        done = 0;
        for piece in strips.pieces(strip) {
            for (&key, &entry) in keys[done..].iter().zip(piece) {
                let cursor = &mut cursors[key as usize];
                self.columns.set(*cursor as usize, entry);
                *cursor += 1;
            }
            done += piece.len();
        }
    }

    #[inline(always)]
    pub fn start_of(&self, bucket: usize) -> usize {
        self.starts[bucket] as usize
    }

    /// Tests each box of `probes` against the rows here, from `first_row(its row, its left
    /// edge)` through the bucket of its right edge.
    #[inline(always)]
    pub fn sweep<S: Simd>(&self, simd: S, probes: &Self, first_row: impl Fn(usize, f32) -> usize, sink: &mut Sink) {
        const ROWS_BETWEEN_POLLS: usize = 256;
        let len = probes.columns.len();
        for start in (0..len).step_by(ROWS_BETWEEN_POLLS) {
            if sink.should_stop() {
                return;
            }
            let mut writer = sink.writer();
            for row in start..len.min(start + ROWS_BETWEEN_POLLS) {
                let probe = probes.columns.get(row);
                let end = self.start_of(self.buckets.cell(probe.bounds.max.x) + 1);
                self.columns.scan(simd, probe, first_row(row, probe.bounds.min.x)..end, &mut writer);
            }
        }
    }
}
