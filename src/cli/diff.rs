use std::ops::Range;
use std::path::PathBuf;

use super::arguments::{Reading, tick_range};
use super::{Exit, terminal};
use crate::profile::Diff;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The earlier capture
    old: PathBuf,
    /// The later one, which may be the same file
    new: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// Use only these frames of OLD
    #[arg(long, value_name = "FROM..TO", value_parser = tick_range)]
    old_range: Option<Range<u64>>,
    /// Use only these frames of NEW
    #[arg(long, value_name = "FROM..TO", value_parser = tick_range)]
    new_range: Option<Range<u64>>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(
    Arguments {
        old,
        new,
        reading,
        old_range,
        new_range,
        json,
    }: &Arguments,
) -> anyhow::Result<Exit> {
    let captures = [
        reading.open(old, old_range.as_ref())?,
        reading.open(new, new_range.as_ref())?,
    ];
    if let Some(hint) = captures.iter().find_map(|capture| capture.frame_hint()) {
        terminal::notice(&format!("note: these are totals, because {hint}"));
    }
    let diff = Diff::between(&captures[0].profile, &captures[1].profile);
    if *json {
        terminal::json(&diff)?
    } else {
        terminal::say(diff.sentence()).and_then(|()| terminal::long_table(diff.table()))?
    }
    Ok(Exit::Done)
}
