use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::arguments::seconds;
use super::{Exit, terminal, window};
use crate::capture::{Attachment, Destination, Format};
use crate::profile::Profile;
use crate::session::Catalog;
use crate::ui::Start;

const MAX_HELD_BYTES: usize = 2 << 30;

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
    let address = Attachment::resolve(&arguments.address).map_err(anyhow::Error::msg)?;
    if arguments.seconds.is_none() && arguments.out.is_none() {
        return window::open(
            catalog,
            Start::Attached(address),
            None,
            "`framelab attach --seconds S --out FILE` records without one",
        );
    }
    let destination = arguments.out.as_deref().map(Destination::new).transpose()?;
    let streams = destination
        .as_ref()
        .is_some_and(|destination| destination.format == Format::Framelab);
    let attachment = Attachment::start(
        address,
        if streams {
            Profile::LIVE_BUDGET_BYTES
        } else {
            usize::MAX
        },
        || (),
    );
    let (start, cancel, mut recording) = (
        Instant::now(),
        terminal::cancel_on_interrupt(),
        destination.as_ref().and_then(Destination::recording),
    );
    let progress = terminal::progress((arguments.seconds.unwrap_or(86_400.0) * 1e3) as u64);
    while !cancel.is_raised()
        && arguments
            .seconds
            .is_none_or(|seconds| start.elapsed().as_secs_f64() < seconds)
    {
        std::thread::sleep(Duration::from_millis(20));
        if attachment.held_bytes() > MAX_HELD_BYTES {
            terminal::notice(
                "note: stopping, because the frames fill 2 GiB; a .framelab file has no such limit",
            );
            break;
        }
        progress.set_position(start.elapsed().as_millis() as u64);
        progress.set_message(attachment.describe());
        recording
            .iter_mut()
            .try_for_each(|recording| recording.keep_up(&attachment.capture()))?;
    }
    drop(progress);
    let capture = attachment.capture().clone();
    anyhow::ensure!(
        !capture.profile.frames.is_empty(),
        "no frame arrived; {}",
        attachment.describe()
    );
    match recording {
        Some(recording) => drop(recording.finish(&capture)?),
        None => destination.map_or(Ok(()), |destination| destination.save(&capture))?,
    }
    if streams && attachment.held_bytes() > Profile::LIVE_BUDGET_BYTES / 10 * 9 {
        terminal::notice(
            "note: these figures are of the last frames; `report` gives those of the whole file",
        );
    }
    for notice in &capture.notices {
        terminal::notice(&format!("note: {notice}"));
    }
    terminal::report(&capture.report(), arguments.json)?;
    Ok(Exit::Done)
}
