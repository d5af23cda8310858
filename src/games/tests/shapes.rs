//! The rules of Shapes.

use glam::{Vec2, vec2};

use super::{click, idle, list, number};
use crate::engine::{Input, Key};
use crate::testing::{play, start};

#[test]
fn a_tap_shorter_than_a_tick_is_seen_once_and_the_gif_stops() {
    let mut tap = Input::default().with(Key::Space);
    tap.set(Key::Space, false);
    let mut game = start("shapes", &[]);
    idle(&mut game, 5);

    let state = play(&mut game, tap, 10);
    assert_eq!(state["is_gif_stopped"], true);
    assert_eq!(state["gif_ticks"], 5);
}

#[test]
fn a_drag_paints_the_rectangles_under_it_and_no_others() {
    const BRUSH_RADIUS: f32 = 36.0;
    let pointer = vec2(300.0, 600.0);
    let mut game = start("shapes", &[]);
    let before = game.world.state();
    let after = click(&mut game, pointer);
    assert_ne!(before["rectangles"], after["rectangles"]);

    let old_rectangles = list(&before["rectangles"]);
    let new_rectangles = list(&after["rectangles"]);
    for (old, new) in old_rectangles.iter().zip(new_rectangles) {
        let center: Vec2 = serde_json::from_value(old["center"].clone()).unwrap();
        let reach = number(&old["reach"]) as f32;
        let is_under_brush = center.distance(pointer) <= BRUSH_RADIUS + reach;
        if is_under_brush {
            assert_eq!(new["color"], 0);
        } else {
            assert_eq!(new["color"], old["color"]);
        }
    }
}
