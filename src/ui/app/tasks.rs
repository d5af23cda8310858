//! Work that is done off the window's thread.

use std::thread::JoinHandle;

/// Whether the program must wait for a task before it ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TaskKind {
    Reading,
    Writing,
}

/// The tasks that are under way, each of which ends in a `T`.
pub(super) struct Tasks<T> {
    running: Vec<(TaskKind, JoinHandle<T>)>,
}

impl<T> Default for Tasks<T> {
    fn default() -> Self {
        Self {
            running: Vec::new(),
        }
    }
}

impl<T: Send + 'static> Tasks<T> {
    pub(super) fn spawn(&mut self, kind: TaskKind, work: impl FnOnce() -> T + Send + 'static) {
        let thread = std::thread::spawn(move || {
            crate::instrument::mute_this_thread();
            work()
        });
        self.running.push((kind, thread));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.running.is_empty()
    }

    /// The results of the tasks that have ended. One that panicked gives an error.
    pub(super) fn take_finished(&mut self) -> Vec<std::thread::Result<T>> {
        let finished = self
            .running
            .extract_if(.., |(_, thread)| thread.is_finished());
        finished.map(|(_, thread)| thread.join()).collect()
    }
}

impl<T> Drop for Tasks<T> {
    fn drop(&mut self) {
        for (kind, thread) in self.running.drain(..) {
            if kind == TaskKind::Writing {
                // There is no window left to show a failure in.
                let _ = thread.join();
            }
        }
    }
}
