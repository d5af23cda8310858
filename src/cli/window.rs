use anyhow::{Context, anyhow};

use super::Exit;
use super::arguments::Overrides;
use super::saving::Serving;
use crate::capture::Server;
use crate::session::Catalog;
use crate::ui::{self, Start};

#[derive(clap::Args)]
#[group(id = "window")]
pub(super) struct Arguments {
    /// What to open in the window: a preset's name, a TOML file or a capture [default: the first game]
    #[arg(value_name = "PRESET or FILE")]
    preset: Option<String>,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    serving: Serving,
}

pub(super) fn run(catalog: &Catalog, arguments: Arguments) -> anyhow::Result<Exit> {
    let preset = arguments
        .preset
        .as_deref()
        .or(catalog.games().first().map(|game| game.name))
        .context("this workbench has no game")?;
    let start = arguments.overrides.start(catalog, preset)?;
    let command = if let Start::Game(_) = start {
        "run"
    } else {
        "report"
    };
    open(
        catalog,
        start,
        arguments.serving.start()?,
        &format!(
            "`framelab {command} {preset}` works without one, and `framelab screenshot` takes pictures"
        ),
    )
}

pub(super) fn open(
    catalog: &Catalog,
    start: Start,
    server: Option<Server>,
    instead: &str,
) -> anyhow::Result<Exit> {
    ui::open(catalog.clone(), start, server).map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) => {
            anyhow!("there is no display to open the window on; {instead}")
        }
        other => anyhow!("the window could not be opened ({other}); {instead}"),
    })?;
    Ok(Exit::Done)
}

pub(super) fn play(catalog: &Catalog) -> anyhow::Result<Exit> {
    let mut scenario = catalog.load(
        catalog
            .games()
            .first()
            .context("there is no game to play")?
            .name,
    )?;
    if scenario.settings.get("optimiser") == Some(&"off".into()) {
        scenario.pin("optimiser", &"predictive".into());
    }
    ui::play(scenario).map_err(|error| anyhow!("the window could not be opened ({error})"))?;
    Ok(Exit::Done)
}
