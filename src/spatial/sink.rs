//! Where one thread puts the pairs that it finds.

use fearless_simd::{Simd, prelude::*};
use glam::Vec2Swizzles;

use super::{Aabb, HeatMap};
use crate::instrument::Cancel;

/// The fewest pairs that a sink makes room for, if its limit allows.
const MIN_ROOM: usize = 1024;

/// One thread's share of the pairs, as two columns that SIMD code can append to.
#[derive(Default)]
#[repr(align(128))] // Threads must not share a cache line.
pub(super) struct Sink {
    pub firsts: Vec<u32>,
    pub seconds: Vec<u32>,
    /// How many pairs there are. The rest of each column is room for more.
    pub len: usize,
    /// Whether the probes have x and y exchanged, which the heat map must undo.
    pub transposed: bool,
    pub tests: u64,
    /// The most pairs that the search may find.
    limit: usize,
    /// Whether pairs were thrown away for being over the limit.
    pub overflowed: bool,
    cancel: Cancel,
    pub heat: Option<HeatMap>,
}

impl Sink {
    /// Empties the sink for a new search, and keeps its buffers.
    pub(super) fn reset(&mut self, limit: usize, cancel: &Cancel, blank_heat: &Option<HeatMap>) {
        self.len = 0;
        self.tests = 0;
        self.overflowed = false;
        self.transposed = false;
        self.limit = limit;
        self.cancel.clone_from(cancel);
        self.heat.clone_from(blank_heat);
    }

    #[inline(always)]
    pub(super) fn writer(&mut self) -> Writer<'_> {
        Writer {
            len: self.len,
            room: self.firsts.len(),
            firsts: self.firsts.as_mut_ptr(),
            seconds: self.seconds.as_mut_ptr(),
            tests: 0,
            maps_heat: self.heat.is_some(),
            sink: self,
        }
    }

    /// Makes room for `extra` more pairs. Past the limit it starts over and asks to stop.
    #[cold]
    fn grow(&mut self, extra: usize) {
        if self.len > self.limit {
            self.overflowed = true;
            self.len = 0;
        }

        let size = (self.len * 2).max(MIN_ROOM).min(self.limit + 1) + extra;
        for column in [&mut self.firsts, &mut self.seconds] {
            column.resize(size.max(column.len()), 0);
        }
    }

    #[inline]
    pub(super) fn push(&mut self, first: u32, second: u32) {
        if self.len == self.firsts.len() {
            self.grow(1);
        }
        self.firsts[self.len] = first;
        self.seconds[self.len] = second;
        self.len += 1;
    }

    /// Exchanges the two columns. Pairs appended between two calls end up the other way round.
    #[inline(always)]
    pub(super) fn swap_sides(&mut self) {
        std::mem::swap(&mut self.firsts, &mut self.seconds);
    }

    /// Counts `tests` made against `probe`, and charges them to its place on the heat map.
    #[inline(always)]
    pub(super) fn count_tests(&mut self, probe: Aabb, tests: usize) {
        self.tests += tests as u64;
        if let Some(heat) = &mut self.heat {
            let center = probe.center();
            let point = if self.transposed { center.yx() } else { center };
            heat.charge(point, tests as u64);
        }
    }

    /// Whether the search has found too many pairs or was cancelled.
    #[inline(always)]
    pub(super) fn should_stop(&self) -> bool {
        self.overflowed || self.cancel.is_raised()
    }
}

/// Appends to a sink from a hot loop. It holds the sink's counters by value, so that they
/// stay in registers, and writes them back when dropped.
pub(super) struct Writer<'a> {
    sink: &'a mut Sink,
    firsts: *mut u32,
    seconds: *mut u32,
    /// The length of both columns.
    room: usize,
    len: usize,
    tests: u64,
    maps_heat: bool,
}

impl Writer<'_> {
    /// Counts `tests` made against `probe`, whose place matters only to a heat map.
    #[inline(always)]
    pub(super) fn count_tests(&mut self, probe: Aabb, tests: usize) {
        if self.maps_heat {
            std::hint::cold_path();
            self.sink.count_tests(probe, tests);
        } else {
            self.tests += tests as u64;
        }
    }

    #[inline(always)]
    pub(super) fn should_stop(&self) -> bool {
        self.sink.should_stop()
    }

    /// Appends the lanes of `firsts` that `hits` picks, paired with the first lanes of `seconds`.
    #[inline(always)]
    pub(super) fn append<S: Simd>(
        &mut self,
        _: S,
        firsts: S::u32s,
        seconds: S::u32s,
        hits: S::mask32s,
    ) {
        let lanes = S::u32s::LEN;
        if self.len + lanes > self.room {
            self.grow(lanes);
        }

        let stores = [
            (self.firsts, firsts.compress(hits)),
            (self.seconds, seconds),
        ];
        for (column, values) in stores {
            // SAFETY: both columns are `room` long, at least `len + lanes`, and belong to the
            // sink, which nothing else can reach while it is borrowed here.
            let slots = unsafe { std::slice::from_raw_parts_mut(column.add(self.len), lanes) };
            values.store_slice(slots);
        }
        self.len += hits.to_bitmask().count_ones() as usize;
    }

    /// Has the sink make room for `extra` more pairs, which may move its columns.
    #[inline(always)]
    fn grow(&mut self, extra: usize) {
        self.sink.len = self.len;
        self.sink.grow(extra);

        self.len = self.sink.len;
        self.room = self.sink.firsts.len();
        self.firsts = self.sink.firsts.as_mut_ptr();
        self.seconds = self.sink.seconds.as_mut_ptr();
    }
}

impl Drop for Writer<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.sink.len = self.len;
        self.sink.tests += self.tests;
    }
}
