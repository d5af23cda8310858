//! The `tune` command: finds the cheapest settings that play the same.

use std::io;
use std::path::PathBuf;

use super::arguments::{Subject, allowance, parse_seconds};
use super::inputs::{protect_game_files, protect_scenario};
use super::{Exit, terminal};
use crate::capture::Output;
use crate::experiment::{Tuning, TuningStep, tune, tune_playing};
use crate::format::ms;
use crate::knobs::KnobValues;
use crate::session::Catalog;

/// How long tuning takes without `--seconds`.
const DEFAULT_SECONDS: f64 = 20.0;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// The most time to spend [default: 20; more if a recording or a schedule needs it]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    seconds: Option<f64>,
    /// Save the best settings as a preset
    #[arg(long, value_name = "F.toml", conflicts_with = "program")]
    out: Option<PathBuf>,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let Some(preset) = &arguments.subject.preset else {
        return run_linked(arguments);
    };
    let mut fork = arguments.subject.fork(catalog, preset)?;
    if fork.scenario.recorded_ticks > 0 {
        protect_scenario(&fork.scenario, [], arguments.out.as_deref())?;
    } else {
        // A preset may be tuned in place.
        protect_game_files(&fork.scenario, [], arguments.out.as_deref())?;
    }
    // Some of the techniques that are tried always affect drawing.
    let affects_drawing = true;
    fork.gpu = arguments.subject.adapter(affects_drawing)?;
    let output = match &arguments.out {
        Some(path) => Some(Output::ending_in(path, &["toml"])?),
        None => None,
    };

    let scenario = fork.scenario.clone();
    let tuning = terminal::experiment(
        allowance(arguments.seconds, DEFAULT_SECONDS),
        move |allowance, progress| tune(&fork, allowance, progress),
        |tuning: &Tuning| tuning.activity.clone(),
    )?;

    if let Some((output, _)) = output {
        tuning.applied_to(&scenario).save_preset(catalog, &output)?;
    }
    print(&tuning, &scenario.settings, arguments.subject.json)?;
    Ok(Exit::Done)
}

fn run_linked(arguments: &Arguments) -> anyhow::Result<Exit> {
    let linked = arguments.subject.link([])?;
    let mut game = linked.playing();
    let tuning = terminal::experiment(
        allowance(arguments.seconds, DEFAULT_SECONDS),
        move |allowance, progress| tune_playing(&mut game, allowance, progress),
        |tuning: &Tuning| tuning.activity.clone(),
    )?;
    drop(linked);
    print(&tuning, &KnobValues::new(), arguments.subject.json)?;
    Ok(Exit::Done)
}

/// Prints what each technique is worth, and how to get from the settings `start` to the best.
fn print(tuning: &Tuning, start: &KnobValues, as_json: bool) -> io::Result<()> {
    if as_json {
        return terminal::json(tuning);
    }
    terminal::say(tuning.sentence())?;
    terminal::say_all(tuning.coverage_sentences())?;

    let mut rows = Vec::new();
    if let Some(start_ms) = tuning.start_ms {
        rows.push(vec![
            "(start)".into(),
            String::new(),
            String::new(),
            ms(start_ms),
        ]);
    }
    rows.extend(tuning.techniques.iter().map(TuningStep::cells));
    terminal::table(TuningStep::TITLES, 2, rows)?;

    terminal::winner(start, &tuning.best)
}
