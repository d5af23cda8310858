use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::arguments::seconds;
use super::{Exit, terminal, window};
use crate::capture::{Attachment, Destination};
use crate::session::Catalog;
use crate::ui::Start;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Where the program serves puffin_http
    #[arg(value_name = "ADDR", default_value = Attachment::DEFAULT_ADDRESS)]
    address: String,
    /// Record for this long, without a window
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<f64>,
    /// Record to this file, without a window, until Ctrl-C or --seconds
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    if arguments.seconds.is_none() && arguments.out.is_none() {
        return window::open(
            catalog,
            Start::Attached(arguments.address.clone()),
            None,
            "`framelab attach --seconds S --out FILE` records without one",
        );
    }
    let destination = arguments.out.as_deref().map(Destination::new).transpose()?;
    let attachment = Attachment::start(&arguments.address, usize::MAX, || ()).map_err(anyhow::Error::msg)?;
    let (start, cancel, mut recording) =
        (Instant::now(), terminal::cancel_on_interrupt(), destination.as_ref().and_then(Destination::recording));
    let progress = terminal::progress((arguments.seconds.unwrap_or(86_400.0) * 1e3) as u64);
    while !cancel.is_raised() && arguments.seconds.is_none_or(|seconds| start.elapsed().as_secs_f64() < seconds) {
        std::thread::sleep(Duration::from_millis(20));
        progress.set_position(start.elapsed().as_millis() as u64);
        progress.set_message(attachment.describe());
        recording.iter_mut().try_for_each(|recording| recording.keep_up(&attachment.capture()))?;
    }
    drop(progress);
    let capture = attachment.capture().clone();
    anyhow::ensure!(!capture.profile.frames.is_empty(), "no frame arrived; {}", attachment.describe());
    match recording {
        Some(recording) => recording.finish(&capture)?,
        None => destination.map_or(Ok(()), |destination| destination.save(&capture))?,
    }
    terminal::report(&capture.report(), arguments.json)?;
    Ok(Exit::Done)
}
