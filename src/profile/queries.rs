//! Questions about a whole profile that its statistics, spikes and exports share.

use std::sync::Arc;

use super::{Frame, GAME_THREAD, Name, Profile, Span};

/// The name of the row that holds a thread's `performance.measure` spans. They describe that
/// thread's time, and are not work in addition to it.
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

    /// The name of the main thread, if this is another program's capture and has one.
    pub(crate) fn main_thread_name(&self) -> Option<String> {
        let thread = self.main_thread?;
        Some(self.names[thread].into())
    }

    /// The work of one of the profile's frames, split into systems.
    pub fn parts_ms(&self, frame: &Frame) -> Vec<(Name, f64)> {
        let frame = frame.with_spans();
        match self.thread_of(&frame) {
            Some(thread) => frame.parts_ms(thread, &self.names),
            None => Vec::new(),
        }
    }

    /// How many spans the frames have in all.
    pub fn span_count(&self) -> usize {
        self.frames.iter().map(|frame| frame.spans.count()).sum()
    }

    /// What was wrong with the first frame whose spans could not be read from the capture's file.
    /// A long capture's spans are read only when they are used, so ask after using them.
    pub fn damage(&self) -> Option<&str> {
        self.frames.iter().find_map(|frame| frame.spans.damage())
    }

    /// The earliest time of any frame, span, counter or marker, or 0 if there are no frames.
    pub(crate) fn origin_ns(&self) -> i64 {
        let earliest_ns = self.frames.iter().map(|frame| frame.earliest_ns());
        earliest_ns.min().unwrap_or(0)
    }

    /// The frames at the start that were kept only for being slow.
    pub(super) fn untypical_frames(&self) -> impl Iterator<Item = &Arc<Frame>> {
        self.frames
            .iter()
            .take_while(|frame| frame.index < self.first_typical)
    }

    /// The spans of all frames.
    pub(super) fn spans(&self) -> impl Iterator<Item = &Span> {
        self.frames.iter().flat_map(|frame| &frame.spans)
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
}
