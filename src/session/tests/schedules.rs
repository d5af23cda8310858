//! Systems that do not run in every tick.

use crate::capture::Report;
use crate::engine::{Input, Key};
use crate::testing::{play, report, start};

/// How often a system ran.
fn calls(report: &Report, system: &str) -> usize {
    let scope = report.scopes.iter().find(|scope| scope.name == system);
    scope.map_or(0, |scope| scope.count)
}

#[test]
fn every_system_runs_in_every_tick_by_default() {
    let report = report("tanks", &[], 120);
    for system in ["input", "effects", "ai", "audio"] {
        assert_eq!(calls(&report, system), 120, "{system}");
    }
}

#[test]
fn time_slicing_runs_systems_at_their_declared_periods() {
    let report = report("tanks", &["time_slicing=true"], 120);
    assert_eq!(calls(&report, "input"), 120);
    assert_eq!(calls(&report, "effects"), 40);
    assert_eq!(calls(&report, "ai"), 60);
    assert_eq!(calls(&report, "audio"), 30);
}

#[test]
fn a_systems_own_knobs_go_before_time_slicing() {
    let assignments = ["time_slicing=true", "ai.period=5", "audio.enabled=false"];
    let report = report("tanks", &assignments, 120);
    assert_eq!(calls(&report, "input"), 120);
    assert_eq!(calls(&report, "effects"), 40);
    assert_eq!(calls(&report, "ai"), 24);
    assert_eq!(calls(&report, "audio"), 0);
}

#[test]
fn a_system_with_a_period_sees_each_tap_once() {
    for ticks_before_tap in 0..4 {
        let mut game = start("shapes", &["input.period=4"]);
        play(&mut game, Input::default(), ticks_before_tap);
        play(&mut game, Input::default().with(Key::Space), 1);

        let after_one_period = play(&mut game, Input::default(), 4);
        assert_eq!(
            after_one_period["is_gif_stopped"], true,
            "the tap after {ticks_before_tap} ticks was missed"
        );
        let after_two_periods = play(&mut game, Input::default(), 4);
        assert_eq!(
            after_two_periods["is_gif_stopped"], true,
            "the tap after {ticks_before_tap} ticks was seen twice"
        );
    }
}
