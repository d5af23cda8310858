//! The `compare` command: runs the same ticks under two settings or two builds.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::arguments::{Subject, allowance, parse_seconds};
use super::inputs::protect_scenario;
use super::{Exit, terminal};
use crate::capture::{Format, Output};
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
/// The least time that each build is given to make its capture after a failed gate.
const MIN_CAPTURE_S: f64 = 5.0;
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
    /// Make A another build of this program, and B this one
    #[arg(long, value_name = "BINARY", conflicts_with_all = ["a", "b", "tune", "pictures", "program"])]
    against: Option<PathBuf>,
    /// The most time to spend [default: 3, or 10 with --against or a program; more if a recording or a schedule needs it]
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    seconds: Option<f64>,
    /// Exit 1 if B is surely more than this many percent slower, and 3 if that cannot be told
    #[arg(long, value_name = "PCT", value_parser = parse_percent)]
    fail_if_slower: Option<f64>,
    /// First find the best parameters, such as the cell size, for each side
    #[arg(long, conflicts_with = "program")]
    tune: bool,
    /// Then sample both sides for as long again, and list the functions that got cheaper or dearer
    #[arg(long, conflicts_with_all = ["program", "against"])]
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
    protect_scenario(&fork.scenario, side_values, arguments.pictures.as_deref())?;
    let picture_file = match &arguments.pictures {
        Some(path) => Some(PictureFile::new(path)?),
        None => None,
    };
    let builds = match &arguments.against {
        Some(other) => Some(builds_against(other, preset, &arguments.subject, &fork)?),
        None => None,
    };

    let comparison = match &builds {
        Some(builds) => compare_builds(arguments, builds.clone())?,
        None => compare_settings(arguments, fork.clone(), a, b)?,
    };

    let changes = if arguments.functions {
        Some(sample_sides(arguments, fork.clone(), &comparison)?)
    } else {
        None
    };

    // A closed pipe must not lose the pictures, nor turn a failed gate into a pass.
    let printed = print(
        &comparison,
        changes.as_deref(),
        fork.settings(),
        arguments.subject.json,
    );
    if let Some(picture_file) = picture_file {
        picture_file.save(&fork, &comparison)?;
    }
    let exit = apply_gate(arguments, &comparison, builds.as_ref());
    if exit == Exit::Done {
        printed?;
    }
    Ok(exit)
}

fn run_linked(arguments: &Arguments) -> anyhow::Result<Exit> {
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
    let exit = apply_gate(arguments, &comparison, None);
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
    fn save(self, fork: &Fork, comparison: &Comparison) -> anyhow::Result<()> {
        let pictures = Pictures::take(
            fork,
            &comparison.a.settings,
            &comparison.b.settings,
            self.gpu,
            &Allowance::seconds(MAX_PICTURES_S),
        )?;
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

/// The program `other` as A and this one as B, with the arguments that both are run with.
fn builds_against(
    other: &Path,
    preset: &str,
    subject: &Subject,
    fork: &Fork,
) -> anyhow::Result<Builds> {
    let mut arguments: Vec<OsString> = vec![
        preset.into(),
        "--seed".into(),
        fork.scenario.seed.to_string().into(),
    ];
    if fork.settings().contains_key("optimiser") {
        arguments.extend(["--set".into(), "optimiser=off".into()]);
    }
    for assignment in &subject.overrides.set {
        arguments.extend(["--set".into(), assignment.into()]);
    }
    if subject.gpu {
        arguments.push("--gpu".into());
    }

    // A bare name means the file here if there is one, as it does for every other argument.
    let other = if other.is_file() {
        Path::new(".").join(other)
    } else {
        other.to_owned()
    };
    Ok(Builds {
        programs: [other, std::env::current_exe()?],
        arguments,
        fork: fork.clone(),
    })
}

/// Judges the comparison by `--fail-if-slower`. When two builds fail it, their captures are saved.
fn apply_gate(arguments: &Arguments, comparison: &Comparison, builds: Option<&Builds>) -> Exit {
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
        let message = match save_captures(builds, comparison, &arguments.captures) {
            Ok([a, b]) => format!("saved {} and {}", a.display(), b.display()),
            Err(error) => format!("the captures could not be saved: {error}"),
        };
        terminal::notice(&message);
    }
    Exit::Failed
}

/// Saves a capture of each build in `folder`, and returns A's path and B's.
fn save_captures(
    builds: &Builds,
    comparison: &Comparison,
    folder: &Path,
) -> anyhow::Result<[PathBuf; 2]> {
    std::fs::create_dir_all(folder)?;
    let [a, b] = unused_capture_paths(folder);
    let limit_s = comparison.seconds.max(MIN_CAPTURE_S);
    builds.save_captures(&comparison.coverage, limit_s, [&a, &b])?;
    Ok([a, b])
}

/// The first pair of numbered paths in `folder` that is free, so that no earlier capture is lost.
fn unused_capture_paths(folder: &Path) -> [PathBuf; 2] {
    let extension = Format::Framelab.extension();
    let mut number: u32 = 1;
    loop {
        let a = folder.join(format!("compare-{number}-a.{extension}"));
        let b = folder.join(format!("compare-{number}-b.{extension}"));
        if !a.exists() && !b.exists() {
            return [a, b];
        }
        number += 1;
    }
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
        Verdict::Faster => terminal::winner(start, &comparison.b.settings),
        Verdict::Slower => terminal::winner(start, &comparison.a.settings),
        Verdict::Same | Verdict::Inconclusive => Ok(()),
    }
}
