//! `attach`: watch or record a program that serves puffin_http.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::arguments::parse_seconds;
use super::saving::finish_file;
use super::{Exit, terminal, window};
use crate::capture::{CaptureWriter, Destination, Format};
use crate::profile::Profile;
use crate::session::Catalog;
use crate::target::{Address, Connection, Listener, Source, StartMode};

const POLL_PERIOD: Duration = Duration::from_millis(20);
/// Recording to a format that cannot grow stops once the frames take this much memory.
const MAX_HELD_BYTES: usize = 2 << 30;
/// What the progress bar spans when there is no end in sight.
const A_DAY_S: f64 = 86_400.0;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Where the program serves puffin_http
    #[arg(value_name = "ADDR", default_value = Address::DEFAULT)]
    address: String,
    /// Record for this long, without a window
    #[arg(long, value_name = "S", value_parser = parse_seconds)]
    seconds: Option<f64>,
    /// Record to this file, without a window, until Ctrl-C or --seconds
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let source = Source::PuffinHttp(Address::resolve(&arguments.address)?);
    if arguments.seconds.is_none() && arguments.out.is_none() {
        let without_display = "`framelab attach --seconds S --out FILE` records without one";
        return window::open(catalog, source, None, without_display);
    }

    let destination = arguments.out.as_deref().map(Destination::new).transpose()?;
    let is_folded = destination
        .as_ref()
        .is_some_and(|file| file.format == Format::Folded);
    anyhow::ensure!(
        !is_folded,
        "folded stacks are made of samples, and puffin_http sends none"
    );
    // Only our own format is written as it grows. For the others every frame must be held.
    let mut writer = destination.as_ref().and_then(Destination::writer);
    let is_streamed = writer.is_some();
    let frame_budget_bytes = if is_streamed {
        Profile::LIVE_BUDGET_BYTES
    } else {
        usize::MAX
    };
    let connection = source.connect(
        StartMode::Playing,
        Listener {
            frame_budget_bytes,
            ..Listener::default()
        },
    );
    record(&connection, arguments.seconds, writer.as_mut())?;

    let capture = connection.capture().clone();
    anyhow::ensure!(
        !capture.profile.frames.is_empty(),
        "no frame arrived; {}",
        describe(&connection)
    );
    let may_have_dropped_frames = connection.frame_bytes() > Profile::LIVE_BUDGET_BYTES / 10 * 9;
    if let Some(destination) = &destination {
        finish_file(destination, writer, &capture)?;
        // A name that came late has mended frames that were already written.
        if is_streamed && !may_have_dropped_frames {
            destination.save(&capture)?;
        }
    }
    if is_streamed && may_have_dropped_frames {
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

/// Lets frames arrive until `seconds` have passed, the user interrupts, or memory is full.
fn record(
    connection: &Connection,
    seconds: Option<f64>,
    mut writer: Option<&mut CaptureWriter>,
) -> anyhow::Result<()> {
    let start = Instant::now();
    let cancel = terminal::cancel_on_interrupt();
    let progress = terminal::progress((seconds.unwrap_or(A_DAY_S) * 1e3) as u64);
    while !cancel.is_raised() && start.elapsed().as_secs_f64() < seconds.unwrap_or(f64::INFINITY) {
        std::thread::sleep(POLL_PERIOD);
        if connection.frame_bytes() > MAX_HELD_BYTES {
            terminal::notice(
                "note: stopping, because the frames fill 2 GiB; a .framelab file has no such limit",
            );
            break;
        }
        progress.set_position(start.elapsed().as_millis() as u64);
        progress.set_message(describe(connection));
        if let Some(writer) = &mut writer {
            writer.keep_up(&connection.capture())?;
        }
    }
    Ok(())
}

fn describe(connection: &Connection) -> String {
    connection
        .status()
        .condition
        .sentence(&connection.description().name)
        .unwrap_or_default()
}
