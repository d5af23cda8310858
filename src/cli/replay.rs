//! The `replay` command: runs a recording again and checks its hashes.

use std::io;
use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;

use super::arguments::Reading;
use super::saving::Saving;
use super::{Exit, terminal};
use crate::capture::Report;
use crate::session::{Agreement, Catalog, Finished, Headless, LoadError};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .framelab recording
    file: PathBuf,
    /// Hold a knob at this value throughout; may be repeated
    #[arg(long, value_name = "K=V")]
    set: Vec<String>,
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

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let recorded = Reading { frame_scope: None }.open(&arguments.file, None)?;
    let name = arguments.file.to_string_lossy();
    let scenario = catalog
        .recorded(&name, &recorded)
        .map_err(|cause| LoadError::in_file(&name, &cause))?
        .with(&arguments.set)?;

    let headless = Headless {
        hashes_every_tick: true,
        ..Headless::of(scenario.recorded_ticks)
    };
    let Finished { capture, halt, .. } = arguments.saving.run(headless, &scenario)?;
    let agreement = match (&recorded.run, &capture.run) {
        (Some(recorded), Some(again)) => Agreement::between(recorded, again),
        _ => Agreement::default(),
    };
    let report = capture.report();

    // A closed pipe must not turn a stopped or diverged replay into a pass.
    let printed = print(&Replayed { report, agreement }, arguments.json);
    if let Some(halt) = halt {
        let tick = capture.profile.frames.len();
        return Err(halt).context(format!("the replay stopped at tick {tick}"));
    }
    if agreement.first_divergence.is_some() {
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
