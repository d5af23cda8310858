//! The latest experiment of each kind, and the options that they run with.

use std::ops::Range;

use crate::experiment::{Comparison, Job, Pictures, Profiled, Rerun, SweepResult, Tuning};
use crate::optimiser::{Score, Strategy};
use crate::profile::FunctionChanges;

pub(in crate::ui) struct ProfileResult {
    /// The frames that were selected, if any were.
    pub(in crate::ui) frames: Option<Range<u64>>,
    pub(in crate::ui) profiled: Profiled,
}

pub(in crate::ui) struct ComparisonResult {
    pub(in crate::ui) comparison: Comparison,
    /// Both sides' pictures, for knobs that draw, once the measuring is done.
    pub(in crate::ui) pictures: Option<Pictures>,
    /// What changed by function, if that was asked for, once the measuring is done.
    pub(in crate::ui) functions: Option<Result<FunctionChanges, crate::engine::Halt>>,
}

impl ComparisonResult {
    /// The verdict alone.
    pub(in crate::ui) fn of(comparison: Comparison) -> Self {
        Self {
            comparison,
            pictures: None,
            functions: None,
        }
    }
}

pub(in crate::ui) struct RerunResult {
    /// The index of the frame that was run again.
    pub(in crate::ui) frame: u64,
    pub(in crate::ui) rerun: Rerun,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::ui) struct LabOptions {
    /// What a comparison may spend.
    pub(in crate::ui) compare_seconds: f64,
    /// Whether a comparison first finds each side's best parameters.
    pub(in crate::ui) tunes_sides: bool,
    /// Whether a comparison goes on to sample both sides.
    pub(in crate::ui) compares_functions: bool,
    /// Whether experiments render on a software driver too, and for knobs that do not draw.
    pub(in crate::ui) always_renders: bool,
}

impl Default for LabOptions {
    fn default() -> Self {
        Self {
            compare_seconds: 3.0,
            tunes_sides: false,
            compares_functions: false,
            always_renders: false,
        }
    }
}

#[derive(Default)]
pub(in crate::ui) struct Lab {
    pub(in crate::ui) comparison: Option<Job<ComparisonResult>>,
    pub(in crate::ui) builds: Option<Job<super::BuildVerdicts>>,
    pub(in crate::ui) sweep: Option<Job<SweepResult>>,
    pub(in crate::ui) tuning: Option<Job<Tuning>>,
    pub(in crate::ui) rerun: Option<Job<RerunResult>>,
    pub(in crate::ui) profile: Option<Job<ProfileResult>>,
    pub(in crate::ui) scoreboard: Option<Job<Vec<(Strategy, Score)>>>,
    pub(in crate::ui) options: LabOptions,
    /// Whether the game was playing before an experiment paused it.
    pub(in crate::ui) resumes_game: bool,
}

impl Lab {
    /// Whether an experiment is running.
    pub(in crate::ui) fn is_busy(&self) -> bool {
        is_running(&self.comparison)
            || is_running(&self.builds)
            || is_running(&self.sweep)
            || is_running(&self.tuning)
            || is_running(&self.rerun)
            || is_running(&self.profile)
            || is_running(&self.scoreboard)
    }

    /// Asks the experiment that is running to end with what it has.
    pub(in crate::ui) fn cancel(&self) {
        cancel(&self.comparison);
        cancel(&self.builds);
        cancel(&self.sweep);
        cancel(&self.tuning);
        cancel(&self.rerun);
        cancel(&self.profile);
        cancel(&self.scoreboard);
    }
}

fn is_running<T>(job: &Option<Job<T>>) -> bool {
    job.as_ref().is_some_and(|job| !job.is_finished())
}

fn cancel<T>(job: &Option<Job<T>>) {
    if let Some(job) = job {
        job.cancel();
    }
}
