//! Tunes the parameters of both sides before they are compared.

use super::first_run;
use super::search::Search;
use crate::engine::Halt;
use crate::experiment::measure::Meter;
use crate::experiment::timer::Timer;
use crate::experiment::{Allowance, Comparison, compare};
use crate::knobs::KnobValues;
use crate::session::Fork;

/// Tuning one side gets this share of the usual time.
const SIDE_SHARE: f64 = 0.25;
/// The comparison gets this share of the usual time, and may be extended to all that is left.
const COMPARISON_SHARE: f64 = 0.5;
/// The usual time would hold this many quick measurements.
const MEASUREMENTS_IN_ALL: f64 = 80.0;

/// As [`compare`], after finding the best parameters for each side's techniques, so that a
/// grid does not lose for want of the right cell size.
pub fn compare_tuned(
    fork: &Fork,
    a: &KnobValues,
    b: &KnobValues,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Comparison),
) -> Result<Comparison, Halt> {
    let timer = allowance.begin();
    let Some(meter) = first_run(fork, &timer)? else {
        return compare(fork, a, b, &timer.portion(allowance.seconds), progress);
    };

    let tuned_a = tune_side(a, &meter, &timer)?;
    let tuned_b = tune_side(b, &meter, &timer)?;
    let rest = Allowance {
        most_seconds: timer.remaining_s(),
        ..timer.portion(allowance.seconds * COMPARISON_SHARE)
    };
    compare(fork, &tuned_a, &tuned_b, &rest, progress)
}

/// `settings` with the best parameters added. A parameter that it sets itself keeps its value.
fn tune_side(settings: &KnobValues, meter: &Meter, timer: &Timer) -> Result<KnobValues, Halt> {
    let usual_s = timer.allowance.seconds;
    let side_timer = timer.portion(usual_s * SIDE_SHARE).begin();
    let search = Search {
        meter,
        timer: &side_timer,
        measurement_s: usual_s / MEASUREMENTS_IN_ALL,
    };

    let mut tuned = settings.clone();
    search.tune_parameters(&mut tuned, |parameter, _| !settings.contains_key(parameter))?;
    Ok(tuned)
}
