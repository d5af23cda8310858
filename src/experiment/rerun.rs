//! Running one frame many times, to tell real work from a hiccup of the machine.

use super::Allowance;
use crate::engine::{Halt, KnobValues};
use crate::format::{count, ms};
use crate::profile::Distribution;
use crate::session::Fork;

const MOST_RUNS: usize = 50;

/// A frame as it was recorded, and as it runs again.
#[derive(Clone, Debug, PartialEq)]
pub struct Rerun {
    /// What it took then.
    pub recorded_ms: f64,
    /// Its allocations then.
    pub recorded_allocations: Option<f64>,
    /// How often it was run again.
    pub runs: usize,
    /// What it takes now.
    pub cost: Distribution,
    /// What the frames before it take now.
    pub usual_ms: f64,
    /// Its allocations now.
    pub allocations: Option<f64>,
}

impl Rerun {
    /// Runs the fork's ticks as one frame, each time on a new copy that is warmed up first.
    pub fn of(
        fork: &Fork,
        recorded_ms: f64,
        recorded_allocations: Option<f64>,
        allowance: &Allowance,
    ) -> Result<Self, Halt> {
        let (timer, nothing) = (allowance.begin(), KnobValues::new());
        let first = fork
            .ticks
            .start
            .saturating_sub(Fork::WARM_TICKS)
            .max(fork.snapshot.as_ref().map_or(0, |snapshot| snapshot.tick()));
        let snapshot = Fork {
            ticks: first..u64::MAX,
            ..fork.clone()
        }
        .start(&nothing, timer.clock, &timer.stop)?
        .simulation
        .snapshot();
        let (mut times_ns, mut before_ns, mut allocations) = (Vec::new(), Vec::new(), None);
        while times_ns.len() < MOST_RUNS && timer.remaining_s() > 0.0 {
            let mut runner = fork.resume(&snapshot, &nothing, timer.clock, &timer.stop)?;
            let warmed = (first..fork.ticks.start).try_for_each(|_| {
                runner
                    .frame(1, 0.0)
                    .map(|frame| before_ns.push(frame.work_ns))
            });
            let frame = match warmed
                .and_then(|()| runner.frame((fork.ticks.end - fork.ticks.start) as u32, 0.0))
            {
                Err(Halt::Cancelled) => break,
                frame => frame?,
            };
            times_ns.push(frame.work_ns);
            allocations = runner
                .recorder
                .names()
                .find("allocations")
                .and_then(|name| frame.counter(name));
        }
        Ok(Self {
            recorded_ms,
            recorded_allocations,
            usual_ms: Distribution::of(before_ns).map_or(0.0, |before| before.p50_ms),
            runs: times_ns.len(),
            cost: Distribution::of(times_ns).ok_or(Halt::Cancelled)?,
            allocations,
        })
    }

    /// Whether most of what the frame took above the usual comes back, or nearly all its time.
    pub fn is_real_work(&self) -> bool {
        self.cost.p50_ms
            > self
                .usual_ms
                .midpoint(self.recorded_ms)
                .min(self.recorded_ms * 0.8)
    }

    /// The finding, in words.
    pub fn sentence(&self) -> String {
        let is_faithful = self.allocations == self.recorded_allocations;
        let finding = match self.is_real_work() {
            true => "Real work",
            false if is_faithful => {
                "Not the game's own work, but a hiccup of the machine or memory touched for the first time"
            }
            false => "The time does not come back",
        };
        let allocations = match self.recorded_allocations.zip(self.allocations) {
            Some((then, _)) if is_faithful => {
                format!("Its {} allocations are reproduced.", count(then))
            }
            Some((then, now)) => format!(
                "Its allocations cannot be reproduced ({} then, {} now): a copy's buffers have other spare room.",
                count(then),
                count(now)
            ),
            None => "Allocations are not counted.".into(),
        };
        let [then, median, least, most] = [
            self.recorded_ms,
            self.cost.p50_ms,
            self.cost.min_ms,
            self.cost.max_ms,
        ]
        .map(ms);
        format!(
            "{finding}: it took {then} ms, and {} more runs take {median} ms ({least} to {most}). {allocations}",
            self.runs
        )
    }
}
