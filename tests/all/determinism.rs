//! What must hold for every registered game.

use framelab::engine::KnobKind;
use framelab::session::{Catalog, Runner, Scenario};

use crate::support::{capture, hash, report, scenario};

fn every_game() -> Vec<Scenario> {
    let load = |game: &str| {
        scenario(
            game,
            if game == "tanks" { &["entities=60", "crowding=3", "optimiser=off"] } else { &["entities=900"] },
        )
    };
    Catalog::built_in().games().iter().map(|game| load(game.name)).collect()
}

#[test]
fn one_seed_gives_one_hash_and_another_seed_another() {
    for game in every_game() {
        assert_eq!(hash(&game, 100), hash(&game, 100), "{}", game.name);
        assert_ne!(hash(&game, 100), hash(&Scenario { seed: game.seed + 1, ..game.clone() }, 100), "{}", game.name);
        assert_ne!(hash(&game, 100), hash(&game, 101), "{}", game.name);
    }
}

#[test]
fn no_exact_technique_or_quality_level_changes_the_hash() {
    for game in every_game() {
        let ticks = if game.name == "world" { 3 } else { 150 };
        let expected = hash(&game, ticks);
        for knob in game.kind.knobs.iter().filter(|knob| matches!(knob.kind, KnobKind::Exact | KnobKind::Quality)) {
            let values = if knob.name == "threads" {
                vec![2.into(), 3.into()]
            } else {
                knob.candidates().into_iter().step_by(if knob.needs.is_some() { 4 } else { 1 }).collect()
            };
            for value in values {
                let mut variant = game.clone();
                knob.needs
                    .iter()
                    .chain([&(knob.name.clone(), value.clone())])
                    .for_each(|(name, value)| variant.pin(name, value));
                assert_eq!(hash(&variant, ticks), expected, "{} with {}={value}", game.name, knob.name);
            }
        }
    }
}

#[test]
fn going_back_to_a_snapshot_gives_the_same_future() {
    for game in every_game() {
        let mut runner = Runner::start(&game, puffin::now_ns, Default::default()).unwrap();
        runner.skip_to(70).unwrap();
        let snapshot = runner.simulation.snapshot();
        runner.skip_to(100).unwrap();
        runner.restore(&snapshot);
        runner.skip_to(160).unwrap();
        assert_eq!(format!("{:016x}", runner.simulation.hash().unwrap()), hash(&game, 160), "{}", game.name);
    }
}

#[test]
fn a_steady_tick_allocates_nothing_with_the_default_techniques() {
    for (preset, warm_ticks) in [("tanks", 600), ("tanks-siege", 300), ("swarm", 60), ("particles", 60), ("world", 2)] {
        let mut steady = capture(&scenario(preset, &[]), warm_ticks + 500);
        steady.profile = steady.profile.slice(warm_ticks..u64::MAX);
        assert_eq!(steady.report().counters["allocations"].max, 0.0, "{preset}");
    }
}

#[test]
fn allocations_are_charged_to_the_system_that_makes_them() {
    let heap = report("particles", &["storage=heap", "entities=3000"], 20).counters;
    assert_eq!((heap["allocations.emit"].last, heap["allocations.physics"].last), (50.0, 0.0));
    let fresh = report("swarm", &["reuse_buffers=false"], 20).counters;
    assert!(fresh["allocations.collision"].last > 3.0 && fresh["allocations.physics"].last == 0.0);
}

#[test]
fn systems_run_at_their_periods() {
    let calls = |assignments: &[&str]| {
        let scopes = report("tanks", assignments, 120).scopes;
        ["input", "effects", "ai", "audio"]
            .map(|name| scopes.iter().find(|scope| scope.name == name).map_or(0, |scope| scope.count))
    };
    assert_eq!(calls(&[]), [120; 4]);
    assert_eq!(calls(&["time_slicing=true"]), [120, 40, 60, 30]);
    assert_eq!(calls(&["time_slicing=true", "ai.period=5", "audio.enabled=false"]), [120, 40, 24, 0]);
}

#[test]
fn culling_through_any_index_keeps_exactly_what_is_near_the_view() {
    let mut runner = Runner::start(&scenario("world", &[]), puffin::now_ns, Default::default()).unwrap();
    runner.frame(5, 0.0).unwrap();
    let (region, objects) = (runner.picture.camera().view().grown(50.0), runner.simulation.world.pool(0));
    let expected = (0..10_000).filter(|&row| objects.bounds(row).overlaps(region)).count() as f64;
    for broad_phase in ["brute", "quadtree", "linear-quadtree", "grid", "sweep"] {
        assert_eq!(report("world", &[&format!("broad_phase={broad_phase}")], 5).counters["visible"].last, expected);
    }
    assert_eq!(report("world", &["culling=false"], 1).counters["visible"].last, 10_000.0);
}
