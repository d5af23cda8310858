//! Works out what each of tuning's changes is worth.

use super::TuningStep;
use super::search::{Search, with_value};
use crate::engine::Halt;
use crate::knobs::KnobValues;

/// Makes the changes one at a time, always the one that saves most. Savings overlap, so this
/// order is part of what each is said to be worth.
pub(super) fn waterfall(
    search: &Search<'_>,
    changes: &KnobValues,
    start_ms: f64,
) -> Result<Vec<TuningStep>, Halt> {
    let mut left = changes.clone();
    let mut made = KnobValues::new();
    let mut before_ms = start_ms;
    let mut steps = Vec::new();
    while let Some(step) = best_next_step(search, &made, &left, before_ms)? {
        left.shift_remove(&step.knob);
        made.insert(step.knob.clone(), step.to.clone());
        before_ms = step.frame_ms;
        steps.push(step);
    }
    Ok(steps)
}

/// Of the changes that are `left`, the cheapest on top of those `made`. `None` if none can be measured.
fn best_next_step(
    search: &Search<'_>,
    made: &KnobValues,
    left: &KnobValues,
    before_ms: f64,
) -> Result<Option<TuningStep>, Halt> {
    let start = search.meter.fork.settings();
    let mut best = None;
    let mut best_ms = f64::INFINITY;
    for (name, value) in left {
        let frame_ms = search.measure_ms(&with_value(made, name, value))?;
        if frame_ms < best_ms {
            best_ms = frame_ms;
            best = Some(TuningStep {
                knob: name.clone(),
                from: start[name].clone(),
                to: value.clone(),
                saved_ms: before_ms - frame_ms,
                frame_ms,
                worst_alternative: None,
            });
        }
    }
    Ok(best)
}
