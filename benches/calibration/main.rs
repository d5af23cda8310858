//! Checks that comparisons are as trustworthy as they claim. scripts/calibrate runs it.
//!
//! `calibration table SAME_BUILD SLOWER_BUILD`, `calibration uneven`, `calibration blame` and
//! `calibration builds UNRELATED_BUILD SLOWER_BUILD` print the figures.
//! With other arguments it is a workbench for the planted game, which is what makes
//! two builds of it comparable.

mod blame;
mod builds;
mod planted;
mod steady;
mod uneven;

use std::process::ExitCode;

use framelab::Workbench;
use framelab::experiment::{Allowance, Comparison, compare};
use framelab::knobs::KnobValues;
use framelab::session::Scenario;

use planted::Planted;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["table", same_build, slower_build] => steady::print(same_build, slower_build),
        ["uneven"] => uneven::print(),
        ["blame"] => blame::print(),
        ["builds", unrelated, slower] => builds::print(unrelated, slower),
        // scripts/calibrate-builds has this link in all the other games, which moves the code about.
        _ if option_env!("UNRELATED_CODE").is_some() => {
            return Workbench::built_in().game::<Planted>().run();
        }
        _ => return Workbench::new().game::<Planted>().run(),
    }
    ExitCode::SUCCESS
}

/// Compares the settings `b` against `a` for this many seconds. Each setting is `knob=value`.
fn run_trial(scenario: &Scenario, a: &[&str], b: &[&str], seconds: f64) -> Comparison {
    let a = parse_settings(scenario, a);
    let b = parse_settings(scenario, b);
    let fork = scenario.clone().into();
    let mut ignore_progress = |_| {};
    compare(
        &fork,
        &a,
        &b,
        &Allowance::seconds(seconds),
        &mut ignore_progress,
    )
    .expect("the game runs")
}

fn parse_settings(scenario: &Scenario, assignments: &[&str]) -> KnobValues {
    let knobs = &scenario.kind.knobs;
    assignments
        .iter()
        .map(|assignment| knobs.parse(assignment).expect("a valid setting"))
        .collect()
}
