//! What must hold for every registered game: it is deterministic, and its knobs do something.

use crate::experiment::{Allowance, check};
use crate::knobs::{Knob, Value};
use crate::session::{Catalog, Scenario};
use crate::testing::{capture, hash, runner, scenario};

/// These act on time, memory or the GPU, so tests of their own show their effect.
const KNOBS_TESTED_ELSEWHERE: [&str; 5] = [
    "optimiser",
    "optimise_gameplay",
    "memory_limit_mb",
    "render_scale",
    "boxes",
];

/// Every game, with enough entities to keep it busy.
fn every_game() -> Vec<Scenario> {
    let mut games = Vec::new();
    for game in Catalog::built_in().games() {
        let assignments: &[&str] = if game.name == "tanks" {
            &["entities=60", "crowding=3", "optimiser=off"]
        } else {
            &["entities=900"]
        };
        games.push(scenario(game.name, assignments));
    }
    games
}

#[test]
fn every_preset_runs() {
    for name in Catalog::built_in().preset_names() {
        let profile = capture(&scenario(name, &[]), 2).profile;
        assert_eq!(profile.frames.len(), 2, "{name}");
    }
}

#[test]
fn a_run_repeats_its_hash_and_another_seed_or_length_gives_another() {
    for game in every_game() {
        let other_seed = Scenario {
            seed: game.seed + 1,
            ..game.clone()
        };
        let first_hash = hash(&game, 100);
        assert_eq!(hash(&game, 100), first_hash, "{}", game.name);
        assert_ne!(hash(&other_seed, 100), first_hash, "{}", game.name);
        assert_ne!(hash(&game, 101), first_hash, "{}", game.name);
    }
}

#[test]
fn rewind_is_exact_and_no_exact_technique_or_quality_level_changes_the_hash() {
    for game in every_game() {
        let name = &game.name;
        let ticks = if name == "world" { 10 } else { 200 };
        let findings = check(&game, ticks, &Allowance::seconds(1e6)).unwrap();

        assert!(findings.len() > 3, "{name}: {findings:#?}");
        for finding in &findings {
            assert!(!finding.has_failed(), "{name}: {finding:#?}");
            assert_eq!(finding.ticks_checked, ticks, "{name}: {finding:#?}");
        }
    }
}

#[test]
fn every_knob_has_an_effect() {
    let mut without_effect = Vec::new();
    for game in every_game() {
        for knob in game.kind.knobs.iter() {
            if KNOBS_TESTED_ELSEWHERE.contains(&knob.name.as_str()) {
                continue;
            }
            if !has_effect(&game, knob) {
                without_effect.push(format!("{}: {}", game.name, knob.name));
            }
        }
    }
    assert!(without_effect.is_empty(), "{without_effect:#?}");
}

/// Whether changing a knob shows in a short run or, failing that, in a long one.
fn has_effect(game: &Scenario, knob: &Knob) -> bool {
    let mut base = game.clone();
    if let Some((name, value)) = &knob.needs {
        base.pin(name, value);
    }
    let mut changed = base.clone();
    changed.pin(&knob.name, &other_value(knob, &base.settings[&knob.name]));

    let differs_after = |ticks| signature(&base, ticks) != signature(&changed, ticks);
    differs_after(3) || differs_after(400)
}

/// A value of the knob that should act differently from `current`.
fn other_value(knob: &Knob, current: &Value) -> Value {
    // The candidates for `threads` depend on the machine's cores.
    let mut values = if knob.name == "threads" {
        vec![2.into()]
    } else {
        knob.candidates()
    };
    values.retain(|value| value != current);

    if knob.name.ends_with(".period") {
        // The first is a period of 1, which is what "auto" comes to.
        values.remove(1)
    } else {
        values.remove(0)
    }
}

/// All that a run shows of itself, apart from its times.
fn signature(scenario: &Scenario, ticks: u64) -> String {
    let report = capture(scenario, ticks).report();
    let state_hash = &report.state_hash;
    let budget_ms = &report.settings["budget_ms"];

    let mut calls: Vec<_> = report
        .scopes
        .iter()
        .filter(|scope| scope.name != "own worker")
        .map(|scope| (&scope.name, scope.count))
        .collect();
    calls.sort();

    let counters: Vec<_> = report
        .counters
        .iter()
        .filter(|(name, _)| *name != "memory_bytes")
        .collect();

    // Culling shows only when part of the world is out of view.
    let mut zoomed = runner(scenario);
    zoomed.viewport.zoom = 4.0;
    let visible_when_zoomed = zoomed.redraw(0.0);

    format!("{visible_when_zoomed:?} {state_hash:?} {calls:?} {counters:?} {budget_ms:?}")
}
