//! The `diff` command: shows two captures side by side, scope by scope.

use std::ops::Range;
use std::path::PathBuf;

use super::arguments::{Reading, parse_range};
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
    #[arg(long, value_name = "FROM..TO", value_parser = parse_range)]
    old_range: Option<Range<u64>>,
    /// Use only these frames of NEW
    #[arg(long, value_name = "FROM..TO", value_parser = parse_range)]
    new_range: Option<Range<u64>>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> anyhow::Result<Exit> {
    let reading = &arguments.reading;
    let old = reading.open(&arguments.old, arguments.old_range.as_ref())?;
    let new = reading.open(&arguments.new, arguments.new_range.as_ref())?;
    if let Some(hint) = old.frame_hint().or_else(|| new.frame_hint()) {
        terminal::notice(&format!("note: these are totals, because {hint}"));
    }

    let diff = Diff::between(&old.profile, &new.profile);
    if let Some(damage) = old.profile.damage().or(new.profile.damage()) {
        anyhow::bail!("{damage}");
    }
    if arguments.json {
        terminal::json(&diff)?;
    } else {
        terminal::say(diff.sentence())?;
        terminal::long_table(diff.table())?;
    }
    Ok(Exit::Done)
}
