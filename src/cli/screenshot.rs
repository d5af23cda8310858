use std::path::PathBuf;

use super::Exit;
use super::arguments::{MAX_TICKS, Overrides};
use crate::capture::Output;
use crate::render::{Compositor, DebugView, Gpu};
use crate::session::{Catalog, Runner, Viewport};
use crate::ui;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A preset's name or a file
    preset: String,
    #[command(flatten)]
    overrides: Overrides,
    /// The PNG file to write
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    /// Show the game after this many ticks
    #[arg(long, value_name = "N", default_value_t = 240, value_parser = clap::value_parser!(u64).range(..=MAX_TICKS))]
    tick: u64,
    /// Show the whole workbench, at 1280 by 800
    #[arg(long)]
    workbench: bool,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let scenario = arguments.overrides.load(catalog, &arguments.preset)?;
    let (output, _) = Output::ending_in(&arguments.out, &["png"])?;
    let gpu = Gpu::headless()?;
    let image = if arguments.workbench {
        ui::photograph(catalog.clone(), scenario, arguments.tick).map_err(anyhow::Error::msg)?
    } else {
        let mut runner = Runner::start(&scenario, puffin::now_ns, Default::default())?;
        runner.skip_to(arguments.tick)?;
        runner.redraw(0.0)?;
        let (mut image, size_px) =
            (Compositor::new(gpu).photograph(&runner.picture, DebugView::default())?, Viewport::default().size_px);
        if image.dimensions() != size_px.into() {
            // Under `render_scale` the window stretches the picture too.
            image = image::imageops::resize(&image, size_px.x, size_px.y, image::imageops::FilterType::Triangle);
        }
        image
    };
    output.write_png(&image)?;
    Ok(Exit::Done)
}
