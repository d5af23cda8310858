//! The `export` command: converts a capture to another format.

use std::ops::Range;
use std::path::PathBuf;

use super::Exit;
use super::arguments::{Reading, parse_range};
use super::inputs::protect_file;
use crate::capture::Destination;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A .framelab, puffin, Chrome or speedscope file
    file: PathBuf,
    /// The file to write: .framelab, .puffin, .json, .speedscope.json, .csv or .html
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// Use only these frames
    #[arg(long, value_name = "FROM..TO", value_parser = parse_range)]
    range: Option<Range<u64>>,
    /// A note to keep in a .framelab or .html file
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Exit> {
    protect_file(&arguments.file, Some(&arguments.out))?;
    let destination = Destination::new(&arguments.out)?;
    let frames = arguments.range.as_ref();
    let mut capture = arguments.reading.open(&arguments.file, frames)?;
    if let Some(note) = &arguments.note {
        capture.details.note.clone_from(note);
    }
    destination.save(&capture)?;
    Ok(Exit::Done)
}
