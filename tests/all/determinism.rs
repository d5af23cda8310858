//! What must hold for every registered game.

use framelab::engine::{Input, Key};
use framelab::experiment::{Allowance, check};
use framelab::instrument::Allocated;
use framelab::knobs::Knob;
use framelab::session::{Catalog, Runner, Scenario};

use crate::support::{capture, edit, hash, play, report, scenario, start};

fn every_game() -> Vec<Scenario> {
    let load = |game: &str| {
        scenario(
            game,
            if game == "tanks" {
                &["entities=60", "crowding=3", "optimiser=off"]
            } else {
                &["entities=900"]
            },
        )
    };
    Catalog::built_in()
        .games()
        .iter()
        .map(|game| load(game.name))
        .collect()
}

#[test]
fn one_seed_gives_one_hash_and_another_seed_another() {
    for game in every_game() {
        assert_eq!(hash(&game, 100), hash(&game, 100), "{}", game.name);
        assert_ne!(
            hash(&game, 100),
            hash(
                &Scenario {
                    seed: game.seed + 1,
                    ..game.clone()
                },
                100
            ),
            "{}",
            game.name
        );
        assert_ne!(hash(&game, 100), hash(&game, 101), "{}", game.name);
    }
}

#[test]
fn rewind_is_exact_and_no_exact_technique_or_quality_level_changes_the_hash() {
    for game in every_game() {
        let ticks = if game.name == "world" { 10 } else { 200 };
        let findings = check(&game, ticks, &Allowance::seconds(1e6)).unwrap();
        assert!(
            findings.len() > 3
                && findings
                    .iter()
                    .all(|finding| !finding.has_failed() && finding.ticks_checked == ticks),
            "{}: {findings:#?}",
            game.name
        );
    }
}

/// All that a run shows of itself, apart from its times.
fn signature(scenario: &Scenario, ticks: u64) -> String {
    let report = capture(scenario, ticks).report();
    let mut calls: Vec<_> = report
        .scopes
        .iter()
        .map(|scope| (&scope.name, scope.count))
        .filter(|(name, _)| *name != "own worker")
        .collect();
    calls.sort();
    let counters: Vec<_> = report
        .counters
        .iter()
        .filter(|(name, _)| *name != "memory_bytes")
        .collect();
    let mut zoomed = Runner::start(scenario, puffin::now_ns, Default::default()).unwrap();
    zoomed.viewport.zoom = 4.0;
    format!(
        "{:?} {:?} {calls:?} {counters:?} {:?}",
        zoomed.redraw(0.0),
        report.state_hash,
        report.settings["budget_ms"]
    )
}

#[test]
fn every_knob_has_an_effect() {
    let mut idle = Vec::new();
    for game in every_game() {
        // Of the rest, tests of their own show the effect: they act on time, memory or the GPU.
        let is_tested_here = |knob: &&Knob| {
            ![
                "optimiser",
                "optimise_gameplay",
                "memory_limit_mb",
                "render_scale",
                "boxes",
            ]
            .contains(&&*knob.name)
        };
        for knob in game.kind.knobs.iter().filter(is_tested_here) {
            let mut base = game.clone();
            knob.needs
                .iter()
                .for_each(|(name, value)| base.pin(name, value));
            let mut values = if knob.name == "threads" {
                vec![2.into()]
            } else {
                knob.candidates()
            };
            values.retain(|value| *value != base.settings[&knob.name]);
            let mut changed = base.clone();
            changed.pin(
                &knob.name,
                &values[usize::from(knob.name.ends_with(".period"))],
            );
            if [3, 400]
                .into_iter()
                .all(|ticks| signature(&base, ticks) == signature(&changed, ticks))
            {
                idle.push(format!("{}: {}", game.name, knob.name));
            }
        }
    }
    assert!(idle.is_empty(), "{idle:#?}");
}

#[test]
fn ten_thousand_ticks_on_autopilot_leave_memory_bounded() {
    for game in Catalog::built_in().games() {
        let mut runner = Runner::start(
            &scenario(game.name, &[]),
            puffin::now_ns,
            Default::default(),
        )
        .unwrap();
        let mut play = |ticks: u32| {
            Allocated::during(|| (0..ticks / 50).for_each(|_| drop(runner.frame(50, 0.0).unwrap())))
                .1
                .unwrap()
                .net_bytes
        };
        let (first, rest) = (play(2500), play(7500));
        assert!(
            rest < 64_000 + first / 8,
            "{}: {first} bytes, then {rest} more",
            game.name
        );
    }
}

