//! What a panel is given: the state to read, and a queue for what it wants done.

use std::cell::{Cell, RefCell, RefMut};
use std::time::Duration;

use super::command::Command;
use super::state::ViewerState;
use crate::target::Needs;

/// What the panels have asked for in this frame of the window.
#[derive(Default)]
pub(super) struct Queue {
    pub(super) commands: RefCell<Vec<Command>>,
    pub(super) needs: RefCell<Needs>,
    /// If the game's picture was on show, the time that handing it to the GPU took. That is the
    /// game's cost and not the window's.
    pub(super) picture_time: Cell<Option<Duration>>,
}

/// A panel's view of the workbench. It dereferences to the [`ViewerState`], which it cannot change.
#[derive(Clone, Copy)]
pub(super) struct ViewerContext<'a> {
    state: &'a ViewerState,
    queue: &'a Queue,
}

impl<'a> ViewerContext<'a> {
    pub(super) fn new(state: &'a ViewerState, queue: &'a Queue) -> Self {
        Self { state, queue }
    }

    /// Asks for something to be done once the panels have had their turn.
    pub(super) fn send(&self, command: impl Into<Command>) {
        self.queue.commands.borrow_mut().push(command.into());
    }

    /// What the next views are to hold. A panel asks again in every frame in which it is on show.
    pub(super) fn needs(&self) -> RefMut<'_, Needs> {
        self.queue.needs.borrow_mut()
    }

    /// Says that the game's picture is on show, and what rendering it took.
    pub(super) fn report_picture(&self, time: Duration) {
        self.queue.picture_time.set(Some(time));
    }
}

impl std::ops::Deref for ViewerContext<'_> {
    type Target = ViewerState;

    fn deref(&self) -> &ViewerState {
        self.state
    }
}
