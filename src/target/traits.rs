//! The two ends of the seam.

#[cfg(feature = "workbench")]
use std::sync::mpsc::Receiver;

use super::event::Event;
use super::request::Request;
use crate::render::Picture;
#[cfg(feature = "workbench")]
use crate::session::{Fork, Scenario};

/// Something that frames come from, and that may be steered.
///
/// A target is given an [`EventSink`] when it starts. Its first event describes it. It answers its
/// own start, and every request that [awaits an answer](Request::awaits_answer), with
/// [`Event::Handled`]. It passes over requests that it has no capability for. Dropping it ends it.
pub(crate) trait Target: Send + Sync {
    /// Takes a request, without waiting for it to be carried out.
    fn send(&self, request: Request);

    /// Stops making frames. A save that still holds the target can go on asking it for things.
    #[cfg(feature = "workbench")]
    fn close(&self) {}

    /// Closes the target, and waits until any process that it has started is gone.
    #[cfg(feature = "workbench")]
    fn close_and_wait(&self) {
        self.close();
    }

    /// The game itself, for a target that can [run it again](super::Capability::RunAgain).
    #[cfg(feature = "workbench")]
    fn local_game(&self) -> Option<&dyn LocalGame> {
        None
    }
}

/// A game whose code is in this process. Its state can be cloned but not read back from bytes, so
/// copies of it are the one thing that does not travel as an event.
#[cfg(feature = "workbench")]
pub(crate) trait LocalGame {
    /// What the game was started with.
    fn scenario(&self) -> &Scenario;

    /// Asks for a copy of the game at or before `tick`, or as it is now. The copy is made after
    /// the requests that were sent earlier.
    fn fork(&self, tick: Option<u64>) -> Receiver<Fork>;

    /// Asks for all of the game that can be played again.
    fn past(&self) -> Receiver<crate::debug::Past>;
}

/// Where a target's events go. It is called on any thread, mostly the target's own.
pub(crate) trait EventSink: Send + Sync {
    /// Takes an event. It must not wait for the viewer.
    fn emit(&self, event: Event);

    /// A picture that nobody looks at any more, so that its buffers can be filled again.
    fn spare_picture(&self) -> Picture;
}
