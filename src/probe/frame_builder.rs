//! Turns pending frames into finished ones, on the writer thread.

use super::queue::PendingFrame;
use crate::instrument::Inbox;
use crate::profile::{Frame, GAME_THREAD, Marker, MarkerKind, Names, Recorder, counters};
use crate::spatial::BoxSets;
use crate::store::Writer;

/// Decodes each frame's scopes and encodes its boxes.
pub(super) struct FrameBuilder<'a> {
    inbox: Inbox,
    pub recorder: Recorder,
    /// puffin's name for the thread that made the probe.
    game_thread: &'a str,
    /// How many more bytes of boxes may be written.
    boxes_left_bytes: u64,
    /// Whether a frame's work is its thread's time, until that thread has had a scope.
    pub takes_work_from_clock: bool,
    has_had_scope: bool,
}

impl<'a> FrameBuilder<'a> {
    pub(super) fn new(game_thread: &'a str, max_boxes_bytes: u64) -> Self {
        let inbox = Inbox::new(puffin::now_ns);
        Self {
            recorder: Recorder::new(inbox.clone()),
            inbox,
            game_thread,
            boxes_left_bytes: max_boxes_bytes,
            takes_work_from_clock: false,
            has_had_scope: false,
        }
    }

    /// The names that the frames so far use.
    pub(super) fn names(&self) -> &Names {
        self.recorder.names()
    }

    pub(super) fn count(&mut self, frame: &mut Frame, name: &str, value: f64) {
        self.recorder.count(frame, name, value);
    }

    /// Builds the next frame and the chunk of its boxes, and leaves `pending` empty for the game's
    /// thread to fill again.
    pub(super) fn build(&mut self, pending: &mut PendingFrame) -> (Frame, Vec<u8>) {
        for scopes in pending.scopes.drain(..) {
            self.inbox.adopt(&scopes, |thread| {
                if thread == self.game_thread {
                    GAME_THREAD
                } else {
                    thread
                }
            });
        }
        let mut frame = self.recorder.end_frame(
            pending.start_ns,
            pending.markers.drain(..).map(MarkerKind::Text),
        );
        frame.start_ns = self.earliest_start_ns(&frame);
        let interval_ns = pending.end_ns - pending.start_ns;
        frame.interval_ns = if interval_ns > 0 {
            Some(interval_ns)
        } else {
            None
        };

        if let Some(time) = pending.thread_time.take() {
            self.recorder.count_thread_time(&mut frame, time);
        }
        for (name, value) in pending.counters.drain(..) {
            self.recorder.count(&mut frame, name, value);
        }

        self.has_had_scope |= frame.work_ns > 0;
        if self.takes_work_from_clock && !self.has_had_scope {
            let work_ns = self.clock_work_ns(&frame);
            self.recorder.set_unscoped_work(&mut frame, work_ns);
        }

        let boxes_chunk = if pending.has_boxes && self.boxes_left_bytes > 0 {
            self.encode_boxes(&mut frame, &pending.box_sets)
        } else {
            Vec::new()
        };
        pending.has_boxes = false;
        pending.box_sets.boxes.clear();
        pending.box_sets.others = None;

        (frame, boxes_chunk)
    }

    /// The thread's time on the processor, without the link's. Where the system does not tell that,
    /// it is the whole time between two frames.
    fn clock_work_ns(&self, frame: &Frame) -> i64 {
        let counter_ms = |name| frame.counter_named(self.names(), name);
        let interval_ms = frame.interval_ns.unwrap_or(0) as f64 / 1e6;
        let mut work_ms = counter_ms(counters::CPU_MS).unwrap_or(interval_ms);
        for own_cost in [counters::WORKBENCH_MS, counters::PICTURE_MS] {
            work_ms -= counter_ms(own_cost).unwrap_or(0.0);
        }
        (work_ms.max(0.0) * 1e6) as i64
    }

    /// When the frame or the first of the game thread's scopes in it began. Another thread's scope
    /// may have begun frames ago, or be on the GPU's clock.
    fn earliest_start_ns(&self, frame: &Frame) -> i64 {
        let game_thread = self.names().find(GAME_THREAD);
        frame
            .spans
            .iter()
            .filter(|span| Some(span.thread) == game_thread)
            .map(|span| span.start_ns)
            .fold(frame.start_ns, i64::min)
    }

    /// Encodes a frame's boxes as a chunk, and marks the frame if they are the last that fit.
    fn encode_boxes(&mut self, frame: &mut Frame, sets: &BoxSets) -> Vec<u8> {
        let mut chunk = Vec::new();
        self.boxes_left_bytes = match Writer::write_boxes(&mut chunk, frame.index, sets) {
            Ok(()) => self.boxes_left_bytes.saturating_sub(chunk.len() as u64),
            Err(_) => 0,
        };
        if self.boxes_left_bytes == 0 {
            frame.markers.push(Marker {
                time_ns: frame.start_ns,
                kind: MarkerKind::Text(
                    "the file is full of boxes, and later frames have none".into(),
                ),
            });
        }
        chunk
    }
}
