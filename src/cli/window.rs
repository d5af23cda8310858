use anyhow::{Context, anyhow};

use super::Exit;
use super::arguments::Overrides;
use crate::session::Catalog;
use crate::ui;

#[derive(clap::Args)]
#[group(id = "window")]
pub(super) struct Arguments {
    /// What to open in the window: a preset's name or a file [default: the first game]
    #[arg(value_name = "PRESET or FILE")]
    preset: Option<String>,
    #[command(flatten)]
    overrides: Overrides,
}

pub(super) fn run(catalog: &Catalog, arguments: Arguments) -> anyhow::Result<Exit> {
    let preset = arguments
        .preset
        .as_deref()
        .or(catalog.games().first().map(|game| game.name))
        .context("this workbench has no game")?;
    let scenario = arguments.overrides.load(catalog, preset)?;
    ui::open(catalog.clone(), scenario).map_err(|error| {
        let cause = match error {
            eframe::Error::WinitEventLoop(_) => "there is no display to open the window on".into(),
            other => format!("the window could not be opened ({other})"),
        };
        anyhow!("{cause}; `framelab run {preset}` measures without one, and `framelab screenshot` takes pictures")
    })?;
    Ok(Exit::Done)
}
