//! The `sweep` command: measures the cost of a frame as one knob grows.

use std::io;
use std::path::PathBuf;

use anyhow::Context;

use super::arguments::{Subject, allowance, parse_seconds};
use super::inputs::protect_scenario;
use super::{Exit, terminal};
use crate::capture::Output;
use crate::experiment::{SweepPlan, SweepResult};
use crate::knobs::KnobValues;
use crate::session::Catalog;

/// How long a sweep takes without `--seconds`.
const DEFAULT_SECONDS: f64 = 10.0;
/// The kinds of file that `--out` can write.
const EXTENSIONS: [&str; 2] = ["csv", "svg"];

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The knob that grows, and its values
    #[arg(long, value_name = "K=V1,V2,…")]
    over: String,
    /// A curve for each value of this knob; K=V1,V2,… picks some
    #[arg(long, value_name = "K")]
    by: Option<String>,
    /// The most time to spend, over all the points [default: 10; more if a recording or a schedule needs it]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    seconds: Option<f64>,
    /// Save the points or the plot
    #[arg(long, value_name = "F.csv or F.svg")]
    out: Option<PathBuf>,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let Some(preset) = &arguments.subject.preset else {
        return run_linked(arguments);
    };
    let mut fork = arguments.subject.fork(catalog, preset)?;
    let knobs = &fork.scenario.kind.knobs;
    let plan = SweepPlan::parse(knobs, &arguments.over, arguments.by.as_deref())?;
    protect_scenario(&fork.scenario, plan.values(), arguments.out.as_deref())?;
    let affects_drawing = knobs.any_affects_drawing(plan.knobs());
    fork.gpu = arguments.subject.adapter(affects_drawing)?;
    let output = open_output(arguments)?;

    let initial_settings = fork.settings().clone();
    let sweep = terminal::experiment(
        allowance(arguments.seconds, DEFAULT_SECONDS),
        move |allowance, progress| plan.run(&fork, allowance, progress),
        describe_progress,
    )?;

    finish(&sweep, &initial_settings, output, arguments)
}

fn run_linked(arguments: &Arguments) -> anyhow::Result<Exit> {
    let output = open_output(arguments)?;
    let linked = arguments
        .subject
        .link([&arguments.over].into_iter().chain(&arguments.by))?;
    let plan = SweepPlan::parse(&linked.knobs(), &arguments.over, arguments.by.as_deref())?;
    let mut game = linked.playing();
    let sweep = terminal::experiment(
        allowance(arguments.seconds, DEFAULT_SECONDS),
        move |allowance, progress| plan.run_playing(&mut game, allowance, progress),
        describe_progress,
    )?;
    drop(linked);
    finish(&sweep, &KnobValues::new(), output, arguments)
}

/// The file of `--out`, and the position of its extension among [`EXTENSIONS`].
fn open_output(arguments: &Arguments) -> anyhow::Result<Option<(Output, usize)>> {
    match &arguments.out {
        Some(path) => Ok(Some(Output::ending_in(path, &EXTENSIONS)?)),
        None => Ok(None),
    }
}

fn finish(
    sweep: &SweepResult,
    initial_settings: &KnobValues,
    output: Option<(Output, usize)>,
    arguments: &Arguments,
) -> anyhow::Result<Exit> {
    // A closed pipe must not lose the file.
    let printed = print(sweep, initial_settings, arguments.subject.json);
    if let Some((output, extension_index)) = output {
        save(sweep, &output, EXTENSIONS[extension_index])?;
    }
    printed?;
    Ok(Exit::Done)
}

fn describe_progress(sweep: &SweepResult) -> String {
    let measured = sweep.points.iter().filter(|point| point.frame_ms.is_some());
    format!("{} of {} points", measured.count(), sweep.points.len())
}

/// Prints the sweep, and how to get from the settings `start` to the cheapest curve's.
fn print(sweep: &SweepResult, start: &KnobValues, as_json: bool) -> io::Result<()> {
    if as_json {
        return terminal::json(sweep);
    }
    let mut rows = sweep.table();
    let header = rows.remove(0);
    terminal::table(header, 1, rows)?;

    terminal::say_all(sweep.crossover_sentences())?;
    terminal::say_all(sweep.coverage_sentences())?;
    if let Some(cheapest) = sweep.cheapest() {
        terminal::winner(start, &cheapest)?;
    }
    Ok(())
}

/// Writes the points as CSV or the plot as SVG, as `extension` says.
fn save(sweep: &SweepResult, output: &Output, extension: &str) -> anyhow::Result<()> {
    let text = if extension == "csv" {
        sweep.to_csv()
    } else {
        sweep
            .to_svg()
            .context("there is nothing to plot: that takes a measured point of a numeric knob")?
    };
    output.write(|out| out.write_all(text.as_bytes()))?;
    Ok(())
}
