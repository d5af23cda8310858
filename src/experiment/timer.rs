//! Keeps an experiment within its allowance, and times pieces of its work.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Allowance;
use crate::instrument::{Cancel, Clock, ThreadReading};

/// How often the time is checked while a tick runs.
const WATCH_PERIOD: Duration = Duration::from_millis(10);

/// When an allowance and the present piece of its work end, in seconds since it began.
struct Limits {
    began: Instant,
    end_s: f64,
    piece_end_s: f64,
}

impl Limits {
    fn have_passed(&self) -> bool {
        self.began.elapsed().as_secs_f64() >= self.end_s.min(self.piece_end_s)
    }
}

/// An allowance that is being spent.
pub(super) struct Timer {
    pub allowance: Allowance,
    pub clock: Clock,
    start_ns: i64,
    /// Raised when the time is up or the user cancels.
    pub stop: Cancel,
    limits: Arc<Mutex<Limits>>,
    /// Dropping this ends the thread that watches the limits.
    _alive: Sender<()>,
}

impl Timer {
    pub(super) fn start(allowance: &Allowance) -> Self {
        let clock = allowance.clock.unwrap_or(puffin::now_ns);
        let limits = Arc::new(Mutex::new(Limits {
            began: Instant::now(),
            end_s: allowance.seconds,
            piece_end_s: f64::INFINITY,
        }));
        let stop = Cancel::default();
        let (alive, ended) = channel();

        // Only another thread can end a tick that is too slow.
        std::thread::spawn({
            let allowance = allowance.clone();
            let limits = Arc::clone(&limits);
            let stop = stop.clone();
            move || watch(&allowance, &limits, &stop, &ended)
        });

        Self {
            allowance: allowance.clone(),
            clock,
            start_ns: clock(),
            stop,
            limits,
            _alive: alive,
        }
    }

    pub(super) fn elapsed_s(&self) -> f64 {
        ((self.clock)() - self.start_ns) as f64 / 1e9
    }

    /// The time that is left, which is none once the user has cancelled.
    pub(super) fn remaining_s(&self) -> f64 {
        if self.was_cancelled() {
            0.0
        } else {
            (self.limits.lock().end_s - self.elapsed_s()).max(0.0)
        }
    }

    pub(super) fn was_cancelled(&self) -> bool {
        self.allowance.cancel.is_raised()
    }

    /// Moves the end to as late as the allowance lets it be.
    pub(super) fn extend(&self) {
        self.end_in(f64::INFINITY);
    }

    /// Moves the end to `seconds` from now, within what the allowance lets it be.
    pub(super) fn end_in(&self, seconds: f64) {
        self.limits.lock().end_s = (self.elapsed_s() + seconds).min(self.allowance.longest_s());
    }

    /// Runs one piece of the work, and raises [`stop`](Self::stop) for that piece alone if it takes over `seconds`.
    pub(super) fn within<T>(&self, seconds: f64, piece: impl FnOnce() -> T) -> T {
        self.limits.lock().piece_end_s = self.elapsed_s() + seconds;
        let result = piece();

        let mut limits = self.limits.lock();
        limits.piece_end_s = f64::INFINITY;
        if !limits.have_passed() && !self.was_cancelled() {
            self.stop.lower();
        }
        result
    }

    /// An allowance of at most `seconds` of what is left, which cannot be extended.
    pub(super) fn portion(&self, seconds: f64) -> Allowance {
        let seconds = seconds.min(self.remaining_s());
        Allowance {
            seconds,
            most_seconds: seconds,
            ..self.allowance.clone()
        }
    }
}

/// Raises `stop` whenever the user has cancelled or a limit has passed, until the timer is dropped.
fn watch(allowance: &Allowance, limits: &Mutex<Limits>, stop: &Cancel, ended: &Receiver<()>) {
    let is_real_time = allowance.clock.is_none();
    while ended.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
        // The lock is held until `stop` is raised, so that `Timer::within` cannot lower it in between.
        let limits = limits.lock();
        if allowance.cancel.is_raised() || (is_real_time && limits.have_passed()) {
            stop.raise();
        }
    }
}

/// Times a piece of work that may be cut short, and so leave no frame.
pub(super) struct Stopwatch {
    /// When it was started, by the timer.
    pub start_s: f64,
    /// The thread's use of the processor at the start; `None` unless the clock is the real one.
    reading: Option<ThreadReading>,
}

impl Stopwatch {
    pub(super) fn start(timer: &Timer) -> Self {
        let reading = if timer.allowance.clock.is_none() {
            ThreadReading::now()
        } else {
            None
        };
        Self {
            start_s: timer.elapsed_s(),
            reading,
        }
    }

    /// The time since the start, less that in which the machine ran something else.
    pub(super) fn own_ms(&self, timer: &Timer) -> f64 {
        let times = self.reading.and_then(|reading| reading.elapsed());
        let machine_s = times.unwrap_or_default().machine.as_secs_f64();
        (timer.elapsed_s() - self.start_s - machine_s).max(0.0) * 1e3
    }
}
