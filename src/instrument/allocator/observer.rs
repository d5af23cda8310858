//! Lets one function see each allocation that the threads of one session make.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::instrument::SessionId;
use crate::instrument::thread_roles::SESSION;

/// The session that is observed, or 0.
static OBSERVED: AtomicUsize = AtomicUsize::new(0);
static OBSERVER: OnceLock<fn(usize)> = OnceLock::new();

thread_local! {
    /// The observer allocates too, and must not be told of that.
    static IS_IN_OBSERVER: Cell<bool> = const { Cell::new(false) };
}

/// Ends the observation, even after a panic.
struct Observation;

impl Drop for Observation {
    fn drop(&mut self) {
        OBSERVED.store(0, Relaxed);
    }
}

/// Runs `work`, while `observer` is given the size of each allocation of `session`. A process has
/// one observer, and observations take turns.
pub(crate) fn observe_allocations<R>(
    session: SessionId,
    observer: fn(usize),
    work: impl FnOnce() -> R,
) -> R {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    OBSERVER.get_or_init(|| observer);
    let _observation = Observation;
    OBSERVED.store(session, Relaxed);
    work()
}

#[inline]
pub(super) fn notify(size_bytes: usize) {
    let observed = OBSERVED.load(Relaxed);
    if observed != 0
        && SESSION.get() == Some(observed)
        && let Some(observer) = OBSERVER.get()
        && !IS_IN_OBSERVER.replace(true)
    {
        observer(size_bytes);
        IS_IN_OBSERVER.set(false);
    }
}
