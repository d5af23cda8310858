//! The rules of Circle War.

use glam::{Vec2, vec2};
use serde_json::json;

use super::{click, idle, list, mouse_down_at, press, scene_of};
use crate::engine::Key;
use crate::testing::{capture, play, scenario, start};

const RESTART_BUTTON: Vec2 = vec2(0.0, 90.0);

/// How many dead entities are still stored in each frame of a crowded game.
fn dead_in_each_frame(removal: &str) -> Vec<f64> {
    let crowded = scenario("circle-war", &["entities=300", removal]);
    let profile = capture(&crowded, 400).profile;
    let dead = profile.names.find("dead").unwrap();
    profile
        .frames
        .iter()
        .map(|frame| frame.counter(dead).unwrap())
        .collect()
}

#[test]
fn an_idle_player_is_safe_while_paused_then_loses_and_can_start_again() {
    let mut game = start("circle-war", &[]);
    idle(&mut game, 200);
    let at_pause = press(&mut game, Key::P);
    assert_ne!(at_pause["enemies"], json!([]));

    let paused = idle(&mut game, 50);
    assert_eq!(scene_of(&paused), "Paused");
    assert_eq!(paused["enemies"], at_pause["enemies"]);

    press(&mut game, Key::P);
    assert_eq!(scene_of(&idle(&mut game, 1500)), "Lost");

    let restarted = click(&mut game, RESTART_BUTTON);
    assert_eq!(scene_of(&restarted), "Fighting");
    assert_eq!(restarted["health"], 5);
    assert_eq!(restarted["level"], 1);
}

#[test]
fn the_autopilot_wins_level_by_level() {
    let mut game = start("circle-war", &[]);
    let mut state = game.world.state();
    let mut levels = vec![1];
    while scene_of(&state) == "Fighting" {
        for _ in 0..20 {
            game.step().unwrap();
        }
        state = game.world.state();
        levels.push(state["level"].as_u64().unwrap());
    }

    levels.dedup();
    assert_eq!(levels, [1, 2, 3, 4, 5]);
    assert_eq!(scene_of(&state), "Won");
}

#[test]
fn the_gun_aims_at_the_pointer_on_a_cooldown_and_bullets_die_past_the_edge() {
    let mut game = start("circle-war", &["spawn.enabled=false"]);
    let state = play(&mut game, mouse_down_at(vec2(0.0, -50.0)), 19);
    let bullets = list(&state["bullets"]);
    assert_eq!(bullets.len(), 3);
    assert_eq!(bullets[0]["velocity"], json!([0.0, -9.0]));

    assert_eq!(idle(&mut game, 40)["bullets"], json!([]));
}

#[test]
fn immediate_removal_leaves_no_dead() {
    let dead = dead_in_each_frame("removal=immediate");
    assert!(dead.iter().all(|&count| count == 0.0), "{dead:?}");
}

#[test]
fn deferred_removal_leaves_a_saw_tooth_of_dead() {
    let dead = dead_in_each_frame("removal=deferred");
    for tooth in dead.chunks(60) {
        assert_eq!(tooth[0], 0.0, "{tooth:?}");
        assert!(tooth.is_sorted(), "{tooth:?}");
    }
    assert!(dead[299] > 20.0, "{dead:?}");
}