#[test]
fn a_steady_tick_allocates_nothing_with_the_default_techniques() {
    for (preset, warm_ticks) in [
        ("tanks", 600),
        ("tanks-siege", 300),
        ("swarm", 60),
        ("particles", 60),
        ("world", 2),
        ("shapes", 2),
        ("scene", 300),
        ("flappy", 300),
        ("circle-war", 400),
        ("bouncers", 400),
    ] {
        let mut steady = capture(&scenario(preset, &[]), warm_ticks + 500);
        steady.profile = steady.profile.slice(warm_ticks..u64::MAX);
        assert_eq!(steady.report().counters["allocations"].max, 0.0, "{preset}");
    }
}

#[test]
fn allocations_are_charged_to_the_system_that_makes_them() {
    let heap = report("particles", &["storage=heap", "entities=3000"], 20).counters;
    assert_eq!(
        (
            heap["allocations.emit"].last,
            heap["allocations.physics"].last
        ),
        (50.0, 0.0)
    );
    let fresh = report("swarm", &["reuse_buffers=false"], 20).counters;
    assert!(fresh["allocations.collision"].last > 3.0 && fresh["allocations.physics"].last == 0.0);
}

#[test]
fn systems_run_at_their_periods() {
    let calls = |assignments: &[&str]| {
        let scopes = report("tanks", assignments, 120).scopes;
        ["input", "effects", "ai", "audio"].map(|name| {
            scopes
                .iter()
                .find(|scope| scope.name == name)
                .map_or(0, |scope| scope.count)
        })
    };
    assert_eq!(calls(&[]), [120; 4]);
    assert_eq!(calls(&["time_slicing=true"]), [120, 40, 60, 30]);
    assert_eq!(
        calls(&["time_slicing=true", "ai.period=5", "audio.enabled=false"]),
        [120, 40, 24, 0]
    );
}

#[test]
fn culling_through_any_index_keeps_exactly_what_is_near_the_view() {
    let mut runner =
        Runner::start(&scenario("world", &[]), puffin::now_ns, Default::default()).unwrap();
    runner.frame(5, 0.0).unwrap();
    let (region, objects) = (
        runner.picture.camera().view().grown(50.0),
        runner.simulation.world.pool(0),
    );
    let expected = (0..10_000)
        .filter(|&row| objects.bounds(row).overlaps(region))
        .count() as f64;
    for broad_phase in ["brute", "quadtree", "linear-quadtree", "grid", "sweep"] {
        assert_eq!(
            report("world", &[&format!("broad_phase={broad_phase}")], 5).counters["visible"].last,
            expected
        );
    }
    assert_eq!(
        report("world", &["culling=false"], 1).counters["visible"].last,
        10_000.0
    );
}

#[test]
fn a_system_with_a_period_sees_each_tap_once() {
    for wait in 0..4 {
        let mut game = start("shapes", &["input.period=4"]);
        play(&mut game, Input::default(), wait);
        play(&mut game, Input::default().with(Key::Space), 1);
        assert_eq!(
            play(&mut game, Input::default(), 4)["is_gif_stopped"],
            true,
            "after {wait}"
        );
        assert_eq!(
            play(&mut game, Input::default(), 4)["is_gif_stopped"],
            true,
            "after {wait}"
        );
    }
}

#[test]
fn an_edit_finds_its_entity_where_a_technique_hands_out_other_handles() {
    let mut immediate = start("circle-war", &["entities=200"]);
    (0..400).for_each(|_| immediate.step().unwrap());
    (0..5).for_each(|row| edit(&mut immediate, 1, row, serde_json::json!({"health": 50})));
    immediate.step().unwrap();
    let deferred = Scenario {
        log: immediate.log().to_vec(),
        ..scenario("circle-war", &["entities=200", "removal=deferred"])
    };
    assert_eq!(
        hash(&deferred, 401),
        format!("{:016x}", immediate.hash().unwrap())
    );
}
