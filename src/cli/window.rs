//! The command that opens the window, which has no name.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, anyhow};

use super::Exit;
use super::arguments::Overrides;
use super::linked::Program;
use super::saving::Serving;
use crate::capture::Server;
use crate::children::become_program;
use crate::session::Catalog;
use crate::target::Source;
use crate::ui::{Handover, open_window};

#[derive(clap::Args)]
#[group(id = "window")]
pub(super) struct Arguments {
    /// What to open in the window: a preset's name, a TOML file or a capture [default: the demo, or your first game]
    #[arg(value_name = "PRESET or FILE")]
    preset: Option<String>,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    serving: Serving,
    /// Start nothing, and show the variable with which a program can be linked by hand
    #[arg(long, conflicts_with_all = ["preset", "program"])]
    link: bool,
    /// Go on with the session that an earlier build has left in this folder
    #[arg(long, hide = true, conflicts_with_all = ["preset", "program", "link"])]
    resume: Option<PathBuf>,
    #[command(flatten)]
    program: Program,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    if let Some(folder) = &arguments.resume {
        let (handover, source) = Handover::read(folder, catalog)?;
        let advice = format!("the session is in {}", folder.display());
        return open_resumed(
            catalog,
            source,
            arguments.serving.start()?,
            Some(handover),
            &advice,
        );
    }
    if arguments.link || !arguments.program.program.is_empty() {
        arguments.overrides.refuse_seed()?;
        let server = arguments.serving.start()?;
        let source = arguments.program.launch(&arguments.overrides.set)?;
        return open(
            catalog,
            source,
            server,
            "`framelab run -- PROGRAM` works without one",
        );
    }
    let preset = match &arguments.preset {
        Some(preset) => preset.as_str(),
        None => catalog
            .opening_preset()
            .context("this workbench has no game")?,
    };
    let source = arguments.overrides.read_source(catalog, preset)?;
    let command = if matches!(source, Source::Game(_)) {
        "run"
    } else {
        "report"
    };
    let without_display = format!(
        "`framelab {command} {preset}` works without one, and `framelab screenshot` takes pictures"
    );
    open(
        catalog,
        source,
        arguments.serving.start()?,
        &without_display,
    )
}

/// Opens the window. If that fails, the error ends in the advice `without_display`.
pub(super) fn open(
    catalog: &Catalog,
    source: Source,
    server: Option<Server>,
    without_display: &str,
) -> anyhow::Result<Exit> {
    open_resumed(catalog, source, server, None, without_display)
}

fn open_resumed(
    catalog: &Catalog,
    source: Source,
    server: Option<Server>,
    handover: Option<Handover>,
    without_display: &str,
) -> anyhow::Result<Exit> {
    match open_window(catalog.clone(), source, server, handover) {
        Ok(None) => Ok(Exit::Done),
        Ok(Some((program, folder))) => {
            let mut successor = Command::new(program);
            successor.arg("--resume").arg(&folder);
            successor.args(
                std::env::args_os().filter(|word| word.to_string_lossy().starts_with("--serve")),
            );
            let error = become_program(&mut successor);
            Err(anyhow!(
                "the new build did not start ({error}); the session is in {}",
                folder.display()
            ))
        }
        Err(eframe::Error::WinitEventLoop(_)) => Err(anyhow!(
            "there is no display to open the window on; {without_display}"
        )),
        Err(other) => Err(anyhow!(
            "the window could not be opened ({other}); {without_display}"
        )),
    }
}
