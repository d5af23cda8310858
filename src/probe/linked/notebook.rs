//! Collects a linked program's debug shapes and log lines, frame by frame.

use std::cell::RefCell;

use super::Outbox;
use crate::link::ToViewer;
use crate::notes::{Channel, DebugShape};
use crate::probe::logger::FrameLines;

const MAX_CHANNELS: usize = 256;

#[derive(Default)]
pub(super) struct Notebook {
    /// The channels that the user has switched on.
    pub open_channels: Vec<String>,
    pub lines: FrameLines,
    /// Every channel, in the order of first use.
    channels: Vec<String>,
    shapes: RefCell<Vec<DebugShape>>,
    frames_ended: u64,
}

impl Notebook {
    /// Declares the channel, and returns it if it is on.
    pub(super) fn channel(&mut self, name: &str) -> Option<Channel<'_>> {
        let known = self.channels.iter().position(|known| known == name);
        if known.is_none() && self.channels.len() < MAX_CHANNELS {
            self.channels.push(name.into());
        }
        if self.open_channels.iter().any(|open| open == name) {
            Some(Channel::new(known?, &self.shapes))
        } else {
            None
        }
    }

    /// `has_drawn` says whether the frame was asked for its shapes.
    pub(super) fn end_frame(&mut self, has_drawn: bool, outbox: &mut Outbox) {
        if has_drawn && !self.channels.is_empty() {
            outbox.post(ToViewer::Shapes {
                channels: self.channels.clone(),
                shapes: self.shapes.take(),
            });
        }
    }

    pub(super) fn pass_on_log(&mut self, outbox: &mut Outbox) {
        let mut lines = std::mem::take(&mut *self.lines.lock());
        for line in &mut lines {
            line.tick = self.frames_ended;
        }
        outbox.post_lines(lines);
        self.frames_ended += 1;
    }
}
