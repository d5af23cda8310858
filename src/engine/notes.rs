//! What a hosted game's systems have drawn and logged. It is no part of the state.

use std::cell::RefCell;

use crate::notes::{Channel, DebugShape, LogLine};

#[derive(Default)]
pub(crate) struct Notes {
    /// The channels that are on, each with its position among those declared.
    pub(crate) open_channels: Vec<(usize, &'static str)>,
    /// What the last tick drew.
    pub(crate) shapes: RefCell<Vec<DebugShape>>,
    /// Whether log lines are taken.
    pub(crate) is_logging: bool,
    pub(crate) lines: RefCell<Vec<LogLine>>,
}

impl Notes {
    #[inline]
    pub(super) fn channel(&self, name: &str) -> Option<Channel<'_>> {
        let &(index, _) = self.open_channels.iter().find(|(_, open)| *open == name)?;
        Some(Channel::new(index, &self.shapes))
    }
}
