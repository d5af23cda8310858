//! Running the same ticks under other settings: comparisons, sweeps and tuning.

mod allowance;
mod builds;
mod check;
mod compare;
mod cost;
mod divergence;
mod estimate;
mod extent;
mod job;
mod measure;
mod pictures;
mod rerun;
mod scoreboard;
mod snippet;
mod survey;
mod sweep;
mod sweep_export;
mod track;
mod tune;

pub use allowance::Allowance;
pub use builds::Builds;
pub use check::{Claim, Finding, check};
pub use compare::{Comparison, ScopeComparison, SideFigures, Stretch, compare};
pub use divergence::Difference;
pub use estimate::{Estimate, Verdict};
pub use extent::Coverage;
pub use job::Job;
pub use pictures::Pictures;
pub use rerun::Rerun;
pub use scoreboard::scoreboard;
pub use snippet::snippet;
pub use sweep::{Crossover, Curve, Point, SweepPlan, SweepResult};
pub use tune::{Step, Tuning, compare_tuned, tune};

use crate::engine::KnobValues;

/// Settings as `a=1, b=2`.
pub fn describe(settings: &KnobValues) -> String {
    let assignments: Vec<_> = settings
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    if assignments.is_empty() {
        "the present settings".into()
    } else {
        assignments.join(", ")
    }
}
