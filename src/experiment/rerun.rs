//! Running one frame many times, to tell real work from a hiccup of the machine.

use std::ops::Range;

use super::Allowance;
use super::lead_in::starting_earlier;
use crate::engine::Halt;
use crate::format::{count, ms};
use crate::knobs::KnobValues;
use crate::profile::{Distribution, Frame, stands_out};
use crate::session::{Fork, Runner};

const MOST_RUNS: usize = 50;
/// A frame that takes this share of its recorded time again is real work, whatever the frames before it take.
const NEARLY_ALL_SHARE: f64 = 0.8;

/// A frame as it was recorded, and as it runs again.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rerun {
    /// What the frame took when it was recorded.
    pub recorded_ms: f64,
    /// The frame's allocations when it was recorded.
    pub recorded_allocations: Option<f64>,
    /// How often the frame was run again.
    pub runs: usize,
    /// What the frame takes when it is run again.
    pub cost: Distribution,
    /// The median time of the frames before it, when they are run again.
    pub usual_ms: f64,
    /// The frame's allocations when it is run again.
    pub allocations: Option<f64>,
}

impl Rerun {
    /// Runs the fork's ticks as one frame, each time on a new copy that is warmed up first.
    pub(crate) fn of(
        fork: &Fork,
        recorded_ms: f64,
        recorded_allocations: Option<f64>,
        allowance: &Allowance,
    ) -> Result<Self, Halt> {
        let timer = allowance.begin();
        let no_changes = KnobValues::new();
        let earlier = starting_earlier(fork, Fork::WARM_TICKS);
        let snapshot = earlier
            .start(&no_changes, timer.clock, &timer.stop)?
            .simulation
            .snapshot();

        let mut times_ns = Vec::new();
        let mut warm_up_ns = Vec::new();
        let mut allocations = None;
        while times_ns.len() < MOST_RUNS && timer.remaining_s() > 0.0 {
            let mut runner = fork.resume(&snapshot, &no_changes, timer.clock, &timer.stop)?;
            let frame = match warm_up_and_run(
                &mut runner,
                earlier.ticks.start,
                &fork.ticks,
                &mut warm_up_ns,
            ) {
                Ok(frame) => frame,
                Err(Halt::Cancelled) => break,
                Err(halt) => return Err(halt),
            };
            times_ns.push(frame.work_ns);
            allocations = frame.counter_named(runner.recorder.names(), "allocations");
        }

        Ok(Self {
            recorded_ms,
            recorded_allocations,
            usual_ms: Distribution::of(warm_up_ns).map_or(0.0, |warm_up| warm_up.p50_ms),
            runs: times_ns.len(),
            cost: Distribution::of(times_ns).ok_or(Halt::Cancelled)?,
            allocations,
        })
    }

    /// Whether most of what the frame took above the usual comes back, or nearly all its time.
    pub(crate) fn is_real_work(&self) -> bool {
        let halfway_ms = self.usual_ms.midpoint(self.recorded_ms);
        let nearly_all_ms = self.recorded_ms * NEARLY_ALL_SHARE;
        self.cost.p50_ms > halfway_ms.min(nearly_all_ms)
    }

    /// The finding, in words.
    pub(crate) fn sentence(&self) -> String {
        let finding = if self.is_real_work() {
            "Real work"
        } else if stands_out(self.cost.p50_ms, self.usual_ms) {
            "Partly real work, and partly the machine or cold caches"
        } else if self.has_same_allocations() {
            "Not the game's own work, but a hiccup of the machine or memory touched for the first time"
        } else {
            "The time does not come back"
        };
        format!(
            "{finding}: it took {} ms, and {} more runs take {} ms ({} to {}), where the frames before it take {}. {}",
            ms(self.recorded_ms),
            self.runs,
            ms(self.cost.p50_ms),
            ms(self.cost.min_ms),
            ms(self.cost.max_ms),
            ms(self.usual_ms),
            self.allocations_sentence()
        )
    }

    fn has_same_allocations(&self) -> bool {
        self.allocations == self.recorded_allocations
    }

    fn allocations_sentence(&self) -> String {
        let (Some(then), Some(now)) = (self.recorded_allocations, self.allocations) else {
            return "Allocations are not counted.".into();
        };
        if self.has_same_allocations() {
            format!("Its {} allocations are reproduced.", count(then))
        } else {
            format!(
                "Its allocations cannot be reproduced ({} then, {} now): a copy's buffers have other spare room.",
                count(then),
                count(now)
            )
        }
    }
}

/// Runs a frame for each tick from `warm_from` up to `ticks`, adding its time to `warm_up_ns`, and
/// then `ticks` as one frame.
fn warm_up_and_run(
    runner: &mut Runner,
    warm_from: u64,
    ticks: &Range<u64>,
    warm_up_ns: &mut Vec<i64>,
) -> Result<Frame, Halt> {
    for _ in warm_from..ticks.start {
        warm_up_ns.push(runner.frame(1, 0.0)?.work_ns);
    }
    runner.frame((ticks.end - ticks.start) as u32, 0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finding(recorded_ms: f64, again_ns: i64) -> String {
        let rerun = Rerun {
            recorded_ms,
            recorded_allocations: None,
            runs: 1,
            cost: Distribution::of(vec![again_ns]).unwrap(),
            usual_ms: 0.4,
            allocations: None,
        };
        rerun.sentence()
    }

    #[test]
    fn a_real_spike_that_the_machine_made_worse_is_not_dismissed() {
        assert!(finding(14.0, 13_000_000).starts_with("Real work"));
        assert!(finding(70.0, 13_000_000).starts_with("Partly real work"));
        assert!(finding(70.0, 500_000).starts_with("Not the game's own work"));
    }
}
