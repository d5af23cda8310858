//! The games' rules, through scripted input and the inspectors' view of the state.

use framelab::prelude::*;
use framelab::session::{Catalog, Simulation};
use serde_json::{Value, json};

use crate::support::{capture, edit, play, report, scenario, start};

/// The player and one motionless enemy. The lane along the top is always open.
fn duel(shell_speed: &str) -> Simulation {
    let mut game = start("tanks", &["entities=1", "ai.enabled=false", shell_speed]);
    edit(
        &mut game,
        0,
        0,
        json!({"position": [20.0, 20.0], "heading": "right"}),
    );
    edit(
        &mut game,
        0,
        1,
        json!({"position": [400.0, 20.0], "shield_ticks": 0, "health": 1}),
    );
    game
}

#[test]
fn keys_drive_the_tank_and_walls_and_tanks_stop_it() {
    let x = |state: Value| state["tanks"][0]["position"][0].as_f64().unwrap();
    let mut game = duel("shell_speed=6");
    assert_eq!(x(play(&mut game, Input::default().with(Key::D), 10)), 40.0);
    assert!((368.0..=370.0).contains(&x(play(&mut game, Input::default().with(Key::Right), 400))));
    assert!((15.0..=17.0).contains(&x(play(&mut game, Input::default().with(Key::A), 400))));
}

#[test]
fn a_shell_of_any_speed_hits_the_tank_in_its_way() {
    for speed in ["shell_speed=6", "shell_speed=77", "shell_speed=500"] {
        assert_eq!(
            play(&mut duel(speed), Input::default().with(Key::Space), 75)["score"],
            100,
            "{speed}"
        );
    }
}

#[test]
fn a_wall_stops_a_shell_of_any_speed_and_bricks_crumble() {
    for speed in ["shell_speed=6", "shell_speed=500"] {
        // The base and its bricks lie between the two.
        let mut game = duel(speed);
        edit(&mut game, 0, 0, json!({"position": [300.0, 580.0]}));
        edit(&mut game, 0, 1, json!({"position": [540.0, 580.0]}));
        let (before, after) = (
            game.world.state(),
            play(&mut game, Input::default().with(Key::Space), 200),
        );
        let tiles = |state: &Value| state["terrain"]["tiles"].as_array().unwrap().clone();
        assert_eq!(
            tiles(&before)
                .iter()
                .zip(tiles(&after))
                .filter(|(was, is)| **was != *is)
                .count(),
            4,
            "{speed}"
        );
        assert_eq!(
            (&after["score"], &after["base_health"]),
            (&json!(0), &json!(6)),
            "{speed}"
        );
    }
}

#[test]
fn the_last_wave_wins_and_enter_starts_again() {
    let mut game = duel("shell_speed=500");
    let mut state = game.world.state();
    while state["phase"] == "Fighting" && game.tick() < 20_000 {
        if game.world.pool(0).stats().live > 1 {
            edit(
                &mut game,
                0,
                1,
                json!({"position": [400.0, 20.0], "shield_ticks": 0, "health": 1}),
            );
        }
        state = play(&mut game, Input::default().with(Key::Space), 30);
    }
    assert_eq!(
        (&state["phase"], &state["wave"]),
        (&json!("Won"), &json!(5))
    );
    play(&mut game, Input::default(), 100);
    let state = play(&mut game, Input::default().with(Key::Enter), 1);
    assert_eq!(
        (&state["phase"], &state["wave"], &state["score"]),
        (&json!("Fighting"), &json!(1), &json!(0))
    );
}

#[test]
fn an_idle_player_loses_and_the_autopilot_scores() {
    assert_eq!(
        play(&mut start("tanks", &[]), Input::default(), 6000)["phase"],
        "Lost"
    );
    let mut piloted = start("tanks", &[]);
    let best = (0..6000)
        .filter_map(|tick| {
            piloted
                .step()
                .ok()
                .filter(|()| tick % 100 == 0)
                .and_then(|()| piloted.world.state()["score"].as_u64())
        })
        .max();
    assert!(best >= Some(500), "{best:?}");
}

#[test]
fn each_quality_level_does_less_work() {
    let [low, medium, high] = ["low", "medium", "high"].map(|level| {
        report(
            "tanks",
            &["optimiser=off", "crowding=4", &format!("quality={level}")],
            600,
        )
    });
    assert_eq!(
        [&low, &medium, &high].map(|report| report.pools[2].stats.high_water),
        [50, 100, 200]
    );
    assert!(
        low.counters["vertices"].mean < medium.counters["vertices"].mean
            && medium.counters["vertices"].mean < high.counters["vertices"].mean
    );
    assert_eq!(
        (
            &low.settings["effects"],
            medium.settings["render_scale"].as_number()
        ),
        (&"none".into(), Some(0.9))
    );
}

#[test]
fn the_swarm_has_its_stated_density() {
    for (layout, expected) in [
        ("uniform", 0.4..0.5),
        ("clustered", 6.0..8.5),
        ("line", 0.9..1.1),
        ("coincident", 7.5..16.0),
    ] {
        let pairs =
            report("swarm", &["entities=20000", &format!("layout={layout}")], 1).counters["pairs"]
                .last;
        assert!(expected.contains(&(pairs / 20_000.0)), "{layout}: {pairs}");
    }
}

#[test]
fn a_click_adds_fifty_sparks_where_it_lands() {
    let mut click = Input::default().with(Key::MouseLeft);
    click.pointer = Some(vec2(5.0, 5.0));
    let sparks = play(&mut start("particles", &["entities=1"]), click, 3)["sparks"]
        .as_array()
        .unwrap()
        .clone();
    assert!(
        sparks.len() == 50
            && sparks
                .iter()
                .all(|spark| spark["position"][0].as_f64().unwrap() < 15.0)
    );
}

#[test]
fn every_preset_runs() {
    for name in Catalog::built_in().preset_names() {
        assert_eq!(
            capture(&scenario(name, &[]), 2).profile.frames.len(),
            2,
            "{name}"
        );
    }
}
