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
mod knobs;
mod lead_in;
mod measure;
mod pictures;
mod profiling;
mod rerun;
mod scoreboard;
mod side;
mod snippet;
mod survey;
mod sweep;
mod switchback;
#[cfg(test)]
mod tests;
mod timer;
mod track;
mod tune;

pub use crate::sampler::AllocationSite;
pub use allowance::Allowance;
pub(crate) use builds::{Build, Builds, Played, SERVE_COMMAND, replay_in, serve_comparisons};
pub use check::{Claim, Finding, check};
pub use compare::{Comparison, ScopeComparison, SideFigures, Stretch, compare};
pub use divergence::Difference;
pub use estimate::{Estimate, Verdict};
pub use extent::Coverage;
pub(crate) use job::Job;
pub(crate) use knobs::describe;
pub(crate) use pictures::Pictures;
pub use profiling::{Allocations, Profiled, compare_functions, profile};
pub(crate) use rerun::Rerun;
pub use scoreboard::scoreboard;
pub(crate) use snippet::snippet;
pub use sweep::{Crossover, Curve, Point, SweepPlan, SweepResult};
pub use switchback::Switching;
pub(crate) use switchback::{PlayingGame, Setup, compare_playing, tune_playing};
pub use tune::{Tuning, TuningStep, compare_tuned, tune};
