//! `screenshot`: save the game's picture, or the whole workbench, with no display.

use std::path::PathBuf;

use super::Exit;
use super::arguments::{MAX_TICKS, Overrides};
use super::inputs::{protect_file, protect_scenario};
use crate::capture::Output;
use crate::instrument::Cancel;
use crate::render::{Compositor, Gpu};
use crate::session::{Catalog, Viewport, picture_at};
use crate::target::Source;
use crate::ui::Offscreen;

const USUAL_TICK: u64 = 240;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A preset's name or a file
    preset: String,
    #[command(flatten)]
    overrides: Overrides,
    /// The PNG file to write
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    /// Show the game after this many ticks [default: 240, or the end of a recording]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_TICKS))]
    tick: Option<u64>,
    /// Show the whole workbench, at 1280 by 800
    #[arg(long)]
    workbench: bool,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let source = arguments
        .overrides
        .read_source(catalog, &arguments.preset)?;
    protect_file(&arguments.preset, Some(&arguments.out))?;
    if let Some(scenario) = source.scenario() {
        protect_scenario(scenario, [], Some(&arguments.out))?;
    }
    let (output, _) = Output::ending_in(&arguments.out, &["png"])?;

    let tick = arguments.tick.unwrap_or(match &source {
        Source::Recording { scenario, .. } => scenario.recorded_ticks,
        _ => USUAL_TICK,
    });
    let image = match source.scenario() {
        Some(scenario) if !arguments.workbench => {
            let mut compositor = Compositor::new(Gpu::headless()?);
            let size_px = Viewport::default().size_px;
            let (image, _) = picture_at(
                scenario.clone().into(),
                tick,
                size_px,
                &mut compositor,
                &Cancel::default(),
            )?;
            image
        }
        // A capture with no game to run has only the workbench to show.
        _ => Offscreen::photograph(catalog.clone(), source, tick)?,
    };
    output.write_png(&image)?;
    Ok(Exit::Done)
}
