//! The rules of the game that shows a scene graph.

use glam::vec2;

use super::number;
use crate::engine::{Input, Key};
use crate::testing::{play, start};

#[test]
fn the_ship_moves_200_units_a_second_by_keys_or_touch() {
    let key = Input::default().with(Key::D);
    let mut touch = Input::default().with(Key::Finger2);
    touch.fingers[1] = vec2(900.0, 360.0);

    for input in [key, touch] {
        let state = play(&mut start("scene", &[]), input, 60);
        let position = &state["nodes"][0]["position"];
        assert!((number(&position[0]) - 680.0).abs() < 0.01, "{position}");
        assert_eq!(position[1], 360.0);
    }
}
