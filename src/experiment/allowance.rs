//! The time that an experiment may take.

use super::timer::Timer;
use crate::instrument::{Cancel, Clock};

/// How many times longer than usual an experiment takes at most, when the user has set no limit.
const MOST_EXTENSION: f64 = 20.0;
/// An extension never takes an experiment past this.
const MOST_EXTENDED_SECONDS: f64 = 240.0;

/// How long an experiment may measure for, and what can end it sooner.
#[derive(Clone)]
pub struct Allowance {
    /// The time allowed.
    pub seconds: f64,
    /// What the time may grow to where that is too little to get through a recording or a schedule.
    pub most_seconds: f64,
    /// Ends the experiment early, with what it has.
    pub cancel: Cancel,
    /// A clock to use in place of the real one, for both the timings and the time allowed.
    pub clock: Option<Clock>,
}

impl Allowance {
    /// Allows this many real seconds.
    pub fn seconds(seconds: f64) -> Self {
        Self {
            seconds,
            most_seconds: seconds,
            cancel: Cancel::default(),
            clock: None,
        }
    }

    /// Allows this many real seconds, or more if a recording or a schedule needs them.
    pub fn usually(seconds: f64) -> Self {
        let extended_s = (seconds * MOST_EXTENSION).min(MOST_EXTENDED_SECONDS);
        Self {
            most_seconds: extended_s.max(seconds),
            ..Self::seconds(seconds)
        }
    }

    /// The most time that the allowance can come to, with any extension.
    pub(super) fn longest_s(&self) -> f64 {
        self.most_seconds.max(self.seconds)
    }

    /// Starts spending the allowance.
    pub(super) fn begin(&self) -> Timer {
        Timer::start(self)
    }
}
