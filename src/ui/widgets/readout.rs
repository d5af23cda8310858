//! A figure that changes slowly enough to read.

use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_millis(500);

/// The mean of some samples, taken twice a second.
#[derive(Default)]
pub(in crate::ui) struct Readout {
    period_start: Option<Instant>,
    sum: f64,
    samples: u32,
    shown: f64,
}

impl Readout {
    pub(in crate::ui) fn add(&mut self, value: f64) {
        self.sum += value;
        self.samples += 1;
        if self
            .period_start
            .is_none_or(|start| start.elapsed() > PERIOD)
        {
            self.shown = self.sum / f64::from(self.samples);
            self.period_start = Some(Instant::now());
            self.sum = 0.0;
            self.samples = 0;
        }
    }

    /// The mean of the last whole period.
    pub(in crate::ui) fn shown(&self) -> f64 {
        self.shown
    }
}
