//! Keeps the viewer's copy of the capture up to date, by sending only what has changed.

use std::sync::Arc;

use crate::capture::{LogEntry, Outcome, StateHashes};
use crate::profile::{Frame, Names};
use crate::target::event::{CaptureChange, Event};
use crate::target::traits::EventSink;

pub(super) struct CapturePublisher {
    sink: Arc<dyn EventSink>,
    /// The names that the viewer has.
    names: Arc<Names>,
    /// The first entry of the log that the viewer does not have right.
    log_changed_from: Option<usize>,
    /// The ticks and hashes that the viewer has, in order of tick.
    hashes: Vec<(u64, u64)>,
}

impl CapturePublisher {
    /// For a viewer that already has `hashes`.
    pub(super) fn new(sink: Arc<dyn EventSink>, hashes: Vec<(u64, u64)>) -> Self {
        Self {
            sink,
            names: Arc::default(),
            log_changed_from: None,
            hashes,
        }
    }

    pub(super) fn add_frame(&mut self, frame: &Frame, names: &Arc<Names>) {
        if !Arc::ptr_eq(&self.names, names) {
            self.names = Arc::clone(names);
            self.emit(CaptureChange::Names(Arc::clone(names)));
        }
        // A copy is of the exact size, where shrinking would leave the heap full of holes.
        self.emit(CaptureChange::Frames(vec![Arc::new(frame.clone())]));
    }

    /// Adds a tick's hashes, unless there are some for that tick or a later one.
    pub(super) fn add_hashes(&mut self, hashes: StateHashes) {
        if self
            .hashes
            .last()
            .is_none_or(|(last_tick, _)| *last_tick < hashes.tick)
        {
            self.hashes.push((hashes.tick, hashes.whole));
            self.emit(CaptureChange::Hashes(hashes));
        }
    }

    /// The hash that the state had after `tick` ticks, if it was taken.
    pub(super) fn hash_at(&self, tick: u64) -> Option<u64> {
        let position = self
            .hashes
            .binary_search_by_key(&tick, |(tick, _)| *tick)
            .ok()?;
        Some(self.hashes[position].1)
    }

    /// Says that the run goes another way after `tick`.
    pub(super) fn abandon_after(&mut self, tick: u64) {
        self.hashes.retain(|(hashed_tick, _)| *hashed_tick <= tick);
        self.emit(CaptureChange::Abandoned { tick });
    }

    /// Notes that the log has changed from its entry number `from` on.
    pub(super) fn log_changed(&mut self, from: usize) {
        let earlier = self.log_changed_from.unwrap_or(from);
        self.log_changed_from = Some(earlier.min(from));
    }

    /// Sends the part of `log` that has changed.
    pub(super) fn update_log(&mut self, log: &[LogEntry]) {
        if let Some(from) = self.log_changed_from.take() {
            self.emit(CaptureChange::Log {
                from,
                entries: log[from..].to_vec(),
            });
        }
    }

    pub(super) fn set_outcome(&self, outcome: Outcome) {
        self.emit(CaptureChange::Outcome(outcome));
    }

    fn emit(&self, change: CaptureChange) {
        self.sink.emit(Event::Capture(change));
    }
}
