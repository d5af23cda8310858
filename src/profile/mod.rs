//! Frames of timings, whatever their source, and the statistics drawn from them.

pub(crate) mod counters;
mod diff;
mod frame;
mod frame_scope;
mod framing;
mod gaps;
mod histogram;
mod marker;
mod names;
mod recorder;
mod recursion;
mod spikes;
mod stats;
pub(crate) mod stream;
mod walk;
mod warnings;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use diff::Diff;
#[cfg(feature = "player")]
pub(crate) use frame::GpuTime;
pub use frame::{Frame, FunctionSample, Sample, Span};
pub(crate) use histogram::Histogram;
pub use marker::{Marker, MarkerKind};
pub use names::{Name, Names};
pub(crate) use recorder::{GAME_THREAD, Recorder};
pub use spikes::SpikeGroup;
pub(crate) use spikes::{Cause, Spike, SpikeFinder};
pub use stats::{CounterStats, Distribution, ScopeStats};
pub(crate) use walk::Visit;
pub(crate) use warnings::{Thresholds, Watchdog};

/// A run of frames with the names that they use. Copies share the frames.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    /// The names of scopes, threads and counters.
    pub names: Arc<Names>,
    /// The frames, in order of their index.
    pub frames: VecDeque<Arc<Frame>>,
    /// True for a trace that marks no frames; all of it is then held as one.
    pub is_unframed: bool,
    /// The thread that runs the frames, in another program's capture.
    pub main_thread: Option<Name>,
    /// Frames of a lower index were kept only for being slow, and say nothing about the usual frame.
    pub first_typical: u64,
}

/// The name of the row that holds a thread's `performance.measure` spans. They describe that
/// thread's time, and are not work in addition to it.
pub(crate) fn measures_row(thread: &str) -> String {
    format!("{thread} (measures)")
}

impl Profile {
    /// The memory that a window gives to its frames: about twenty minutes of them at 60 a second.
    pub const LIVE_BUDGET_BYTES: usize = 64 << 20;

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

    /// The name of the main thread, if this is another program's capture and has one.
    pub(crate) fn main_thread_name(&self) -> Option<String> {
        let thread = self.main_thread?;
        Some(self.names[thread].into())
    }

    /// The work of one of the profile's frames, split into systems.
    pub fn parts_ms(&self, frame: &Frame) -> Vec<(Name, f64)> {
        match self.thread_of(frame) {
            Some(thread) => frame.parts_ms(thread, &self.names),
            None => Vec::new(),
        }
    }

    /// The profile without the frames that were kept only for being slow, unless it has no others.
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
        let start = self.count_before(range.start);
        let end = self.count_before(range.end).max(start);
        Self {
            names: Arc::clone(&self.names),
            frames: self.frames.range(start..end).cloned().collect(),
            ..*self
        }
    }

    /// Drops the oldest frames until `held_bytes` is within the budget. The last frame is always kept.
    pub(crate) fn forget_oldest(&mut self, held_bytes: &mut usize, budget_bytes: usize) {
        while *held_bytes > budget_bytes
            && self.frames.len() > 1
            && let Some(oldest) = self.frames.pop_front()
        {
            *held_bytes = held_bytes.saturating_sub(oldest.bytes());
        }
    }

    /// The frame indices from the first frame to one past the last.
    pub fn range(&self) -> Range<u64> {
        match (self.frames.front(), self.frames.back()) {
            (Some(first), Some(last)) => first.index..last.index + 1,
            _ => 0..0,
        }
    }

    /// The earliest time of any frame, span, counter or marker, or 0 if there are no frames.
    pub fn origin_ns(&self) -> i64 {
        let earliest_ns = self.frames.iter().map(|frame| frame.earliest_ns());
        earliest_ns.min().unwrap_or(0)
    }

    /// The frame with this index.
    pub fn frame(&self, index: u64) -> Option<&Arc<Frame>> {
        self.frames.get(self.position_of(index)?)
    }

    /// Where the frame with this index is in `frames`.
    fn position_of(&self, index: u64) -> Option<usize> {
        self.frames
            .binary_search_by_key(&index, |frame| frame.index)
            .ok()
    }

    /// How many of the frames have an index below `index`.
    fn count_before(&self, index: u64) -> usize {
        self.frames.partition_point(|frame| frame.index < index)
    }

    /// The frames at the start that were kept only for being slow.
    fn untypical_frames(&self) -> impl Iterator<Item = &Arc<Frame>> {
        self.frames
            .iter()
            .take_while(|frame| frame.index < self.first_typical)
    }

    /// The spans of all frames.
    fn spans(&self) -> impl Iterator<Item = &Span> {
        self.frames.iter().flat_map(|frame| &frame.spans)
    }
}
