//! The `compare` command: runs the same ticks under two settings or two builds.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::arguments::{Subject, allowance, parse_seconds};
use super::inputs::protect_scenario;
use super::{Exit, against, terminal};
use crate::capture::Output;
use crate::experiment::{
    Allowance, Builds, Comparison, Pictures, ScopeComparison, Switching, Verdict, compare,
    compare_functions, compare_playing, compare_tuned,
};
use crate::knobs::{KnobError, KnobValues, Knobs};
use crate::profile::{FunctionChange, FunctionChanges};
use crate::render::Gpu;
use crate::session::{Catalog, Fork};

/// How long a comparison of two settings takes without `--seconds`.
const USUAL_SETTINGS_S: f64 = 3.0;
/// How long a comparison of two builds takes without `--seconds`.
const USUAL_BUILDS_S: f64 = 10.0;
/// The most time to spend on `--pictures`.
const MAX_PICTURES_S: f64 = 60.0;
/// The most time that two builds may take to get to their ticks and sample them.
const MAX_FUNCTIONS_S: f64 = 600.0;
/// `--fail-if-slower` takes a percentage below this.
const PERCENT_LIMIT: f64 = 1e6;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("sides").args(["a", "b", "against"]).multiple(true).required(true))]
pub(super) struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// Set a knob for side A; may be repeated
    #[arg(long, value_name = "K=V")]
    a: Vec<String>,
    /// Set a knob for side B; may be repeated
    #[arg(long, value_name = "K=V")]
    b: Vec<String>,
    /// Make A another build of this program, or a git revision to build, and B this one
    #[arg(long, value_name = "BINARY or git:REV", conflicts_with_all = ["a", "b", "tune", "program"])]
    against: Option<PathBuf>,
    /// The most time to spend [default: 3, or 10 with --against or a program; more if a recording or a schedule needs it]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    seconds: Option<f64>,
    /// Exit 1 if B is surely more than this many percent slower, and 3 if that cannot be told
    #[arg(long, value_name = "PCT", value_parser = parse_percent)]
    fail_if_slower: Option<f64>,
    /// Exit 1 if the two sides' states differ, and 3 if not every tick could be checked
    #[arg(long, conflicts_with = "program")]
    fail_if_different: bool,
    /// Save the result as Markdown, as for a pull request
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// First find the best parameters, such as the cell size, for each side
    #[arg(long, conflicts_with = "program")]
    tune: bool,
    /// Then sample both sides for as long again, and list the functions that got cheaper or dearer
    #[arg(long, conflicts_with = "program")]
    functions: bool,
    /// Save A's picture, B's and their difference
    #[arg(long, value_name = "F.png", conflicts_with = "program")]
    pictures: Option<PathBuf>,
    /// Where a failed gate saves the two builds' captures
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    captures: PathBuf,
}

fn parse_percent(text: &str) -> Result<f64, String> {
    match text.trim_end_matches('%').parse() {
        Ok(percent) if (0.0..PERCENT_LIMIT).contains(&percent) => Ok(percent),
        _ => Err("it takes a percentage from 0 up".into()),
    }
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let Some(preset) = &arguments.subject.preset else {
        return run_linked(arguments);
    };
    let fork = arguments.subject.fork(catalog, preset)?;
    let a = parse_side(&fork.scenario.kind.knobs, &arguments.a)?;
    let b = parse_side(&fork.scenario.kind.knobs, &arguments.b)?;
    let side_values = a.values().chain(b.values());
    for out in [&arguments.pictures, &arguments.summary] {
        protect_scenario(&fork.scenario, side_values.clone(), out.as_deref())?;
    }
    let summary_file = open_summary(arguments)?;
    let picture_file = match &arguments.pictures {
        Some(path) => Some(PictureFile::new(path)?),
        None => None,
    };
    let builds = match &arguments.against {
        Some(other) => Some(against::builds(other, preset, &arguments.subject, &fork)?),
        None => None,
    };
    let builds = builds.as_ref();

    let comparison = match builds {
        Some(builds) => compare_builds(arguments, builds.clone())?,
        None => compare_settings(arguments, fork.clone(), a, b)?,
    };
    let changes = match builds {
        _ if !arguments.functions => None,
        Some(builds) => told_if_failed(sample_builds(arguments, builds, &comparison)),
        None => told_if_failed(sample_sides(arguments, fork.clone(), &comparison)),
    };

    // A closed pipe must not lose the files, nor turn a failed gate into a pass.
    let printed = print(
        &comparison,
        changes.as_deref(),
        fork.settings(),
        arguments.subject.json,
    );
    let exit = apply_gates(arguments, &comparison, builds);
    if let Some(file) = summary_file {
        let markdown =
            comparison.markdown(preset, gate_outcome(arguments, exit), changes.as_deref());
        file.write(|out| out.write_all(markdown.as_bytes()))?;
    }
    if let Some(picture_file) = picture_file {
        picture_file.save(&fork, &comparison, builds)?;
    }
    if exit == Exit::Done {
        printed?;
    }
    Ok(exit)
}

