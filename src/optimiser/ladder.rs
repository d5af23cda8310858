//! The classic three-step ladder on the frame rate, kept as the baseline.

use super::decision::Proposal;
use super::{Lever, Timings};

const FRAMES_PER_CHECK: u32 = 60;
/// A frame counts for at most this many budgets, so that one stall does not make a slow second.
const LONGEST_FRAME_BUDGETS: f64 = 5.0;
/// The share of the target frame rate from which quality is high.
const RATE_FOR_HIGH: f64 = 55.0 / 60.0;
/// The share of the target frame rate from which quality is medium.
const RATE_FOR_MEDIUM: f64 = 40.0 / 60.0;

/// The frames since the ladder last checked the frame rate.
#[derive(Clone, Debug, Default)]
pub(super) struct Ladder {
    frames: u32,
    elapsed_budgets: f64,
}

impl Ladder {
    /// Counts a frame. At each check, it proposes the levels that suit the frame rate, unless they
    /// are the `present` ones.
    pub(super) fn advise(
        &mut self,
        timings: &Timings<'_>,
        levers: &[Lever],
        present: &[usize],
    ) -> Option<Proposal> {
        // A frame that finishes early waits, so a frame rate never shows headroom.
        let budgets = timings.cost_ms() / timings.budget_ms;
        self.elapsed_budgets += budgets.clamp(1.0, LONGEST_FRAME_BUDGETS);
        self.frames += 1;
        if self.frames < FRAMES_PER_CHECK {
            return None;
        }

        let rate = f64::from(self.frames) / self.elapsed_budgets;
        *self = Self::default();

        let levels: Vec<usize> = levers
            .iter()
            .zip(present)
            .map(|(lever, &level)| level_for_rate(lever, level, rate))
            .collect();
        if levels == present {
            return None;
        }
        Some(Proposal {
            levels,
            reason: format!("the frame rate was {:.0}% of the target", rate * 100.0),
        })
    }
}

/// The level for a lever when the frame rate is `rate` times the target.
fn level_for_rate(lever: &Lever, present: usize, rate: f64) -> usize {
    let level = if rate >= RATE_FOR_HIGH {
        lever.top()
    } else if rate >= RATE_FOR_MEDIUM {
        lever.top().div_ceil(2)
    } else {
        0
    };
    let allowed = lever.allowed(present);
    level.clamp(*allowed.start(), *allowed.end())
}
