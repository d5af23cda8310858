//! Looks for cheaper settings by quick measurements.

use crate::engine::Halt;
use crate::experiment::knobs::exact_knobs;
use crate::experiment::measure::Meter;
use crate::experiment::timer::Timer;
use crate::experiment::{Comparison, compare};
use crate::knobs::{Knob, KnobValues, Value};

/// A candidate must look cheaper than this share of the present cost to be worth a comparison.
pub(super) const PROMISING_RATIO: f64 = 0.97;
/// A comparison takes at least this many times one run through the extent: both sides, hashed, and its segments.
pub(super) const RUNS_TO_COMPARE: f64 = 8.0;
/// A quick measurement is stopped after this many times its usual time.
const MOST_OVERRUN: f64 = 8.0;
/// A parameter's value is first screened, by a measurement that is at least this many times shorter.
const SCREENING_SPEED_UP: f64 = 3.0;
/// Screening is also no longer than this many frames at the best cost so far.
const SCREENING_FRAMES: f64 = 400.0;
/// Fewer frames will do where nothing is scheduled.
const OPEN_SCREENING_FRAMES: f64 = 40.0;
/// A value that costs this many times the best so far in screening is not measured again.
const HOPELESS_RATIO: f64 = 1.1;

/// Quick measurements and comparisons of one fork, within one timer.
pub(super) struct Search<'a> {
    pub meter: &'a Meter,
    pub timer: &'a Timer,
    /// The usual time for one quick measurement.
    pub measurement_s: f64,
}

/// One value of a technique, measured with its best parameters.
pub(super) struct Trial {
    pub value: Value,
    /// All the changes that it was measured with, itself and its parameters included.
    pub settings: KnobValues,
    pub frame_ms: f64,
}

/// A copy of `settings` with the knob `name` at `value`.
pub(super) fn with_value(settings: &KnobValues, name: &str, value: &Value) -> KnobValues {
    let mut settings = settings.clone();
    settings.insert(name.into(), value.clone());
    settings
}

impl Search<'_> {
    /// The frame cost under `settings`, which is infinite if it could not be measured.
    pub(super) fn measure_ms(&self, settings: &KnobValues) -> Result<f64, Halt> {
        self.measure_ms_for(settings, self.measurement_s)
    }

    fn measure_ms_for(&self, settings: &KnobValues, usual_s: f64) -> Result<f64, Halt> {
        let allowance = self.timer.portion(usual_s * MOST_OVERRUN);
        let measurement = self.meter.measure(settings, usual_s, &allowance)?;
        Ok(measurement.frame_ms.unwrap_or(f64::INFINITY))
    }

    /// Compares `a` and `b` for as long as this many quick `measurements`, or as the extent needs.
    pub(super) fn compare(
        &self,
        a: &KnobValues,
        b: &KnobValues,
        measurements: f64,
    ) -> Result<Comparison, Halt> {
        let seconds = (self.measurement_s * measurements).max(self.meter.run_s() * RUNS_TO_COMPARE);
        compare(
            &self.meter.fork,
            a,
            b,
            &self.timer.portion(seconds),
            &mut drop,
        )
    }

    /// Tries each value of the technique `knob` on top of `changes`. Returns those that could be
    /// measured, the cheapest first.
    pub(super) fn try_values(&self, knob: &Knob, changes: &KnobValues) -> Result<Vec<Trial>, Halt> {
        let mut trials = Vec::new();
        for value in knob.candidates() {
            let mut settings = with_value(changes, &knob.name, &value);
            let frame_ms =
                self.tune_parameters(&mut settings, |_, technique| technique == knob.name)?;
            if frame_ms.is_finite() {
                trials.push(Trial {
                    value,
                    settings,
                    frame_ms,
                });
            }
        }
        trials.sort_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms));
        Ok(trials)
    }

    /// Puts into `settings` the best values of the parameters that `is_wanted` accepts, by their name
    /// and their technique's, and returns the frame cost with them.
    pub(super) fn tune_parameters(
        &self,
        settings: &mut KnobValues,
        is_wanted: impl Fn(&str, &str) -> bool,
    ) -> Result<f64, Halt> {
        let fork = &self.meter.fork;
        let mut best_ms = self.measure_ms(settings)?;
        for knob in exact_knobs(fork) {
            let Some((technique, _)) = &knob.needs else {
                continue;
            };
            if !is_wanted(&knob.name, technique) || !knob.applies(&fork.settings_with(settings)) {
                continue;
            }
            for value in knob.candidates() {
                let candidate = with_value(settings, &knob.name, &value);
                if !self.passes_screening(&candidate, best_ms)? {
                    continue;
                }
                let candidate_ms = self.measure_ms(&candidate)?;
                if candidate_ms < best_ms * PROMISING_RATIO {
                    *settings = candidate;
                    best_ms = candidate_ms;
                }
            }
        }
        Ok(best_ms)
    }

    /// Measures `candidate` briefly, so that a hopeless value is cut short.
    fn passes_screening(&self, candidate: &KnobValues, best_ms: f64) -> Result<bool, Halt> {
        let frames = if self.meter.coverage.is_open {
            OPEN_SCREENING_FRAMES
        } else {
            SCREENING_FRAMES
        };
        let screening_s = (self.measurement_s / SCREENING_SPEED_UP).min(best_ms / 1e3 * frames);
        let screened_ms = self.measure_ms_for(candidate, screening_s)?;
        Ok(screened_ms < best_ms * HOPELESS_RATIO)
    }
}