fn open_summary(arguments: &Arguments) -> anyhow::Result<Option<Output>> {
    let Some(path) = &arguments.summary else {
        return Ok(None);
    };
    let (output, _) = Output::ending_in(path, &["md"])?;
    Ok(Some(output))
}

fn run_linked(arguments: &Arguments) -> anyhow::Result<Exit> {
    let summary_file = open_summary(arguments)?;
    let linked = arguments
        .subject
        .link(arguments.a.iter().chain(&arguments.b))?;
    let a = parse_side(&linked.knobs(), &arguments.a)?;
    let b = parse_side(&linked.knobs(), &arguments.b)?;
    let mut game = linked.playing();
    let comparison = terminal::experiment(
        allowance(arguments.seconds, Switching::USUAL_SECONDS),
        move |allowance, progress| compare_playing(&mut game, &a, &b, allowance, progress),
        Comparison::verdict_sentence,
    )?;
    drop(linked);

    // A closed pipe must not turn a failed gate into a pass.
    let printed = print(
        &comparison,
        None,
        &KnobValues::new(),
        arguments.subject.json,
    );
    let exit = apply_gates(arguments, &comparison, None);
    if let Some(file) = summary_file {
        let markdown = comparison.markdown("the program", gate_outcome(arguments, exit), None);
        file.write(|out| out.write_all(markdown.as_bytes()))?;
    }
    if exit == Exit::Done {
        printed?;
    }
    Ok(exit)
}

/// Reads the `KNOB=VALUE` assignments of one side.
fn parse_side(knobs: &Knobs, assignments: &[String]) -> Result<KnobValues, KnobError> {
    assignments
        .iter()
        .map(|assignment| knobs.parse(assignment))
        .collect()
}

/// The file and the adapter for `--pictures`. Both are opened first, so that a mistake shows before
/// any time is spent on comparing.
struct PictureFile {
    output: Output,
    gpu: Gpu,
}

impl PictureFile {
    fn new(path: &Path) -> anyhow::Result<Self> {
        let (output, _) = Output::ending_in(path, &["png"])?;
        let gpu = Gpu::headless()?;
        Ok(Self { output, gpu })
    }

    /// Saves A's picture, B's and their difference, and says how they differ.
    fn save(
        self,
        fork: &Fork,
        comparison: &Comparison,
        builds: Option<&Builds>,
    ) -> anyhow::Result<()> {
        let allowance = interruptible(MAX_PICTURES_S);
        let pictures = match builds {
            Some(builds) => builds.pictures(comparison, &allowance),
            None => Pictures::take(
                fork,
                &comparison.a.settings,
                &comparison.b.settings,
                self.gpu,
                &allowance,
            ),
        };
        let pictures = pictures.context("the pictures were not taken")?;
        self.output.write_png(&pictures.side_by_side())?;
        terminal::notice(&pictures.sentence());
        Ok(())
    }
}

fn compare_settings(
    arguments: &Arguments,
    mut fork: Fork,
    a: KnobValues,
    b: KnobValues,
) -> anyhow::Result<Arc<Comparison>> {
    let affects_drawing = fork
        .scenario
        .kind
        .knobs
        .any_affects_drawing(a.keys().chain(b.keys()));
    fork.gpu = arguments.subject.adapter(affects_drawing)?;

    let experiment = if arguments.tune {
        compare_tuned
    } else {
        compare
    };
    let comparison = terminal::experiment(
        allowance(arguments.seconds, USUAL_SETTINGS_S),
        move |allowance, progress| experiment(&fork, &a, &b, allowance, progress),
        Comparison::verdict_sentence,
    )?;
    Ok(comparison)
}

fn sample_sides(
    arguments: &Arguments,
    fork: Fork,
    comparison: &Comparison,
) -> anyhow::Result<Arc<FunctionChanges>> {
    let a = comparison.a.settings.clone();
    let b = comparison.b.settings.clone();
    let changes = terminal::experiment(
        allowance(arguments.seconds, USUAL_SETTINGS_S),
        move |allowance, _| compare_functions(&fork, &a, &b, allowance),
        FunctionChanges::sentence,
    )?;
    Ok(changes)
}

fn compare_builds(arguments: &Arguments, builds: Builds) -> anyhow::Result<Arc<Comparison>> {
    let comparison = terminal::experiment(
        allowance(arguments.seconds, USUAL_BUILDS_S),
        move |allowance, progress| builds.compare(allowance, progress),
        Comparison::verdict_sentence,
    )?;
    Ok(comparison)
}

