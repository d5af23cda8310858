//! Compares with a build that takes no requests, as one on the first release of framelab does not, by
//! alternating whole runs: frames within one run are not independent.

use std::ffi::OsString;
use std::ops::Range;
use std::path::Path;

use super::process::{Figures, run_build};
use super::{Builds, LAYOUT_BIAS, Played};
use crate::engine::Halt;
use crate::experiment::compare::Segment;
use crate::experiment::estimate::{Evidence, Stage};
use crate::experiment::extent::Extent;
use crate::experiment::side::Side;
use crate::experiment::timer::Timer;
use crate::experiment::{Allowance, Comparison, Coverage, Difference, Estimate, Verdict};
use crate::session::Runner;

/// An interval needs this many pairs of runs.
const MIN_PAIRS: usize = 5;
const MAX_PAIRS: usize = 400;
/// Time is planned for this many pairs.
const WANTED_PAIRS: f64 = 16.0;
/// Where nothing is scheduled, runs are as long as lets the wanted pairs fit, within these limits.
const LEAST_OPEN_TICKS: u64 = 3;
const MOST_OPEN_TICKS: u64 = 600;

/// The share of the time that the first run of each build may take.
const FIRST_RUN_SHARE: f64 = 0.45;
/// In a shorter run, one build can be far slower by chance.
const LEAST_TELLING_RUN_MS: f64 = 500.0;

/// What has been measured so far.
struct Runs {
    extent: Extent,
    /// One segment for each pair of runs.
    segments: Vec<Segment>,
    /// Whether each build has got through the extent.
    is_through: [bool; 2],
    /// What the first pair says alone, if one build is far slower or could not finish.
    first_estimate: Option<Estimate>,
    divergence: Option<Difference>,
}

impl Runs {
    fn add(&mut self, [a, b]: &[Figures; 2]) {
        self.segments.push(Segment {
            ticks: self.extent.ticks.clone(),
            weight: 1.0,
            costs: [a.cost(), b.cost()],
            ..Segment::default()
        });
        if self.divergence.is_none() && a.state_hash != b.state_hash {
            self.divergence = Some(Difference {
                last_agreement: Some(0),
                ..Difference::at_tick(self.extent.ticks.end)
            });
        }
    }
}

impl Builds {
    /// Alternates runs over the fork's extent for as long as allowed.
    pub(super) fn compare_whole_runs(
        &self,
        timer: &Timer,
        progress: &mut dyn FnMut(Comparison),
    ) -> Result<Comparison, Halt> {
        let runner = Runner::start(&self.fork.scenario, timer.clock, timer.stop.clone())?;
        let mut runs = Runs {
            extent: self.extent(runner.simulation.world.ticks_left()),
            segments: Vec::new(),
            is_through: [false; 2],
            first_estimate: None,
            divergence: None,
        };
        drop(runner);

        match self.measure(&mut runs, timer, progress) {
            Ok(()) | Err(Halt::Cancelled) => Ok(self.conclude(&runs, timer, Stage::at_end(timer))),
            Err(halt) => Err(halt),
        }
    }

    /// The preset and its options, for the command `run`.
    fn run_arguments(&self) -> Result<Vec<OsString>, Halt> {
        let Played::Named {
            name,
            seed,
            assignments,
        } = &self.played
        else {
            return Err(Halt::Refused(format!(
                "{} does not start",
                self.sides[Side::A].name
            )));
        };
        let mut arguments: Vec<OsString> =
            vec![name.into(), "--seed".into(), seed.to_string().into()];
        if self.fork.settings().contains_key("optimiser") {
            arguments.extend(["--set".into(), "optimiser=off".into()]);
        }
        for assignment in assignments {
            arguments.extend(["--set".into(), assignment.into()]);
        }
        if self.renders {
            arguments.push("--gpu".into());
        }
        Ok(arguments)
    }

    /// Adds pairs to `runs` until there are enough, or the time is up, which gives [`Halt::Cancelled`].
    fn measure(
        &self,
        runs: &mut Runs,
        timer: &Timer,
        progress: &mut dyn FnMut(Comparison),
    ) -> Result<(), Halt> {
        if runs.extent.is_open {
            runs.extent.ticks = self.fitting_ticks(runs.extent.ticks.start, timer)?;
        } else {
            timer.extend();
        }

        let pair_s = self.first_pair(runs, timer)?;
        let usual_left_s = timer.allowance.seconds - timer.elapsed_s();
        if runs.extent.is_open {
            timer.end_in(usual_left_s);
        } else {
            timer.end_in(usual_left_s.max(pair_s * WANTED_PAIRS));
        }

        while runs.segments.len() < MAX_PAIRS {
            progress(self.conclude(runs, timer, Stage::Interim));
            // The verdict comes first, and then where the games part.
            if runs.segments.len() == MIN_PAIRS
                && let Some(difference) = &mut runs.divergence
            {
                self.narrow_down(difference, timer)?;
            }
            let lead = if runs.segments.len().is_multiple_of(2) {
                Side::A
            } else {
                Side::B
            };
            let pair = self.run_pair(runs.extent.ticks.clone(), lead, timer)?;
            runs.add(&pair);
        }
        Ok(())
    }

    /// As many ticks from `start` as let enough pairs of runs fit the time.
    fn fitting_ticks(&self, start: u64, timer: &Timer) -> Result<Range<u64>, Halt> {
        let trial = self.run_pair(start..start + LEAST_OPEN_TICKS, Side::A, timer)?;
        let start_up_s: f64 = trial.iter().map(|run| run.wall_s).sum();
        let tick_s: f64 = trial
            .iter()
            .map(|run| run.cost().limit_ms / run.frames as f64 / 1e3)
            .sum();

        let pair_s = timer.remaining_s() / WANTED_PAIRS;
        let ticks = ((pair_s - start_up_s) / tick_s) as u64;
        Ok(start..start + ticks.clamp(LEAST_OPEN_TICKS, MOST_OPEN_TICKS))
    }

