use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use crate::instrument::{Cancel, Clock};

/// How long an experiment may measure for, and what can end it sooner.
#[derive(Clone)]
pub struct Allowance {
    /// The time allowed.
    pub seconds: f64,
    /// Ends it early, with what it has.
    pub cancel: Cancel,
    /// A clock to use in place of the real one, for both the timings and the time allowed.
    pub clock: Option<Clock>,
}

impl Allowance {
    /// This many real seconds.
    pub fn seconds(seconds: f64) -> Self {
        Self { seconds, cancel: Cancel::default(), clock: None }
    }

    pub(super) fn begin(&self) -> Timer {
        let (clock, stop, (alive, ended)) = (self.clock.unwrap_or(puffin::now_ns), Cancel::default(), channel());
        let (allowance, raise, start) = (self.clone(), stop.clone(), Instant::now());
        // Only another thread can end a tick that is too slow.
        std::thread::spawn(move || {
            while ended.recv_timeout(Duration::from_millis(10)) == Err(RecvTimeoutError::Timeout) {
                if allowance.cancel.is_raised()
                    || allowance.clock.is_none() && start.elapsed().as_secs_f64() >= allowance.seconds
                {
                    return raise.raise();
                }
            }
        });
        Timer { allowance: self.clone(), clock, start_ns: clock(), stop, _alive: alive }
    }
}

/// An allowance that is being spent.
pub(super) struct Timer {
    allowance: Allowance,
    pub clock: Clock,
    start_ns: i64,
    /// Raised when the time is up or the user cancels.
    pub stop: Cancel,
    _alive: Sender<()>,
}

impl Timer {
    pub fn elapsed_s(&self) -> f64 {
        ((self.clock)() - self.start_ns) as f64 / 1e9
    }

    pub fn remaining_s(&self) -> f64 {
        if self.was_cancelled() { 0.0 } else { (self.allowance.seconds - self.elapsed_s()).max(0.0) }
    }

    pub fn was_cancelled(&self) -> bool {
        self.allowance.cancel.is_raised()
    }

    /// At most `seconds` of what is left.
    pub fn portion(&self, seconds: f64) -> Allowance {
        Allowance { seconds: seconds.min(self.remaining_s()), ..self.allowance.clone() }
    }
}