fn interruptible(seconds: f64) -> Allowance {
    Allowance {
        cancel: terminal::cancel_on_interrupt(),
        ..Allowance::seconds(seconds)
    }
}

fn sample_builds(
    arguments: &Arguments,
    builds: &Builds,
    comparison: &Comparison,
) -> anyhow::Result<Arc<FunctionChanges>> {
    let seconds_each = arguments.seconds.unwrap_or(USUAL_SETTINGS_S) / 2.0;
    let changes = builds.functions(comparison, seconds_each, &interruptible(MAX_FUNCTIONS_S))?;
    Ok(Arc::new(changes))
}

/// The verdict stands without the functions, so a failure to compare them is only told.
fn told_if_failed(changes: anyhow::Result<Arc<FunctionChanges>>) -> Option<Arc<FunctionChanges>> {
    if let Err(error) = &changes {
        terminal::notice(&format!("note: the functions were not compared: {error}"));
    }
    changes.ok()
}

/// Judges the comparison by the `--fail-if` options. One that fails outweighs one that cannot tell.
fn apply_gates(arguments: &Arguments, comparison: &Comparison, builds: Option<&Builds>) -> Exit {
    let exits = [
        judge_states(arguments, comparison),
        judge_cost(arguments, comparison, builds),
    ];
    if exits.contains(&Exit::Failed) {
        Exit::Failed
    } else {
        exits[0].max(exits[1])
    }
}

fn gate_outcome(arguments: &Arguments, exit: Exit) -> Option<&'static str> {
    match exit {
        _ if arguments.fail_if_slower.is_none() && !arguments.fail_if_different => None,
        Exit::Done => Some("Passed"),
        Exit::Undecided => Some("Undecided"),
        Exit::Failed | Exit::BadInput => Some("Failed"),
    }
}

fn judge_states(arguments: &Arguments, comparison: &Comparison) -> Exit {
    match comparison.same_state {
        _ if !arguments.fail_if_different => Exit::Done,
        Some(true) => Exit::Done,
        Some(false) => {
            terminal::notice("failed: B plays differently from A");
            Exit::Failed
        }
        None => {
            terminal::notice("undecided: the states were not compared on every tick");
            Exit::Undecided
        }
    }
}

/// When two builds fail `--fail-if-slower`, their captures are saved.
fn judge_cost(arguments: &Arguments, comparison: &Comparison, builds: Option<&Builds>) -> Exit {
    let Some(percent) = arguments.fail_if_slower else {
        return Exit::Done;
    };
    let Some(is_slower) = comparison.is_slower_by(percent) else {
        terminal::notice(&format!(
            "undecided: a slowdown of more than {percent}% can be neither confirmed nor ruled out; \
             allow more --seconds"
        ));
        return Exit::Undecided;
    };
    if !is_slower {
        return Exit::Done;
    }

    terminal::notice(&format!("failed: B is more than {percent}% slower than A"));
    if let Some(builds) = builds {
        let message = match against::save_captures(builds, comparison, &arguments.captures) {
            Ok([a, b]) => format!("saved {} and {}", a.display(), b.display()),
            Err(error) => format!("the captures could not be saved: {error}"),
        };
        terminal::notice(&message);
    }
    Exit::Failed
}

/// What `--json` prints.
#[derive(serde::Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    comparison: &'a Comparison,
    #[serde(skip_serializing_if = "Option::is_none")]
    functions: Option<&'a [FunctionChange]>,
}

/// Prints the comparison, and how to get from the settings `start` to the winning side's.
fn print(
    comparison: &Comparison,
    changes: Option<&FunctionChanges>,
    start: &KnobValues,
    as_json: bool,
) -> io::Result<()> {
    if as_json {
        return terminal::json(&Printed {
            comparison,
            functions: changes.map(|changes| changes.changes.as_slice()),
        });
    }
    terminal::say(comparison.verdict_sentence())?;
    terminal::say(comparison.state_sentence())?;
    terminal::say_all(comparison.coverage_sentences())?;
    terminal::say_all(comparison.warning_sentences())?;

    let side_rows = comparison.side_rows().into_iter().map(Vec::from);
    terminal::table(["", "A", "B"], 1, side_rows)?;
    let scope_rows = comparison.scopes.iter().map(ScopeComparison::cells);
    terminal::cut_table(ScopeComparison::TITLES, 2, scope_rows)?;
    if let Some(changes) = changes {
        terminal::say("")?;
        terminal::say(changes.sentence())?;
        terminal::long_table(changes.table())?;
    }

    match comparison.estimate.verdict {
        // A build is no setting to adopt.
        _ if comparison.layout_allowance.is_some() => Ok(()),
        Verdict::Faster => terminal::winner(start, &comparison.b.settings),
        Verdict::Slower => terminal::winner(start, &comparison.a.settings),
        Verdict::Same | Verdict::Inconclusive => Ok(()),
    }
}
