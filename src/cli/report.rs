//! The `report` command: prints the figures and spikes of a capture.

use std::ops::Range;
use std::path::PathBuf;

use super::arguments::{Reading, parse_range};
use super::{Exit, terminal};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .framelab, puffin, Chrome or speedscope file
    file: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// Use only these frames
    #[arg(long, value_name = "FROM..TO", value_parser = parse_range)]
    range: Option<Range<u64>>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Exit> {
    let frames = arguments.range.as_ref();
    let capture = arguments.reading.open(&arguments.file, frames)?;
    let report = capture.report();
    if let Some(damage) = capture.profile.damage() {
        anyhow::bail!("{damage}; --range can leave that part out");
    }

    // The report's notices begin with the capture's own, which were shown on opening it.
    for notice in &report.notices[capture.notices.len()..] {
        terminal::notice(&format!("note: {}: {notice}", arguments.file.display()));
    }
    terminal::report(&report, arguments.json)?;
    Ok(Exit::Done)
}
