//! The games' rules, through scripted input and the inspectors' view of the state.

mod allocations;
mod bouncers;
mod circle_war;
mod every_game;
mod flappy;
mod kit;
mod particles;
mod scene;
mod shapes;
mod swarm;
mod tanks;
mod world;

use glam::Vec2;
use serde_json::Value;

use crate::engine::{Input, Key};
use crate::session::Simulation;
use crate::testing::play;

/// Runs some ticks with nothing pressed, and returns the state after them.
fn idle(game: &mut Simulation, ticks: u32) -> Value {
    play(game, Input::default(), ticks)
}

/// Runs some ticks with a key down, and returns the state after them.
fn hold(game: &mut Simulation, key: Key, ticks: u32) -> Value {
    play(game, Input::default().with(key), ticks)
}

/// Runs one tick with a key down, and returns the state after it.
fn press(game: &mut Simulation, key: Key) -> Value {
    hold(game, key, 1)
}

/// Runs one tick with the mouse button down at a point, and returns the state after it.
fn click(game: &mut Simulation, point: Vec2) -> Value {
    play(game, mouse_down_at(point), 1)
}

fn mouse_down_at(point: Vec2) -> Input {
    Input::default().pointing_at(point).with(Key::MouseLeft)
}

/// The scene that a game with several is in, such as "Title".
fn scene_of(state: &Value) -> &str {
    state["stage"]["scene"].as_str().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
