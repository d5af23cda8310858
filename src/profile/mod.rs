//! Frames of timings, whatever their source, and the statistics drawn from them.

mod diff;
mod frame;
mod framing;
mod histogram;
mod names;
mod recorder;
mod spike_groups;
mod spikes;
mod stats;
pub(crate) mod stream;
mod walk;
mod warnings;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

pub use diff::{Diff, ScopeDiff};
pub use frame::{Frame, Marker, Sample, Span};
pub use histogram::Histogram;
pub use names::{Name, Names};
pub use recorder::{GAME_THREAD, Recorder};
pub use spike_groups::SpikeGroup;
pub use spikes::{Cause, Spike, SpikeFinder};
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
}

impl Profile {
    /// The frames whose index is in `range`.
    #[must_use]
    pub fn slice(&self, range: Range<u64>) -> Self {
        let position = |index| self.frames.partition_point(|frame| frame.index < index);
        let frames = self.frames.range(position(range.start)..position(range.end.max(range.start))).cloned().collect();
        Self { names: Arc::clone(&self.names), frames, is_unframed: self.is_unframed }
    }

    /// About twenty minutes of frames at 60 a second; what a window keeps.
    pub const LIVE_BUDGET_BYTES: usize = 64 << 20;

    /// Drops frames, all but the last, until `held_bytes` is within the budget.
    pub(crate) fn forget_oldest(&mut self, held_bytes: &mut usize, budget_bytes: usize) {
        while *held_bytes > budget_bytes && self.frames.len() > 1 {
            *held_bytes = held_bytes.saturating_sub(self.frames.pop_front().map_or(0, |frame| frame.bytes()));
        }
    }

    /// The indices from the first frame to past the last.
    pub fn range(&self) -> Range<u64> {
        self.frames.front().zip(self.frames.back()).map_or(0..0, |(first, last)| first.index..last.index + 1)
    }

    /// The earliest time in it.
    pub fn origin_ns(&self) -> i64 {
        let earliest = |frame: &Arc<Frame>| {
            let others = frame
                .counters
                .iter()
                .map(|sample| sample.time_ns)
                .chain(frame.markers.iter().map(|marker| marker.time_ns));
            frame.spans.iter().map(|span| span.start_ns).chain(others).fold(frame.start_ns, i64::min)
        };
        self.frames.iter().map(earliest).min().unwrap_or(0)
    }

    /// The frame with this index.
    pub fn frame(&self, index: u64) -> Option<&Arc<Frame>> {
        self.frames.get(self.frames.binary_search_by_key(&index, |frame| frame.index).ok()?)
    }
}
