//! Compares two builds by alternating whole runs: frames within one run are not independent.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::{Read, Seek};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use serde::Deserialize;

use super::allowance::Timer;
use super::compare::Segment;
use super::cost::{Cost, ScopeCost};
use super::estimate::Evidence;
use super::extent::Extent;
use super::{Allowance, Comparison, Coverage, Difference, Estimate, Verdict};
use crate::engine::{Halt, KnobValues};
use crate::profile::counters;
use crate::session::{Fork, Runner};

const MIN_PAIRS: usize = 5;
const MAX_PAIRS: usize = 400;
/// Where nothing is scheduled, runs are as long as lets this many pairs fit, up to a limit.
const WANTED_PAIRS: f64 = 16.0;
const OPEN_TICKS: std::ops::RangeInclusive<u64> = 3..=600;
/// Where the linker happened to put the code favours one build in every run.
const CODE_LAYOUT_BIAS: f64 = 0.01;
/// The share of the time that the first run of each build may take.
const FIRST_RUN_SHARE: f64 = 0.45;
/// In a shorter run, one build can be far slower by chance.
const LEAST_TELLING_RUN_MS: f64 = 500.0;

/// Two builds of one workbench, and what to give their `run` command.
#[derive(Clone)]
pub struct Builds {
    /// A, then B.
    pub programs: [PathBuf; 2],
    /// The preset and its options.
    pub arguments: Vec<OsString>,
    /// What those stand for, which says what ticks to run.
    pub fork: Fork,
}

/// The part of `run --json` that every build prints.
#[derive(Deserialize)]
struct Figures {
    state_hash: Option<String>,
    frames: usize,
    frame: FrameFigures,
    scopes: Vec<ScopeFigures>,
    #[serde(default)]
    counters: HashMap<String, CounterFigures>,
    /// How long its process took.
    #[serde(skip)]
    wall_s: f64,
}

#[derive(Deserialize)]
struct FrameFigures {
    mean_ms: f64,
}

#[derive(Deserialize)]
struct ScopeFigures {
    name: String,
    count: f64,
    total_ms: f64,
}

#[derive(Deserialize)]
struct CounterFigures {
    mean: Option<f64>,
}

impl Figures {
    fn cost(&self) -> Cost {
        let frames = self.frames as f64;
        let cpu_ms = self.frame.mean_ms * frames;
        let gpu_ms = self
            .counters
            .get(counters::GPU_MS)
            .and_then(|gpu| gpu.mean)
            .unwrap_or(0.0)
            * frames;
        let mut cost = Cost {
            frames,
            limit_ms: cpu_ms.max(gpu_ms),
            cpu_ms,
            gpu_ms,
            ..Cost::default()
        };
        for scope in &self.scopes {
            cost.scopes.insert(
                scope.name.clone(),
                ScopeCost {
                    ms: scope.total_ms,
                    calls: scope.count,
                },
            );
        }
        cost
    }
}

/// What has been measured so far.
struct Runs {
    extent: Extent,
    /// One for each pair of runs.
    segments: Vec<Segment>,
    /// Whether each build has got through the extent.
    is_through: [bool; 2],
    /// What the first pair says alone, if one build is far slower or could not finish.
    first_estimate: Option<Estimate>,
    divergence: Option<Difference>,
}

