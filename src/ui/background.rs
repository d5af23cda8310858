//! Work that would hold the window up, on a thread of its own.

use std::thread::JoinHandle;

use crate::instrument::Cancel;

/// A result that is still to come. Dropping this asks its work to stop.
pub(super) struct Background<T> {
    thread: Option<JoinHandle<T>>,
    cancel: Cancel,
}

impl<T> Default for Background<T> {
    fn default() -> Self {
        Self {
            thread: None,
            cancel: Cancel::default(),
        }
    }
}

impl<T: Send + 'static> Background<T> {
    pub(super) fn start(work: impl FnOnce(&Cancel) -> T + Send + 'static) -> Self {
        let cancel = Cancel::default();
        let for_work = cancel.clone();
        let thread = std::thread::spawn(move || {
            crate::instrument::mute_this_thread();
            work(&for_work)
        });
        Self {
            thread: Some(thread),
            cancel,
        }
    }

    /// Whether there is work whose result has not been taken.
    pub(super) fn is_pending(&self) -> bool {
        self.thread.is_some()
    }

    /// The result, once, when it has come.
    pub(super) fn take(&mut self) -> Option<T> {
        if !self.thread.as_ref()?.is_finished() {
            return None;
        }
        self.thread.take()?.join().ok()
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.cancel.raise();
    }
}
