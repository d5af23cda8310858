//! The `run` command: runs a preset without a window, and prints its figures.

use anyhow::Context;

use super::arguments::{MAX_TICKS, Overrides};
use super::linked::Program;
use super::rule::Rule;
use super::saving::Saving;
use super::{Exit, terminal};
use crate::capture::Report;
use crate::render::{Compositor, Gpu};
use crate::session::{Catalog, Headless};

/// How long a preset runs without `--ticks`.
const USUAL_TICKS: u64 = 600;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A preset's name, a TOML file or a recording
    #[arg(required_unless_present = "program")]
    preset: Option<String>,
    #[command(flatten)]
    overrides: Overrides,
    /// How many ticks to run, a frame each, or how many frames of a program [default: 600, or all of a recording]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_TICKS))]
    ticks: Option<u64>,
    /// Leave the first N frames, in which buffers grow, out of the figures and the rules
    #[arg(long, value_name = "N", default_value_t = 0)]
    warmup: u64,
    #[command(flatten)]
    saving: Saving,
    /// Also render every frame offscreen
    #[arg(long, conflicts_with = "program")]
    gpu: bool,
    /// Exit 1 if a rule holds, such as 'frame.p99_ms>8'; may be repeated
    #[arg(long, value_name = "RULE")]
    fail_if: Vec<Rule>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    program: Program,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let Some(preset) = &arguments.preset else {
        return run_linked(arguments);
    };
    let scenario = arguments.overrides.load(catalog, preset)?;
    let ticks = ticks_to_run(arguments, scenario.recorded_ticks)?;
    let mut compositor = if arguments.gpu {
        Some(Compositor::new(Gpu::headless()?))
    } else {
        None
    };
    if let Some(compositor) = &compositor {
        terminal::note_software_driver(compositor.gpu());
    }

    let headless = Headless {
        compositor: compositor.as_mut(),
        warmup_ticks: arguments.warmup,
        ..Headless::of(ticks)
    };
    let finished = arguments.saving.run(headless, &scenario)?;
    let frames = finished.capture.profile.frames.len();
    let halt = finished.halt.clone();
    if finished.has_fault
        && let Some(run) = &finished.capture.run
    {
        // The log of the run also has what the optimiser did.
        let mut as_played = scenario.clone();
        as_played.log.clone_from(&run.log);
        super::find::warn_of_fault(&as_played, frames as u64);
    }
    let report = finished.measured().report();

    if let Some(dropped) = report.counters.get("not_drawn") {
        terminal::notice(&format!(
            "note: up to {} items a frame did not fit the renderer's buffers and were not drawn",
            dropped.max
        ));
    }
    if let Some(halt) = halt {
        if frames > 0 {
            // A closed pipe must not turn a stopped run into a finished one.
            let _ = terminal::report(&report, arguments.json);
        }
        return Err(halt).context(format!("the run stopped at tick {frames}"));
    }

    print_and_judge(&report, arguments)
}

fn run_linked(arguments: &Arguments) -> anyhow::Result<Exit> {
    arguments.overrides.refuse_seed()?;
    let frames = ticks_to_run(arguments, 0)?;
    let set = &arguments.overrides.set;
    let (capture, failure) = arguments
        .saving
        .run_linked(&arguments.program, set, frames)?;

    let frames_run = capture.profile.range().end;
    let report = capture.slice(arguments.warmup..frames).report();
    if let Some(failure) = failure {
        // A closed pipe must not turn a stopped run into a finished one.
        let _ = terminal::report(&report, arguments.json);
        terminal::notice(&format!(
            "error: the run stopped at frame {frames_run}: {failure}"
        ));
        return Ok(Exit::Failed);
    }
    anyhow::ensure!(
        arguments.warmup < frames_run,
        "the program ended after {frames_run} frames, all of which --warmup leaves out"
    );
    if frames_run < frames {
        terminal::notice(&format!(
            "note: the program ended after {frames_run} frames"
        ));
    }
    print_and_judge(&report, arguments)
}

fn print_and_judge(report: &Report, arguments: &Arguments) -> anyhow::Result<Exit> {
    if let Some(hint) = report.hotspots.as_ref().and_then(|hotspots| hotspots.hint) {
        terminal::notice(&format!("note: {hint}"));
    }
    // A closed pipe must not turn a failed gate into a pass.
    let printed = terminal::report(report, arguments.json);
    let exit = apply_rules(&arguments.fail_if, report)?;
    if exit == Exit::Done {
        printed?;
    }
    Ok(exit)
}

/// How many ticks to run, checked against the limit and the warm-up.
fn ticks_to_run(arguments: &Arguments, recorded_ticks: u64) -> anyhow::Result<u64> {
    let ticks = match arguments.ticks {
        Some(ticks) => ticks,
        None if recorded_ticks > 0 => recorded_ticks,
        None => USUAL_TICKS,
    };
    anyhow::ensure!(
        ticks <= MAX_TICKS,
        "the recording has {ticks} ticks, and a run at most {MAX_TICKS}; give --ticks"
    );
    anyhow::ensure!(
        arguments.warmup < ticks,
        "--warmup {} leaves none of the {ticks} ticks to measure",
        arguments.warmup
    );
    Ok(ticks)
}

/// Judges the report by the rules of `--fail-if`, and names each one that it breaks.
fn apply_rules(rules: &[Rule], report: &Report) -> anyhow::Result<Exit> {
    let mut breaches = Vec::new();
    for rule in rules {
        if let Some(breach) = rule.breach(report)? {
            breaches.push(breach);
        }
    }
    if breaches.is_empty() {
        return Ok(Exit::Done);
    }

    for breach in &breaches {
        terminal::notice(breach);
    }
    Ok(Exit::Failed)
}
