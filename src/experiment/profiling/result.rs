//! What repeating some ticks under the sampler has given.

use std::ops::Range;

use super::Allocations;
use super::repeater::Repeater;
use crate::capture::{Capture, CaptureInfo};
use crate::experiment::Coverage;
use crate::format::ms;
use crate::profile::Profile;

/// The ticks are taken to run as they did when their time is within this factor of it.
const LIKE_RECORDED_FACTOR: f64 = 1.5;

/// The profile of some ticks.
#[derive(Clone, Debug)]
pub struct Profiled {
    /// A frame for each tick, as it ran the first time, with the samples of all its runs.
    pub capture: Capture,
    /// The ticks that the profile speaks for, and how many of them were run.
    pub coverage: Coverage,
    /// How many frames were run under the sampler in all.
    pub frames_run: u64,
    /// How long that took.
    pub seconds: f64,
    /// What one of the ticks takes with its picture, on average over all its runs.
    pub frame_ms: f64,
    /// What one of them took when it was recorded, if that is known.
    pub recorded_ms: Option<f64>,
    /// Who allocates. `None` in a program without a [`CountingAllocator`](crate::CountingAllocator).
    pub allocations: Option<Allocations>,
}

impl Profiled {
    pub(super) fn of(repeater: &Repeater<'_>, recorded: Option<&Profile>) -> Self {
        let coverage = repeater.coverage();
        let ticks = coverage.from..coverage.from + coverage.ticks_run;
        Self {
            capture: Capture {
                profile: repeater.profile(0),
                details: CaptureInfo::here(),
                ..Capture::default()
            },
            coverage,
            frames_run: repeater.frames_run(),
            seconds: repeater.seconds,
            frame_ms: repeater.mean_frame_ms(),
            recorded_ms: recorded.and_then(|recorded| recorded_ms(recorded, &ticks)),
            allocations: None,
        }
    }

    /// Says which ticks were run, how often, and what they take.
    pub fn sentence(&self) -> String {
        format!(
            "It covers {}, run {:.0} times on average, at {} ms a frame",
            self.coverage,
            self.frames_run as f64 / self.coverage.ticks_run as f64,
            ms(self.frame_ms)
        )
    }

    /// Says so if the ticks no longer take what they took when they were recorded.
    pub fn warning(&self) -> Option<String> {
        let recorded_ms = self.recorded_ms?;
        let reason = if recorded_ms > self.frame_ms * LIKE_RECORDED_FACTOR {
            "The rest did not come back, as with cold caches, memory touched for the first time or \
             a busy machine, and is not in this profile"
        } else if self.frame_ms > recorded_ms * LIKE_RECORDED_FACTOR {
            "The machine is slower now, or a new copy of the game does work that the original had \
             already done"
        } else {
            return None;
        };
        Some(format!(
            "When they were recorded, these ticks took {} ms a frame, and now {}. {reason}.",
            ms(recorded_ms),
            ms(self.frame_ms)
        ))
    }
}

/// What one of `ticks` took with one picture, on average over the frames that ran only those.
fn recorded_ms(recorded: &Profile, ticks: &Range<u64>) -> Option<f64> {
    let mut total_ms = 0.0;
    let mut tick_count = 0;
    for frame in &recorded.frames {
        let Some(ran) = &frame.ticks else { continue };
        if ran.is_empty() || ran.start < ticks.start || ran.end > ticks.end {
            continue;
        }
        let scope_ms = |name| {
            recorded
                .names
                .find(name)
                .map_or(0.0, |scope| frame.scope_ms(scope))
        };
        // A repeated frame makes its picture, and does not upload it.
        let picture_ms = scope_ms("draw") + scope_ms("render") - scope_ms("upload");
        total_ms += scope_ms("tick") + picture_ms * (ran.end - ran.start) as f64;
        tick_count += ran.end - ran.start;
    }
    if tick_count == 0 {
        return None;
    }
    Some(total_ms / tick_count as f64)
}
