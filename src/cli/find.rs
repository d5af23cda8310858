//! The `find` command: the first moment at which a condition holds.

use anyhow::Context;
use serde_json::json;

use super::arguments::{MAX_TICKS, Overrides};
use super::{Exit, terminal};
use crate::debug::{Past, Query, Search, SearchError, find};
use crate::session::{Catalog, Scenario};
use crate::target::Source;

/// How far a preset is searched without `--ticks`: ten minutes at the usual rate.
const USUAL_TICKS: u64 = 36_000;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("sought").required(true))]
pub(super) struct Arguments {
    /// A preset's name, a TOML file or a recording
    preset: String,
    /// Such as 'tanks.health < 1 && tanks.model == "heavy"'
    #[arg(
        long = "where",
        value_name = "CONDITION",
        group = "sought",
        allow_hyphen_values = true
    )]
    condition: Option<String>,
    /// Find the first NaN in the state
    #[arg(long, group = "sought")]
    nan: bool,
    /// Find the first invariant that is broken
    #[arg(long, group = "sought")]
    broken: bool,
    #[command(flatten)]
    overrides: Overrides,
    /// How many ticks to search [default: 36000, or all of a recording]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MAX_TICKS))]
    ticks: Option<u64>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let name = &arguments.preset;
    let past = match arguments.overrides.read_source(catalog, name)? {
        Source::Recording { scenario, capture } => {
            let ticks = arguments.ticks.unwrap_or(scenario.recorded_ticks);
            Past::of(&scenario, ticks)?.checked_against(capture.run.unwrap_or_default())
        }
        Source::Game(scenario) => Past::of(&scenario, arguments.ticks.unwrap_or(USUAL_TICKS))?,
        Source::File { why_no_game, .. } => anyhow::bail!("{name}: {why_no_game}"),
        _ => anyhow::bail!("{name} is not a game that can be played again"),
    };
    let query = match &arguments.condition {
        Some(text) => Query::parse(text, &past.kind)?,
        None if arguments.nan => Query::NAN,
        None => Query::BROKEN_INVARIANT,
    };

    let search = match find(&past, &query, &terminal::cancel_on_interrupt()) {
        Ok(search) => search,
        Err(SearchError::Condition(error)) => return Err(error.into()),
        Err(SearchError::Halt(halt)) => return Err(halt).context("the search stopped"),
    };
    for warning in &search.warnings {
        terminal::notice(&format!("warning: {warning}"));
    }
    print(&search, arguments.json)?;
    Ok(Exit::Done)
}

fn print(search: &Search, as_json: bool) -> std::io::Result<()> {
    if !as_json {
        return terminal::say(search.sentence());
    }
    let found = search.found.as_ref();
    terminal::json(&json!({
        "format": 1,
        "found": found.is_some(),
        "tick": found.map(|found| found.place.tick),
        "system": found.and_then(|found| found.system.as_ref()),
        "pool": found.and_then(|found| found.pool.as_ref()),
        "handle": found.and_then(|found| found.handle.as_ref()),
        "path": found.and_then(|found| found.path.as_ref()),
        "value": found.and_then(|found| found.value.as_ref()),
        "invariant": found.and_then(|found| found.invariant.as_ref()),
        "ticks_checked": search.ticks_checked,
    }))
}

/// Says when a run of `scenario` that has met a NaN or a broken invariant first did so.
pub(super) fn warn_of_fault(scenario: &Scenario, ticks: u64) {
    let cancel = terminal::cancel_on_interrupt();
    if let Ok(past) = Past::of(scenario, ticks)
        && let Ok(Search {
            found: Some(found), ..
        }) = find(&past, &Query::FAULT, &cancel)
    {
        terminal::notice(&format!("warning: {}", found.sentence()));
    }
}