impl Builds {
    /// Alternates runs over the fork's extent for as long as allowed.
    pub fn compare(
        &self,
        allowance: &Allowance,
        progress: &mut dyn FnMut(Comparison),
    ) -> Result<Comparison, Halt> {
        let timer = allowance.begin();
        let ticks_left = Runner::start(&self.fork.scenario, timer.clock, timer.stop.clone())?
            .simulation
            .world
            .ticks_left();
        let ticks_left = ticks_left.map(|ticks| ticks.saturating_sub(self.fork.ticks.start));
        let extent = Extent::of(&self.fork, &[&KnobValues::new()], ticks_left);
        let mut runs = Runs {
            extent,
            segments: Vec::new(),
            is_through: [false; 2],
            first_estimate: None,
            divergence: None,
        };
        progress(self.conclude(&runs, &timer, true));
        match self.measure(&mut runs, &timer, progress) {
            Ok(()) | Err(Halt::Cancelled) => {
                Ok(self.conclude(&runs, &timer, timer.was_cancelled()))
            }
            Err(halt) => Err(halt),
        }
    }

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
        timer.end_in(if runs.extent.is_open {
            usual_left_s
        } else {
            usual_left_s.max(pair_s * WANTED_PAIRS)
        });
        while runs.segments.len() < MAX_PAIRS {
            progress(self.conclude(runs, timer, true));
            // The verdict comes first, and then where the games part.
            if runs.segments.len() == MIN_PAIRS
                && let Some(difference) = &mut runs.divergence
            {
                self.narrow_down(difference, timer)?;
            }
            let pair = self.pair(runs.extent.ticks.clone(), runs.segments.len() % 2, timer)?;
            runs.add(&pair);
        }
        Ok(())
    }

    /// As many ticks from `start` as let enough pairs of runs fit the time.
    fn fitting_ticks(&self, start: u64, timer: &Timer) -> Result<Range<u64>, Halt> {
        let trial = self.pair(start..start + OPEN_TICKS.start(), 0, timer)?;
        let start_up_s: f64 = trial.iter().map(|run| run.wall_s).sum();
        let tick_s: f64 = trial
            .iter()
            .map(|run| run.cost().limit_ms / run.frames as f64 / 1e3)
            .sum();
        let ticks = ((timer.remaining_s() / WANTED_PAIRS - start_up_s) / tick_s) as u64;
        Ok(start..start + ticks.clamp(*OPEN_TICKS.start(), *OPEN_TICKS.end()))
    }

    /// Runs each build once, so that one which never finishes does not keep the other from it.
    /// Returns how long that took.
    fn first_pair(&self, runs: &mut Runs, timer: &Timer) -> Result<f64, Halt> {
        let limit_s = timer.remaining_s() * FIRST_RUN_SHARE;
        let mut finished = [None, None];
        for (side, outcome) in finished.iter_mut().enumerate() {
            match timer.within(limit_s, || {
                self.run(side, runs.extent.ticks.clone(), None, timer)
            }) {
                Ok(figures) => *outcome = Some(figures),
                Err(Halt::Cancelled) if !timer.was_cancelled() => {}
                Err(halt) => return Err(halt),
            }
            runs.is_through[side] = outcome.is_some();
        }
        match finished {
            [Some(a), Some(b)] => {
                let a_ms = a.cost().limit_ms;
                let b_ms = b.cost().limit_ms;
                if a_ms.max(b_ms) > LEAST_TELLING_RUN_MS {
                    let ratio = b_ms / a_ms;
                    let slow_side = if ratio > 1.0 { 1 } else { 0 };
                    runs.first_estimate =
                        Estimate::far_slower(slow_side, ratio.max(ratio.recip()), true);
                }
                let pair_s = a.wall_s + b.wall_s;
                runs.add(&[a, b]);
                return Ok(pair_s);
            }
            // Ticks before the range are run too, and may be where the time went.
            [Some(run), None] | [None, Some(run)] if runs.extent.ticks.start == 0 => {
                let unfinished_side = if runs.is_through[0] { 1 } else { 0 };
                runs.first_estimate =
                    Estimate::far_slower(unfinished_side, limit_s / run.wall_s, false);
            }
            _ => {}
        }
        Err(Halt::Cancelled)
    }

    fn conclude(&self, runs: &Runs, timer: &Timer, is_interim: bool) -> Comparison {
        let ticks = runs.extent.len();
        let ticks_run = if runs.segments.is_empty() { 0 } else { ticks };
        let mut result = Comparison {
            format: 1,
            seconds: timer.elapsed_s(),
            cpu_only: !self.arguments.contains(&"--gpu".into()),
            coverage: Coverage::new(&runs.extent, ticks_run),
            ..Comparison::default()
        };
        for (side, figures) in [&mut result.a, &mut result.b].into_iter().enumerate() {
            figures.settings.insert(
                "build".into(),
                self.programs[side].to_string_lossy().as_ref().into(),
            );
            figures.ticks_run = if runs.is_through[side] { ticks } else { 0 };
        }
        result.set_states(ticks_run, runs.divergence.clone());
        result.estimate_from(
            &runs.segments,
            Evidence {
                min_pairs: MIN_PAIRS,
                is_interim,
                common_bias: CODE_LAYOUT_BIAS,
            },
            [0.0; 2],
        );
        if result.estimate.verdict == Verdict::Inconclusive && runs.segments.len() < MIN_PAIRS {
            result.estimate = runs.first_estimate.unwrap_or(result.estimate);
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
            let [a, b] = self.pair(0..middle, 0, timer)?;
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
    pub fn save_captures(
        &self,
        coverage: &Coverage,
        seconds: f64,
        paths: [&Path; 2],
    ) -> Result<(), Halt> {
        for (side, path) in paths.into_iter().enumerate() {
            let timer = Allowance::seconds(seconds).begin();
            match self.run(
                side,
                coverage.from..coverage.from + coverage.ticks,
                Some(path),
                &timer,
            ) {
                Ok(_) | Err(Halt::Cancelled) => {}
                Err(halt) => return Err(halt),
            }
        }
        Ok(())
    }

    fn pair(&self, ticks: Range<u64>, lead: usize, timer: &Timer) -> Result<[Figures; 2], Halt> {
        let mut runs = [
            self.run(lead, ticks.clone(), None, timer)?,
            self.run(1 - lead, ticks, None, timer)?,
        ];
        runs.rotate_left(lead);
        Ok(runs)
    }

    fn run(
        &self,
        side: usize,
        ticks: Range<u64>,
        out: Option<&Path>,
        timer: &Timer,
    ) -> Result<Figures, Halt> {
        let program = &self.programs[side];
        let failure = |cause: String| {
            Halt::Refused(format!(
                "{} could not be run as a framelab build: {}",
                program.display(),
                cause.trim()
            ))
        };
        let mut command = Command::new(program);
        command.arg("run").args(&self.arguments).arg("--json");
        command.args([
            "--ticks",
            &ticks.end.to_string(),
            "--warmup",
            &ticks.start.to_string(),
        ]);
        if let Some(out) = out {
            command.arg("--out").arg(out);
        }
        let start_s = timer.elapsed_s();
        let Ended {
            status,
            output,
            errors,
        } = run_until_stopped(command, timer).map_err(|error| failure(error.to_string()))?;
        if timer.stop.is_raised() || timer.was_cancelled() {
            return Err(Halt::Cancelled);
        }
        if status.code() == Some(1) {
            return Err(Halt::Panicked(format!(
                "in {}: {}",
                program.display(),
                errors.trim()
            )));
        }
        if !status.success() {
            return Err(failure(format!("{status}. {errors}")));
        }
        match serde_json::from_str(&output) {
            Ok(figures) => Ok(Figures {
                wall_s: timer.elapsed_s() - start_s,
                ..figures
            }),
            Err(error) => Err(failure(format!("its output is not a run's JSON ({error})"))),
        }
    }
}

impl Runs {
    fn add(&mut self, pair: &[Figures; 2]) {
        let costs = pair.each_ref().map(Figures::cost);
        self.segments.push(Segment {
            ticks: self.extent.ticks.clone(),
            weight: 1.0,
            costs,
            ..Segment::default()
        });
        if self.divergence.is_none() && pair[0].state_hash != pair[1].state_hash {
            self.divergence = Some(Difference {
                tick: self.extent.ticks.end,
                last_agreement: Some(0),
                ..Difference::default()
            });
        }
    }
}

/// How a process ended, and what it printed.
struct Ended {
    status: ExitStatus,
    output: String,
    errors: String,
}

fn run_until_stopped(mut command: Command, timer: &Timer) -> std::io::Result<Ended> {
    // A file cannot fill up and stall the run, as a pipe can.
    let output = tempfile::tempfile()?;
    let errors = tempfile::tempfile()?;
    let mut child = command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?)
        .spawn()?;
    while child.try_wait()?.is_none() && !timer.stop.is_raised() {
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill()?;
    let read = |mut file: std::fs::File| {
        let mut text = String::new();
        file.rewind()?;
        file.read_to_string(&mut text)?;
        std::io::Result::Ok(text)
    };
    Ok(Ended {
        status: child.wait()?,
        output: read(output)?,
        errors: read(errors)?,
    })
}
