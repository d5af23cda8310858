use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::instrument::{Cancel, Clock};

/// How often the time is checked while a tick runs.
const WATCH_PERIOD: Duration = Duration::from_millis(10);
/// How much longer than usual an experiment takes at most, when the user has set no limit.
const MOST_EXTENSION: f64 = 20.0;
const MOST_EXTENDED_SECONDS: f64 = 240.0;

/// How long an experiment may measure for, and what can end it sooner.
#[derive(Clone)]
pub struct Allowance {
    /// The time allowed.
    pub seconds: f64,
    /// What it may grow to where that is too little to get through a recording or a schedule.
    pub most_seconds: f64,
    /// Ends it early, with what it has.
    pub cancel: Cancel,
    /// A clock to use in place of the real one, for both the timings and the time allowed.
    pub clock: Option<Clock>,
}

impl Allowance {
    /// This many real seconds.
    pub fn seconds(seconds: f64) -> Self {
        Self {
            seconds,
            most_seconds: seconds,
            cancel: Cancel::default(),
            clock: None,
        }
    }

    /// This many real seconds, or more if a recording or a schedule needs them.
    pub fn usually(seconds: f64) -> Self {
        Self {
            most_seconds: (seconds * MOST_EXTENSION)
                .min(MOST_EXTENDED_SECONDS)
                .max(seconds),
            ..Self::seconds(seconds)
        }
    }

    /// The most time that it can come to, with any extension.
    pub(super) fn longest_s(&self) -> f64 {
        self.most_seconds.max(self.seconds)
    }

    pub(super) fn begin(&self) -> Timer {
        let clock = self.clock.unwrap_or(puffin::now_ns);
        let limits = Limits {
            began: Instant::now(),
            end_s: self.seconds,
            piece_end_s: f64::INFINITY,
        };
        let limits = Arc::new(Mutex::new(limits));
        let stop = Cancel::default();
        let (alive, ended) = channel();
        // Only another thread can end a tick that is too slow.
        std::thread::spawn({
            let allowance = self.clone();
            let limits = Arc::clone(&limits);
            let stop = stop.clone();
            move || {
                while ended.recv_timeout(WATCH_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    let limits = limits.lock();
                    if allowance.cancel.is_raised()
                        || allowance.clock.is_none() && limits.have_passed()
                    {
                        stop.raise();
                    }
                }
            }
        });
        Timer {
            allowance: self.clone(),
            clock,
            start_ns: clock(),
            stop,
            limits,
            _alive: alive,
        }
    }
}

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
    _alive: Sender<()>,
}

impl Timer {
    pub fn elapsed_s(&self) -> f64 {
        ((self.clock)() - self.start_ns) as f64 / 1e9
    }

    pub fn remaining_s(&self) -> f64 {
        if self.was_cancelled() {
            0.0
        } else {
            (self.limits.lock().end_s - self.elapsed_s()).max(0.0)
        }
    }

    pub fn was_cancelled(&self) -> bool {
        self.allowance.cancel.is_raised()
    }

    /// Moves its end to as late as the allowance lets it be.
    pub fn extend(&self) {
        self.end_in(f64::INFINITY);
    }

    /// Moves its end to `seconds` from now, within what the allowance lets it be.
    pub fn end_in(&self, seconds: f64) {
        self.limits.lock().end_s = (self.elapsed_s() + seconds).min(self.allowance.longest_s());
    }

    /// Runs one piece of the work, and raises [`stop`](Self::stop) for that piece alone if it takes over `seconds`.
    pub fn within<T>(&self, seconds: f64, piece: impl FnOnce() -> T) -> T {
        self.limits.lock().piece_end_s = self.elapsed_s() + seconds;
        let result = piece();
        let mut limits = self.limits.lock();
        limits.piece_end_s = f64::INFINITY;
        if !limits.have_passed() && !self.was_cancelled() {
            self.stop.lower();
        }
        result
    }

    /// At most `seconds` of what is left.
    pub fn portion(&self, seconds: f64) -> Allowance {
        let seconds = seconds.min(self.remaining_s());
        Allowance {
            seconds,
            most_seconds: seconds,
            ..self.allowance.clone()
        }
    }
}
