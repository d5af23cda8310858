//! Frames of timings, whatever their source, and the statistics drawn from them.

pub(crate) mod counters;
mod diff;
mod frame;
mod framing;
mod gaps;
mod histogram;
mod names;
mod recorder;
mod spikes;
mod stats;
pub(crate) mod stream;
mod walk;
mod warnings;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

pub use diff::{Diff, ScopeDiff};
pub use frame::{Frame, FunctionSample, Marker, Sample, Span};
pub use histogram::Histogram;
pub use names::{Name, Names};
pub use recorder::{GAME_THREAD, Recorder};
pub use spikes::{Cause, Found, Spike, SpikeFinder, SpikeGroup};
pub use stats::{CounterStats, Distribution, ScopeStats};
pub use walk::Visit;
pub use warnings::{Thresholds, Watchdog};

/// A run of frames with the names that they use. Copies share the frames.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// The names of scopes, threads and counters.
    pub names: Arc<Names>,
    /// In order of their index.
    pub frames: VecDeque<Arc<Frame>>,
    /// True for a trace that marks no frames; all of it is then held as one.
    pub is_unframed: bool,
    /// The thread that runs the frames, in another program's capture.
    pub main_thread: Option<Name>,
    /// Frames of a lower index were kept only for being slow, and say nothing about the usual frame.
    pub first_typical: u64,
}

/// The row that holds a thread's `performance.measure` spans. They describe that thread's time,
/// and are no work beside it.
pub(crate) fn measures_row(thread: &str) -> String {
    format!("{thread} (measures)")
}

impl Profile {
    /// The thread that ran a frame: the profile's main thread, or else the game's, or else the busiest.
    pub(crate) fn thread_of(&self, frame: &Frame) -> Option<Name> {
        if self.main_thread.is_some() {
            return self.main_thread;
        }
        if let Some(game) = self.names.find(GAME_THREAD)
            && frame.threads().any(|thread| thread == game)
        {
            return Some(game);
        }
        frame.threads().max_by_key(|&thread| frame.busy_ns(thread))
    }

    pub(crate) fn main_thread_name(&self) -> Option<String> {
        Some(self.names[self.main_thread?].into())
    }

    /// The work of one of its frames, split into systems.
    pub fn parts_ms(&self, frame: &Frame) -> Vec<(Name, f64)> {
        match self.thread_of(frame) {
            Some(thread) => frame.parts_ms(thread, &self.names),
            None => Vec::new(),
        }
    }

    /// The frames that stand for the run, or all of them if there are no such frames.
    #[must_use]
    pub(crate) fn typical(&self) -> Self {
        if self.range().end > self.first_typical {
            self.slice(self.first_typical..u64::MAX)
        } else {
            self.clone()
        }
    }

    /// The frames whose index is in `range`.
    #[must_use]
    pub fn slice(&self, range: Range<u64>) -> Self {
        let position = |index| self.frames.partition_point(|frame| frame.index < index);
        let frames = self
            .frames
            .range(position(range.start)..position(range.end.max(range.start)))
            .cloned()
            .collect();
        Self {
            names: Arc::clone(&self.names),
            frames,
            ..*self
        }
    }

    /// About twenty minutes of frames at 60 a second; what a window keeps.
    pub const LIVE_BUDGET_BYTES: usize = 64 << 20;

    /// Drops frames, all but the last, until `held_bytes` is within the budget.
    pub(crate) fn forget_oldest(&mut self, held_bytes: &mut usize, budget_bytes: usize) {
        while *held_bytes > budget_bytes && self.frames.len() > 1 {
            *held_bytes =
                held_bytes.saturating_sub(self.frames.pop_front().map_or(0, |frame| frame.bytes()));
        }
    }

    /// The indices from the first frame to past the last.
    pub fn range(&self) -> Range<u64> {
        self.frames
            .front()
            .zip(self.frames.back())
            .map_or(0..0, |(first, last)| first.index..last.index + 1)
    }

    /// The earliest time in it.
    pub fn origin_ns(&self) -> i64 {
        let earliest = |frame: &Arc<Frame>| {
            let others = frame
                .counters
                .iter()
                .map(|sample| sample.time_ns)
                .chain(frame.markers.iter().map(|marker| marker.time_ns));
            frame
                .spans
                .iter()
                .map(|span| span.start_ns)
                .chain(others)
                .fold(frame.start_ns, i64::min)
        };
        self.frames.iter().map(earliest).min().unwrap_or(0)
    }

    /// The frame with this index.
    pub fn frame(&self, index: u64) -> Option<&Arc<Frame>> {
        self.frames.get(
            self.frames
                .binary_search_by_key(&index, |frame| frame.index)
                .ok()?,
        )
    }
}
