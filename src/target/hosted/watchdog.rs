//! A thread that notices when the game's thread is taking long, which that thread cannot say itself.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use parking_lot::Mutex;

use super::mailbox::Shared;
use crate::instrument::Cancel;
use crate::target::event::Event;
use crate::target::status::Busy;
use crate::target::traits::EventSink;

const CHECK_PERIOD: Duration = Duration::from_millis(100);
/// Work that has run this long is reported, and abandoned if a request is waiting.
const PATIENCE: Duration = Duration::from_millis(250);

/// Watches the game's thread until it is dropped.
pub(super) struct Watchdog {
    _alive: Sender<()>,
}

impl Watchdog {
    /// Without `cancel_tick`, slow work is reported and never interrupted.
    pub(super) fn start(
        shared: Arc<Mutex<Shared>>,
        cancel_tick: Option<Cancel>,
        sink: Arc<dyn EventSink>,
    ) -> Self {
        let (alive, dropped) = channel();
        std::thread::spawn(move || {
            while dropped.recv_timeout(CHECK_PERIOD) == Err(RecvTimeoutError::Timeout) {
                // The lock is held throughout, so that nothing here lands after the work has ended.
                check(&mut shared.lock(), cancel_tick.as_ref(), sink.as_ref());
            }
        });
        Self { _alive: alive }
    }
}

fn check(shared: &mut Shared, cancel_tick: Option<&Cancel>, sink: &dyn EventSink) {
    let Some(since) = shared.busy_since else {
        return;
    };
    let duration = since.elapsed();
    if duration <= PATIENCE {
        return;
    }
    shared.is_busy_reported = true;
    sink.emit(Event::Busy(Some(Busy {
        duration,
        seek: shared.seek,
    })));
    if let Some(cancel) = cancel_tick
        && shared.should_interrupt()
    {
        cancel.raise();
    }
}
