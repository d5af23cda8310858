//! A run of frames.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Frame, Name, Names};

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

impl Profile {
    /// The memory that a window gives to its frames: about twenty minutes of them at 60 a second.
    pub(crate) const LIVE_BUDGET_BYTES: usize = 64 << 20;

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

    /// The frame with this index.
    pub fn frame(&self, index: u64) -> Option<&Arc<Frame>> {
        self.frames.get(self.position_of(index)?)
    }

    /// Where the frame with this index is in `frames`.
    pub(super) fn position_of(&self, index: u64) -> Option<usize> {
        self.frames
            .binary_search_by_key(&index, |frame| frame.index)
            .ok()
    }

    /// How many of the frames have an index below `index`.
    pub(super) fn count_before(&self, index: u64) -> usize {
        self.frames.partition_point(|frame| frame.index < index)
    }
}
