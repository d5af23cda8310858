//! The rules of Flappy.

use glam::{Vec2, vec2};
use serde_json::{Value, json};

use super::{click, idle, list, number, press, scene_of};
use crate::engine::Key;
use crate::session::Simulation;
use crate::testing::{edit, start};

const PLAY_BUTTON: Vec2 = vec2(207.0, 400.0);
const EMPTY_CORNER: Vec2 = vec2(5.0, 5.0);

/// A game that has gone through the scenes, by their buttons, to the first flap.
fn flying() -> Simulation {
    let mut game = start("flappy", &[]);
    assert_eq!(scene_of(&idle(&mut game, 2)), "Loading");
    assert_eq!(scene_of(&idle(&mut game, 30)), "Title");
    assert_eq!(scene_of(&click(&mut game, EMPTY_CORNER)), "Title");
    assert_eq!(scene_of(&click(&mut game, PLAY_BUTTON)), "Tutorial");
    assert_eq!(scene_of(&press(&mut game, Key::Space)), "Play");
    game
}

/// Flies level at a pair of pipes, and returns the state once the bird could have passed them.
fn fly_at_pipes(upper_height: f64) -> Value {
    let mut game = flying();
    let pair = json!({"left": 170.0, "upper_height": upper_height});
    edit(&mut game, "pipes", 0, pair);

    // A flap every 24 ticks holds the height, near enough.
    idle(&mut game, 23);
    press(&mut game, Key::Space);
    idle(&mut game, 23)
}

/// The state after each tick of a long game on autopilot.
fn states_on_autopilot() -> Vec<Value> {
    let mut game = start("flappy", &[]);
    let mut states = Vec::new();
    for _ in 0..3000 {
        game.step().unwrap();
        states.push(game.world.state());
    }
    states
}

#[test]
fn a_flap_follows_its_arc_and_the_ground_ends_the_game() {
    let mut game = flying();
    for ticks in 2..25 {
        let rise = 10.0 * f64::from(ticks);
        let fall = 0.88 * f64::from(ticks * (ticks - 1)) / 2.0;
        let expected_y = 260.0 - rise + fall;

        let state = idle(&mut game, 1);
        let y = number(&state["bird"][0]["position"][1]);
        assert!((y - expected_y).abs() < 0.01, "tick {ticks}: {y}");
    }

    assert_eq!(scene_of(&idle(&mut game, 60)), "GameOver");
    assert_eq!(scene_of(&click(&mut game, PLAY_BUTTON)), "Tutorial");
}

#[test]
fn passing_a_pair_of_pipes_scores() {
    let state = fly_at_pipes(170.0);
    assert_eq!(state["score"], 1);
    assert_eq!(scene_of(&state), "Play");
}

#[test]
fn hitting_a_pipe_kills() {
    let state = fly_at_pipes(270.0);
    assert_eq!(state["score"], 0);
    assert_eq!(scene_of(&state), "GameOver");
}

#[test]
fn pipes_come_evenly_spaced_and_within_their_range_of_heights() {
    for state in states_on_autopilot() {
        let pairs = list(&state["pipes"]);
        for pair in pairs {
            let upper_height = number(&pair["upper_height"]);
            assert!((50.0..=300.0).contains(&upper_height), "{upper_height}");

            let distance_from_first = number(&pair["left"]) - number(&pairs[0]["left"]);
            assert_eq!(distance_from_first % 200.0, 0.0);
        }
    }
}

#[test]
fn the_autopilot_scores_dies_and_restarts() {
    let states = states_on_autopilot();
    let first_death = states
        .iter()
        .position(|state| scene_of(state) == "GameOver")
        .unwrap();
    assert_eq!(states[first_death]["best"], 12);

    let later_states = &states[first_death..];
    assert!(later_states.iter().any(|state| state["score"] == 1));
}
