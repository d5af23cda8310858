use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::arguments::{Subject, allowance, keep_inputs, seconds};
use super::{Exit, terminal};
use crate::capture::{Format, Output};
use crate::engine::KnobValues;
use crate::experiment::{
    Allowance, Builds, Comparison, Pictures, ScopeComparison, Verdict, compare, compare_tuned,
};
use crate::render::Gpu;
use crate::session::{Catalog, Fork};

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
    #[arg(long, value_name = "BINARY", conflicts_with_all = ["a", "b", "tune", "pictures"])]
    against: Option<PathBuf>,
    /// The most time to spend [default: 3, or 10 with --against; more if a recording or a schedule needs it]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f64>,
    /// Exit 1 if B is surely more than this many percent slower, and 3 if that cannot be told
    #[arg(long, value_name = "PCT", value_parser = percent)]
    fail_if_slower: Option<f64>,
    /// First find the best parameters, such as the cell size, for each side
    #[arg(long)]
    tune: bool,
    /// Save A's picture, B's and their difference
    #[arg(long, value_name = "F.png")]
    pictures: Option<PathBuf>,
    /// Where a failed gate saves the two builds' captures
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    captures: PathBuf,
}

fn percent(text: &str) -> Result<f64, String> {
    text.trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..1e6).contains(percent))
        .ok_or("it takes a percentage from 0 up".into())
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let fork = arguments.subject.fork(catalog)?;
    let side = |assignments: &[String]| {
        assignments
            .iter()
            .map(|assignment| fork.scenario.kind.knobs.parse(assignment))
            .collect::<Result<KnobValues, _>>()
    };
    let a = side(&arguments.a)?;
    let b = side(&arguments.b)?;
    keep_inputs(
        &fork.scenario,
        a.values().chain(b.values()),
        arguments.pictures.as_deref(),
    )?;
    let pictures = arguments
        .pictures
        .as_deref()
        .map(|path| anyhow::Ok((Output::ending_in(path, &["png"])?.0, Gpu::headless()?)))
        .transpose()?;
    let builds = arguments
        .against
        .as_deref()
        .map(|other| builds(other, &arguments.subject, &fork))
        .transpose()?;
    let comparison = match builds.clone() {
        Some(builds) => terminal::experiment(
            allowance(arguments.seconds, 10.0),
            move |allowance, progress| builds.compare(allowance, progress),
            Comparison::verdict_sentence,
        )?,
        None => compare_settings(arguments, fork.clone(), a, b)?,
    };
    let printed = print(&comparison, fork.settings(), arguments.subject.json);
    if let Some((output, gpu)) = pictures {
        let pictures = Pictures::take(
            &fork,
            &comparison.a.settings,
            &comparison.b.settings,
            gpu,
            &Allowance::seconds(60.0),
        )?;
        output.write_png(&pictures.side_by_side())?;
        terminal::notice(&pictures.sentence());
    }
    let Some(percent) = arguments.fail_if_slower else {
        return Ok(printed.map(|()| Exit::Done)?);
    };
    match comparison.is_slower_by(percent) {
        Some(false) => Ok(printed.map(|()| Exit::Done)?),
        None => {
            terminal::notice(&format!(
                "undecided: a slowdown of more than {percent}% can be neither confirmed nor ruled out; allow more --seconds"
            ));
            Ok(Exit::Undecided)
        }
        Some(true) => {
            terminal::notice(&format!("failed: B is more than {percent}% slower than A"));
            if let Some(builds) = builds {
                let saved = save_captures(&builds, &comparison, &arguments.captures);
                terminal::notice(
                    &saved.unwrap_or_else(|error| {
                        format!("the captures could not be saved: {error}")
                    }),
                );
            }
            Ok(Exit::Failed)
        }
    }
}

fn compare_settings(
    arguments: &Arguments,
    mut fork: Fork,
    a: KnobValues,
    b: KnobValues,
) -> anyhow::Result<Arc<Comparison>> {
    fork.gpu = arguments
        .subject
        .adapter(fork.scenario.kind.knobs.any_draws(a.keys().chain(b.keys())))?;
    let run = if arguments.tune {
        compare_tuned
    } else {
        compare
    };
    Ok(terminal::experiment(
        allowance(arguments.seconds, 3.0),
        move |allowance, progress| run(&fork, &a, &b, allowance, progress),
        Comparison::verdict_sentence,
    )?)
}

fn builds(other: &Path, subject: &Subject, fork: &Fork) -> anyhow::Result<Builds> {
    let held_off = fork
        .settings()
        .contains_key("optimiser")
        .then(|| "optimiser=off".to_owned());
    let sets = held_off
        .iter()
        .chain(&subject.overrides.set)
        .flat_map(|assignment| ["--set".into(), assignment.into()]);
    let arguments = [
        subject.preset.clone().into(),
        "--seed".into(),
        fork.scenario.seed.to_string().into(),
    ]
    .into_iter()
    .chain(sets)
    .chain(subject.gpu.then(|| "--gpu".into()))
    .collect();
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

/// Under the first pair of names that is free, so that no earlier capture is lost.
fn save_captures(
    builds: &Builds,
    comparison: &Comparison,
    folder: &Path,
) -> anyhow::Result<String> {
    std::fs::create_dir_all(folder)?;
    let names = |number: u32| {
        ["a", "b"].map(|side| {
            folder.join(format!(
                "compare-{number}-{side}.{}",
                Format::Framelab.names().0
            ))
        })
    };
    let [a, b] = (1..)
        .map(names)
        .find(|paths| !paths.iter().any(|path| path.exists()))
        .expect("the numbers do not run out");
    builds.save_captures(&comparison.coverage, comparison.seconds.max(5.0), [&a, &b])?;
    Ok(format!("saved {} and {}", a.display(), b.display()))
}

fn print(comparison: &Comparison, start: &KnobValues, as_json: bool) -> std::io::Result<()> {
    if as_json {
        return terminal::json(comparison);
    }
    [comparison.verdict_sentence(), comparison.state_sentence()]
        .into_iter()
        .chain(comparison.coverage_sentences())
        .chain(comparison.warning_sentences())
        .try_for_each(terminal::say)?;
    terminal::table(
        ["", "A", "B"],
        1,
        comparison.side_rows().into_iter().map(Vec::from),
    )?;
    terminal::table(
        ScopeComparison::TITLES,
        2,
        comparison.scopes.iter().map(ScopeComparison::cells),
    )?;
    match comparison.estimate.verdict {
        Verdict::Faster => terminal::winner(start, &comparison.b.settings),
        Verdict::Slower => terminal::winner(start, &comparison.a.settings),
        Verdict::Same | Verdict::Inconclusive => Ok(()),
    }
}
