//! The classic three-step ladder on the frame rate, kept as the baseline.

use super::{Lever, Timings};

const FRAMES_PER_LOOK: u32 = 60;
/// So that one stall does not count as a slow second.
const LONGEST_FRAME_BUDGETS: f64 = 5.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Ladder {
    frames: u32,
    /// Time passed, in budgets.
    elapsed: f64,
}

impl Ladder {
    pub fn advise(
        &mut self,
        timings: &Timings<'_>,
        levers: &[Lever],
        present: &[usize],
    ) -> Option<(Vec<usize>, String)> {
        // A frame that finishes early waits, so a frame rate never shows headroom.
        self.elapsed += (timings.cost_ms() / timings.budget_ms).clamp(1.0, LONGEST_FRAME_BUDGETS);
        self.frames += 1;
        if self.frames < FRAMES_PER_LOOK {
            return None;
        }
        let share = f64::from(self.frames) / std::mem::take(self).elapsed;
        let rung = usize::from(share >= 40.0 / 60.0) + usize::from(share >= 55.0 / 60.0);
        let level_of = |(lever, &present): (&Lever, &usize)| {
            let allowed = lever.allowed(present);
            (lever.top() * rung)
                .div_ceil(2)
                .clamp(*allowed.start(), *allowed.end())
        };
        let levels: Vec<usize> = levers.iter().zip(present).map(level_of).collect();
        (levels != present).then(|| {
            (
                levels,
                format!("the frame rate was {:.0}% of the target", share * 100.0),
            )
        })
    }
}
