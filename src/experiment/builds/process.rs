//! Runs one build's `run` command, and reads the figures that it prints.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use serde::Deserialize;

use crate::children::OwnedChild;
use crate::engine::Halt;
use crate::experiment::cost::{Cost, ScopeCost};
use crate::experiment::timer::Timer;
use crate::profile::counters;

/// How often a running build is checked on.
const POLL_PERIOD: Duration = Duration::from_millis(2);
/// The exit code of a run in which the game failed, as opposed to one that could not start.
const GAME_FAILED_CODE: i32 = 1;

/// The part of `run --json` that every build prints.
#[derive(Deserialize)]
pub(super) struct Figures {
    pub state_hash: Option<String>,
    pub frames: usize,
    frame: FrameFigures,
    scopes: Vec<ScopeFigures>,
    #[serde(default)]
    counters: HashMap<String, CounterFigures>,
    /// How long the process took.
    #[serde(skip)]
    pub wall_s: f64,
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
    /// The sum over all the run's frames.
    pub(super) fn cost(&self) -> Cost {
        let frames = self.frames as f64;
        let mean_gpu_ms = self.counters.get(counters::GPU_MS).and_then(|gpu| gpu.mean);
        let cpu_ms = self.frame.mean_ms * frames;
        let gpu_ms = mean_gpu_ms.unwrap_or(0.0) * frames;

        let mut cost = Cost {
            frames,
            limit_ms: cpu_ms.max(gpu_ms),
            cpu_ms,
            gpu_ms,
            ..Cost::default()
        };
        for scope in &self.scopes {
            let scope_cost = ScopeCost {
                ms: scope.total_ms,
                calls: scope.count,
            };
            cost.scopes.insert(scope.name.clone(), scope_cost);
        }
        cost
    }
}

/// Runs `program` to the end of `ticks`, counting those before them as warm-up. Its capture is
/// saved to `capture_path`, if there is one.
pub(super) fn run_build(
    program: &Path,
    arguments: &[OsString],
    ticks: Range<u64>,
    capture_path: Option<&Path>,
    timer: &Timer,
) -> Result<Figures, Halt> {
    let mut command = Command::new(program);
    command.arg("run").args(arguments).arg("--json");
    command.arg("--ticks").arg(ticks.end.to_string());
    command.arg("--warmup").arg(ticks.start.to_string());
    if let Some(path) = capture_path {
        command.arg("--out").arg(path);
    }

    let start_s = timer.elapsed_s();
    let Ended {
        status,
        output,
        errors,
    } = run_until_stopped(command, timer)
        .map_err(|error| not_a_build(program, &error.to_string()))?;
    if timer.stop.is_raised() || timer.was_cancelled() {
        return Err(Halt::Cancelled);
    }
    if status.code() == Some(GAME_FAILED_CODE) {
        return Err(Halt::Panicked(format!(
            "in {}: {}",
            program.display(),
            errors.trim()
        )));
    }
    if !status.success() {
        return Err(not_a_build(program, &format!("{status}. {errors}")));
    }

    let mut figures: Figures = read_figures(&output).map_err(|error| {
        not_a_build(
            program,
            &format!("its output is not a run's JSON ({error})"),
        )
    })?;
    figures.wall_s = timer.elapsed_s() - start_s;
    Ok(figures)
}

/// Reads the JSON that follows whatever the game has printed. Its first line ends in the only brace
/// that is followed by the key `format`.
fn read_figures(output: &str) -> serde_json::Result<Figures> {
    let start = output.rfind("{\n  \"format\"").unwrap_or(0);
    Figures::deserialize(&mut serde_json::Deserializer::from_str(&output[start..]))
}

pub(super) fn not_a_build(program: &Path, cause: &str) -> Halt {
    Halt::Refused(format!(
        "{} could not be run as a framelab build: {}",
        program.display(),
        cause.trim()
    ))
}

/// How a process ended, and what it printed.
struct Ended {
    status: ExitStatus,
    output: String,
    errors: String,
}

/// Runs the command to its end, or kills it when the timer says to stop.
fn run_until_stopped(mut command: Command, timer: &Timer) -> io::Result<Ended> {
    // A file cannot fill up and stall the run, as a pipe can.
    let output = tempfile::tempfile()?;
    let errors = tempfile::tempfile()?;
    command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(errors.try_clone()?);
    let mut child = OwnedChild::spawn(&mut command)?;

    while child.try_wait()?.is_none() && !timer.stop.is_raised() {
        std::thread::sleep(POLL_PERIOD);
    }
    child.kill()?;

    Ok(Ended {
        status: child.wait()?,
        output: read_from_start(output)?,
        errors: read_from_start(errors)?,
    })
}

fn read_from_start(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
