use std::path::PathBuf;

use super::Exit;
use super::arguments::{MAX_TICKS, Overrides, keep_input, keep_inputs};
use crate::capture::Output;
use crate::render::{Compositor, Gpu};
use crate::session::{Catalog, Viewport, still};
use crate::ui::{self, Start};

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
    let start = arguments.overrides.start(catalog, &arguments.preset)?;
    keep_input(&arguments.preset, Some(&arguments.out))?;
    if let Start::Game(scenario)
    | Start::Capture {
        scenario: Ok(scenario),
        ..
    } = &start
    {
        keep_inputs(scenario, [], Some(&arguments.out))?;
    }
    let (output, _) = Output::ending_in(&arguments.out, &["png"])?;
    let gpu = Gpu::headless()?;
    let tick = arguments.tick.unwrap_or(match &start {
        Start::Capture {
            scenario: Ok(scenario),
            ..
        } => scenario.recorded_ticks,
        _ => USUAL_TICK,
    });
    let image = match start {
        Start::Game(scenario)
        | Start::Capture {
            scenario: Ok(scenario),
            ..
        } if !arguments.workbench => {
            still(
                scenario.into(),
                tick,
                Viewport::default().size_px,
                &mut Compositor::new(gpu),
                &Default::default(),
            )?
            .0
        }
        // A capture with no game to run has only the workbench to show.
        start => ui::photograph(catalog.clone(), start, tick).map_err(anyhow::Error::msg)?,
    };
    output.write_png(&image)?;
    Ok(Exit::Done)
}
