//! The `check` command: tests a game for determinism, exact rewind and honest knobs.

use std::io;

use super::arguments::{MAX_TICKS, Overrides, parse_seconds};
use super::{Exit, terminal};
use crate::experiment::{Allowance, Finding, check};
use crate::session::Catalog;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A preset's name, a TOML file or a recording
    preset: String,
    #[command(flatten)]
    overrides: Overrides,
    /// How many ticks each run has
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = clap::value_parser!(u64).range(1..=MAX_TICKS))]
    ticks: u64,
    /// The most time to spend; a slow run is cut short
    #[arg(long, value_name = "S", default_value_t = 60.0, value_parser = parse_seconds)]
    seconds: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(catalog: &Catalog, arguments: &Arguments) -> anyhow::Result<Exit> {
    let scenario = arguments.overrides.load(catalog, &arguments.preset)?;
    let allowance = Allowance {
        cancel: terminal::cancel_on_interrupt(),
        ..Allowance::seconds(arguments.seconds)
    };
    let findings = check(&scenario, arguments.ticks, &allowance)?;

    // A closed pipe must not turn a failed check into a pass.
    let printed = print(&findings, arguments.json);
    if findings.iter().any(Finding::has_failed) {
        return Ok(Exit::Failed);
    }
    if findings.iter().any(|finding| finding.ticks_checked == 0) {
        return Ok(Exit::Undecided);
    }
    printed?;
    Ok(Exit::Done)
}

fn print(findings: &[Finding], as_json: bool) -> io::Result<()> {
    if as_json {
        return terminal::json(&serde_json::json!({"format": 1, "findings": findings}));
    }
    terminal::say_all(findings.iter().map(Finding::to_string))
}
