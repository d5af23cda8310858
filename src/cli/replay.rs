//! The `replay` command: runs recordings again and checks their hashes.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Serialize;
use serde_json::json;

use super::saving::Saving;
use super::{Exit, terminal};
use crate::capture::Report;
use crate::engine::Halt;
use crate::session::{Agreement, Catalog, Finished, Headless, Recording};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// One or more .framelab recordings
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Hold a knob at this value throughout; may be repeated
    #[arg(long, value_name = "K=V")]
    set: Vec<String>,
    /// Store this build's states in the recordings, as the right ones
    #[arg(long, conflicts_with_all = ["set", "out", "sample", "serve"])]
    bless: bool,
    #[command(flatten)]
    saving: Saving,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The figures of a replay, and how far it agrees with the recording.
#[derive(Serialize)]
struct Replayed {
    #[serde(flatten)]
    report: Report,
    #[serde(flatten)]
    agreement: Agreement,
}

/// What became of one of several files.
#[derive(Serialize)]
struct Checked {
    file: String,
    #[serde(flatten)]
    agreement: Agreement,
    /// Why it could not be checked or blessed.
    error: Option<String>,
    blessed: bool,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    if let [file] = &arguments.files[..]
        && !arguments.bless
    {
        return measure(catalog, file, arguments);
    }
    ensure!(
        !arguments.saving.is_asked_for(),
        "--out, --sample and --serve take one recording"
    );

    let mut exit = Exit::Done;
    let mut all = Vec::new();
    let mut printed = Ok(());
    for file in &arguments.files {
        let mut checked = Checked {
            file: file.display().to_string(),
            agreement: Agreement::default(),
            error: None,
            blessed: false,
        };
        if let Err(error) = check(catalog, file, arguments, &mut checked) {
            checked.error = Some(format!("{error:#}"));
            exit = exit.max(Exit::after(&error));
        } else if checked.agreement.first_divergence.is_some() && !checked.blessed {
            exit = exit.max(Exit::Failed);
        }
        if !arguments.json {
            printed = printed.and(terminal::say(checked.line()));
        }
        all.push(checked);
    }
    if arguments.json {
        printed = terminal::json(&json!({"format": 1, "files": all}));
    }
    // A closed pipe must not turn a failure into a pass.
    if exit == Exit::Done {
        printed?;
    }
    Ok(exit)
}

impl Checked {
    fn line(&self) -> String {
        let outcome = match &self.error {
            Some(error) => return format!("ERROR {}: {error}", self.file),
            None if self.blessed => "blessed",
            None if self.agreement.first_divergence.is_some() => "FAILED",
            None => "ok",
        };
        format!("{outcome} {}: {}", self.file, self.agreement.sentence())
    }
}

fn open(catalog: &Catalog, file: &Path, arguments: &Arguments) -> anyhow::Result<Recording> {
    let mut recording = Recording::open(catalog, file)?;
    for notice in &recording.capture.notices {
        terminal::notice(&format!("note: {}: {notice}", file.display()));
    }
    recording.scenario = recording.scenario.with(&arguments.set)?;
    Ok(recording)
}

/// Checks one file without timing it, and blesses it if that is asked for and would change it.
fn check(
    catalog: &Catalog,
    file: &Path,
    arguments: &Arguments,
    checked: &mut Checked,
) -> anyhow::Result<()> {
    let cancel = terminal::cancel_on_interrupt();
    if cancel.is_raised() {
        return Err(Halt::Cancelled.into());
    }
    let recording = open(catalog, file, arguments)?;
    let Recording { scenario, run, .. } = &recording;
    checked.agreement = Agreement::check(scenario, run, cancel.clone(), |_| Ok(()))?;
    if arguments.bless && !checked.agreement.is_exact() {
        recording.bless(file, cancel)?;
        checked.blessed = true;
    }
    Ok(())
}

/// Checks one file, and prints the figures of its replay.
fn measure(catalog: &Catalog, file: &Path, arguments: &Arguments) -> anyhow::Result<Exit> {
    let Recording { scenario, run, .. } = open(catalog, file, arguments)?;
    let mut agreement = Agreement::default();
    let headless = Headless {
        checks: Some((&run, &mut agreement)),
        ..Headless::of(scenario.recorded_ticks)
    };
    let Finished { capture, halt, .. } = arguments.saving.run(headless, &scenario)?;
    let has_diverged = agreement.first_divergence.is_some();
    let report = capture.report();

    // A closed pipe must not turn a stopped or diverged replay into a pass.
    let printed = print(&Replayed { report, agreement }, arguments.json);
    if let Some(halt) = halt {
        let tick = capture.profile.frames.len();
        return Err(halt).context(format!("the replay stopped at tick {tick}"));
    }
    if has_diverged {
        return Ok(Exit::Failed);
    }
    printed?;
    Ok(Exit::Done)
}

fn print(replayed: &Replayed, as_json: bool) -> io::Result<()> {
    if as_json {
        return terminal::json(replayed);
    }
    terminal::report_as_text(&replayed.report)?;
    terminal::say("")?;
    terminal::say(replayed.agreement.sentence())
}