    /// Runs each build once, so that one which never finishes does not keep the other from it.
    /// Returns how long that took, or [`Halt::Cancelled`] if either did not finish.
    fn first_pair(&self, runs: &mut Runs, timer: &Timer) -> Result<f64, Halt> {
        let limit_s = timer.remaining_s() * FIRST_RUN_SHARE;
        let mut finished = [None, None];
        for side in Side::BOTH {
            let outcome =
                timer.within(limit_s, || self.run(side, runs.extent.ticks.clone(), timer));
            match outcome {
                Ok(figures) => finished[side] = Some(figures),
                Err(Halt::Cancelled) if !timer.was_cancelled() => {}
                Err(halt) => return Err(halt),
            }
            runs.is_through[side] = finished[side].is_some();
        }

        match finished {
            [Some(a), Some(b)] => {
                let pair_s = a.wall_s + b.wall_s;
                runs.first_estimate = estimate_from_one_pair(&a, &b);
                runs.add(&[a, b]);
                Ok(pair_s)
            }
            // Ticks before the range are run too, and may be where the time went.
            [Some(run), None] | [None, Some(run)] if runs.extent.ticks.start == 0 => {
                let slow_side = if runs.is_through[Side::A] {
                    Side::B
                } else {
                    Side::A
                };
                runs.first_estimate =
                    Estimate::far_slower_unfinished(slow_side, limit_s / run.wall_s);
                Err(Halt::Cancelled)
            }
            _ => Err(Halt::Cancelled),
        }
    }

    /// The result that the runs so far support.
    fn conclude(&self, runs: &Runs, timer: &Timer, stage: Stage) -> Comparison {
        let ticks = runs.extent.len();
        let ticks_run = if runs.segments.is_empty() { 0 } else { ticks };
        let mut result = Comparison {
            coverage: Coverage::new(&runs.extent, ticks_run),
            ..self.blank_result(timer)
        };
        for side in Side::BOTH {
            result.figures_mut(side).ticks_run = if runs.is_through[side] { ticks } else { 0 };
        }
        result.fields_note = Some(
            "A is on an older framelab, so whole runs were timed and only their last states compared.".into(),
        );
        result.set_states(ticks_run, runs.divergence.clone());

        let evidence = Evidence {
            min_pairs: MIN_PAIRS,
            stage,
            common_bias: LAYOUT_BIAS,
            are_repeated: true,
        };
        // A run gives no single frames to hold against a budget.
        let unused_budgets_ms = [0.0; 2];
        result.estimate_from(&runs.segments, evidence, unused_budgets_ms);
        if result.estimate.verdict == Verdict::Inconclusive
            && runs.segments.len() < MIN_PAIRS
            && let Some(first_estimate) = runs.first_estimate
        {
            result.estimate = first_estimate;
        }
        result
    }

    /// Bisects to the first tick after which the hashes differ.
    fn narrow_down(&self, difference: &mut Difference, timer: &Timer) -> Result<(), Halt> {
        while let Some(agreed) = difference.last_agreement {
            if difference.tick - agreed == 1 {
                difference.last_agreement = None;
                break;
            }
            let middle = agreed.midpoint(difference.tick);
            let [a, b] = self.run_pair(0..middle, Side::A, timer)?;
            if a.state_hash == b.state_hash {
                difference.last_agreement = Some(middle);
            } else {
                difference.tick = middle;
            }
        }
        Ok(())
    }

    /// Runs each build once more over what was covered, saving its capture. One that takes longer
    /// than `seconds` is stopped, and its capture holds what it had by then.
    pub(crate) fn save_captures(
        &self,
        coverage: &Coverage,
        seconds: f64,
        paths: [&Path; 2],
    ) -> Result<(), Halt> {
        for (build, path) in self.sides.iter().zip(paths) {
            let timer = Allowance::seconds(seconds).begin();
            let ticks = coverage.from..coverage.from + coverage.ticks;
            match run_build(
                &build.program,
                &self.run_arguments()?,
                ticks,
                Some(path),
                &timer,
            ) {
                Ok(_) | Err(Halt::Cancelled) => {}
                Err(halt) => return Err(halt),
            }
        }
        Ok(())
    }

    /// Runs `lead` and then the other build, and returns A's figures and B's.
    fn run_pair(&self, ticks: Range<u64>, lead: Side, timer: &Timer) -> Result<[Figures; 2], Halt> {
        Side::make_both(lead, |side| self.run(side, ticks.clone(), timer))
    }

    fn run(&self, side: Side, ticks: Range<u64>, timer: &Timer) -> Result<Figures, Halt> {
        run_build(
            &self.sides[side].program,
            &self.run_arguments()?,
            ticks,
            None,
            timer,
        )
    }
}

/// What one run of each build shows, if they are long enough to tell and one is far slower.
fn estimate_from_one_pair(a: &Figures, b: &Figures) -> Option<Estimate> {
    let a_ms = a.cost().limit_ms;
    let b_ms = b.cost().limit_ms;
    if a_ms.max(b_ms) <= LEAST_TELLING_RUN_MS {
        return None;
    }
    let ratio = b_ms / a_ms;
    let slow_side = if ratio > 1.0 { Side::B } else { Side::A };
    Estimate::far_slower(slow_side, ratio.max(ratio.recip()))
}
