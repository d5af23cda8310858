use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;

use super::arguments::Reading;
use super::saving::Saving;
use super::{Exit, terminal};
use crate::capture::Report;
use crate::session::{Agreement, Catalog, Finished, Headless};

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

#[derive(Serialize)]
struct Replayed {
    #[serde(flatten)]
    report: Report,
    #[serde(flatten)]
    agreement: Agreement,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let recorded = Reading { frame_scope: None }.open(&arguments.file, None)?;
    let scenario = catalog
        .recorded(&arguments.file.to_string_lossy(), &recorded)?
        .with(&arguments.set)?;
    let headless = Headless {
        hashes_every_tick: true,
        ..Headless::of(scenario.recorded_ticks)
    };
    let Finished { capture, halt, .. } = arguments.saving.run(headless, &scenario)?;
    let agreement = recorded
        .run
        .iter()
        .zip(&capture.run)
        .map(|(recorded, again)| Agreement::between(recorded, again))
        .next()
        .unwrap_or_default();
    let report = capture.report();
    let printed = match arguments.json {
        true => terminal::json(&Replayed { report, agreement }),
        false => terminal::report(&report, false)
            .and_then(|()| terminal::say(""))
            .and_then(|()| terminal::say(agreement.sentence())),
    };
    halt.map_or(Ok(()), Err).with_context(|| {
        format!(
            "the replay stopped at tick {}",
            capture.profile.frames.len()
        )
    })?;
    if agreement.first_divergence.is_some() {
        Ok(Exit::Failed)
    } else {
        Ok(printed.map(|()| Exit::Done)?)
    }
}
