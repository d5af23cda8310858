//! The queue between the game's thread and the writer thread.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use puffin::FrameData;

use super::linked::Outbox;
use super::quality::FrameQuality;
use super::sampling::Sampling;
use crate::instrument::ThreadTime;
use crate::link::Assignment;
use crate::spatial::{Aabb, BoxSets};

/// Roughly what a pending frame takes besides its scopes and boxes.
const FRAME_OVERHEAD_BYTES: usize = 1024;

/// One frame as the game's thread leaves it, not yet decoded.
#[derive(Default)]
pub(super) struct PendingFrame {
    pub start_ns: i64,
    pub end_ns: i64,
    pub thread_time: Option<ThreadTime>,
    pub scopes: Vec<Arc<FrameData>>,
    /// Each counter's name and value.
    pub counters: Vec<(&'static str, f64)>,
    pub markers: Vec<String>,
    /// Whether the game gave boxes for this frame, even an empty list of them.
    pub has_boxes: bool,
    pub box_sets: BoxSets,
    pub quality: Option<FrameQuality>,
}

impl PendingFrame {
    /// Takes the boxes out of the frame, if the game gave any.
    pub(super) fn take_boxes(&mut self) -> Option<BoxSets> {
        if !self.has_boxes {
            return None;
        }
        self.has_boxes = false;
        Some(std::mem::take(&mut self.box_sets))
    }
    /// Whether the game reported nothing in this frame.
    pub(super) fn is_empty(&self) -> bool {
        self.scopes.is_empty()
            && self.counters.is_empty()
            && self.markers.is_empty()
            && !self.has_boxes
    }

    /// An estimate of the memory that the frame holds.
    pub(super) fn bytes(&self) -> usize {
        let other_boxes = self.box_sets.others.as_ref().map_or(0, Vec::len);
        let boxes_bytes = (self.box_sets.boxes.len() + other_boxes) * size_of::<Aabb>();
        let scopes_bytes: usize = self.scopes.iter().map(|data| data.meta().num_bytes).sum();
        FRAME_OVERHEAD_BYTES + boxes_bytes + scopes_bytes
    }
}

/// What the two threads hand to each other.
#[derive(Default)]
pub(super) struct Queue {
    /// puffin's frames since our last; a program that also calls `new_frame` makes several.
    pub scopes: Vec<Arc<FrameData>>,
    /// The frames that wait to be written.
    pub frames: Vec<PendingFrame>,
    /// The memory that `frames` holds.
    pub frames_bytes: usize,
    /// Emptied frames, whose buffers the game's thread fills again without allocating.
    pub spare_frames: Vec<PendingFrame>,
    /// How many frames found the queue full since the writer last emptied it.
    pub lost_frames: u64,
    /// The message of a panic that the writer has not seen yet.
    pub panic_message: Option<String>,
    pub is_closing: bool,
    /// Set by a thread that waits for all that is queued to be written, and cleared when it is.
    pub is_flush_wanted: bool,
    /// The writer's latest warning.
    pub trouble: Option<String>,
    pub outbox: Outbox,
    /// Whether a linked workbench wants to see what the optimiser does.
    pub shows_optimiser: bool,
    /// The optimiser's moves that the game's thread has yet to apply.
    pub moves: Vec<Assignment>,
    /// What is to take the place of the writer's sampling.
    pub new_sampling: Option<Sampling>,
}

/// The queue, with a way to wait for it to change.
#[derive(Default)]
pub(super) struct SharedQueue {
    /// The longest that a flush is waited for.
    pub flush_timeout: Duration,
    pub queue: Mutex<Queue>,
    pub changed: Condvar,
}

impl SharedQueue {
    /// Starts sampling at a rate, or stops it. The error says why there can be no samples.
    pub(super) fn set_sample_rate(&self, rate_hz: Option<u32>) -> Result<(), String> {
        let sampling = match rate_hz {
            Some(rate_hz) => Sampling::start(rate_hz)?,
            None => Sampling::default(),
        };
        self.queue.lock().new_sampling = Some(sampling);
        Ok(())
    }
    /// Changes the queue, wakes the writer, and waits until all that is queued has been written.
    pub(super) fn flush_after(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.queue.lock();
        change(&mut queue);
        queue.is_flush_wanted = true;
        self.changed.notify_all();
        self.changed.wait_while_for(
            &mut queue,
            |queue| queue.is_flush_wanted,
            self.flush_timeout,
        );
    }
}
