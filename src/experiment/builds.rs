//! Compares two builds by alternating whole runs: frames within one run are not independent.

use std::ffi::OsString;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::Deserialize;

use super::allowance::Timer;
use super::compare::Segment;
use super::estimate::Evidence;
use super::{Allowance, Comparison, Difference};
use crate::engine::Halt;

const MIN_PAIRS: usize = 5;
const WANTED_PAIRS: f64 = 16.0;
const MAX_TICKS: u64 = 600;

/// Two builds of one workbench, and what to give their `run` command.
#[derive(Clone, Debug)]
pub struct Builds {
    /// A, then B.
    pub programs: [PathBuf; 2],
    /// The preset and its options.
    pub arguments: Vec<OsString>,
}

/// The part of `run --json` that every build prints.
#[derive(Deserialize)]
struct Figures {
    state_hash: Option<String>,
    frames: usize,
    frame: FrameFigures,
    scopes: Vec<ScopeFigures>,
}

#[derive(Deserialize)]
struct FrameFigures {
    mean_ms: f64,
}

#[derive(Deserialize)]
struct ScopeFigures {
    name: String,
    total_ms: f64,
}

impl Builds {
    /// Alternates runs for as long as allowed. The result's `ticks_checked` is their length.
    pub fn compare(&self, allowance: &Allowance, progress: &mut dyn FnMut(Comparison)) -> Result<Comparison, Halt> {
        let (timer, mut segments) = (allowance.begin(), Vec::new());
        let mut result = Comparison::default();
        for (side, program) in [&mut result.a, &mut result.b].into_iter().zip(&self.programs) {
            side.settings.insert("build".into(), program.to_string_lossy().as_ref().into());
        }
        let mut conclude = |result: &mut Comparison, segments: &[Segment], is_interim| {
            result.estimate_from(segments, Evidence { min_pairs: MIN_PAIRS, is_interim, common_bias: 0.0 });
            result.seconds = timer.elapsed_s();
            progress(result.clone());
        };
        let mut measure = || {
            conclude(&mut result, &segments, true);
            let trial = self.pair(3, false, &timer)?;
            let (start_up_s, tick_s) =
                (timer.elapsed_s(), trial.iter().map(|run| run.frame.mean_ms / 1e3).sum::<f64>());
            let ticks = (((timer.remaining_s() / WANTED_PAIRS - start_up_s) / tick_s) as u64).clamp(3, MAX_TICKS);
            while segments.len() < 400 {
                let runs = self.pair(ticks, segments.len() % 2 == 1, &timer)?;
                let mut segment = Segment {
                    frames: runs[0].frames,
                    work_ms: runs.each_ref().map(|run| run.frame.mean_ms * run.frames as f64),
                    ..Segment::default()
                };
                for (side, run) in runs.iter().enumerate() {
                    run.scopes.iter().for_each(|scope| {
                        segment.scopes_ms.entry(scope.name.clone()).or_default()[side] = scope.total_ms
                    });
                }
                segments.push(segment);
                result.ticks_checked = ticks;
                if result.divergence.is_none() && runs[0].state_hash != runs[1].state_hash {
                    self.bisect(ticks, &mut result.divergence.insert(Difference::default()).tick, &timer)?;
                }
                conclude(&mut result, &segments, true);
            }
            Ok(())
        };
        match measure() {
            Ok(()) | Err(Halt::Cancelled) => conclude(&mut result, &segments, timer.was_cancelled()),
            Err(halt) => return Err(halt),
        }
        Ok(result)
    }

    /// Narrows `differs` down from `ticks` to the first tick after which the hashes differ.
    fn bisect(&self, ticks: u64, differs: &mut u64, timer: &Timer) -> Result<(), Halt> {
        let mut agrees = 0;
        *differs = ticks;
        while *differs - agrees > 1 {
            let middle = agrees.midpoint(*differs);
            let [a, b] = self.pair(middle, false, timer)?;
            *if a.state_hash == b.state_hash { &mut agrees } else { &mut *differs } = middle;
        }
        Ok(())
    }

    /// Runs each build once more, saving its capture.
    pub fn save_captures(&self, ticks: u64, paths: [&Path; 2]) -> Result<(), Halt> {
        let timer = Allowance::seconds(f64::MAX).begin();
        (0..2).try_for_each(|side| self.run(side, ticks, Some(paths[side]), &timer).map(drop))
    }

    fn pair(&self, ticks: u64, is_reversed: bool, timer: &Timer) -> Result<[Figures; 2], Halt> {
        let lead = usize::from(is_reversed);
        let mut runs = [self.run(lead, ticks, None, timer)?, self.run(1 - lead, ticks, None, timer)?];
        runs.rotate_left(lead);
        Ok(runs)
    }

    fn run(&self, side: usize, ticks: u64, out: Option<&Path>, timer: &Timer) -> Result<Figures, Halt> {
        let program = &self.programs[side];
        let failure = |cause: String| {
            Halt::Refused(format!("{} could not be run as a framelab build: {}", program.display(), cause.trim()))
        };
        let attempt = || {
            // A file cannot fill up and stall the run, as a pipe can.
            let mut outputs = [tempfile::tempfile()?, tempfile::tempfile()?];
            let mut command = Command::new(program);
            command
                .arg("run")
                .args(&self.arguments)
                .args(["--json", "--ticks", &ticks.to_string()])
                .args(out.iter().flat_map(|out| ["--out".as_ref(), out.as_os_str()]));
            let mut child =
                command.stdin(Stdio::null()).stdout(outputs[0].try_clone()?).stderr(outputs[1].try_clone()?).spawn()?;
            while child.try_wait()?.is_none() && !timer.stop.is_raised() {
                std::thread::sleep(Duration::from_millis(2));
            }
            child.kill()?;
            let mut texts = [String::new(), String::new()];
            outputs
                .iter_mut()
                .zip(&mut texts)
                .try_for_each(|(file, text)| file.rewind().and_then(|()| file.read_to_string(text).map(drop)))?;
            std::io::Result::Ok((child.wait()?, texts))
        };
        match attempt().map_err(|error| failure(error.to_string()))? {
            _ if timer.stop.is_raised() || timer.was_cancelled() => Err(Halt::Cancelled),
            (status, [_, errors]) if status.code() == Some(1) => {
                Err(Halt::Panicked(format!("in {}: {}", program.display(), errors.trim())))
            }
            (status, [_, errors]) if !status.success() => Err(failure(format!("{status}. {errors}"))),
            (_, [json, _]) => serde_json::from_str(&json)
                .map_err(|error| failure(format!("its output is not a run's JSON ({error})"))),
        }
    }
}
