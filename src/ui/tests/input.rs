//! Keys and touches on their way to the game.

use egui::{Event, Key, Modifiers, TouchDeviceId, TouchId, TouchPhase};
use egui_kittest::kittest::Queryable;

use super::harness::{
    Window, open, press, rect_of, run_command, run_ticks, settle, shows_label, tick, view,
    wait_for_text,
};
use crate::engine::{self, Input};
use crate::session::Viewport;
use crate::ui::state::DisplayChange;

const PIXELS_PER_POINT: f32 = 2.0;

/// Puts a finger on the picture, at this share of its width and of its height.
fn touch_picture(window: &Window, id: u64, share: f32) {
    // The accessibility tree is in pixels.
    let position_px = rect_of(window, "game picture").lerp_inside(egui::Vec2::splat(share));
    window.event(Event::Touch {
        device_id: TouchDeviceId(1),
        id: TouchId(id),
        phase: TouchPhase::Start,
        pos: position_px / PIXELS_PER_POINT,
        force: None,
    });
}

/// Runs one tick, and returns the input that it received.
fn input_of_next_tick(window: &mut Window) -> Input {
    settle(window);
    run_ticks(window, 1);
    view(window).input.unwrap()
}

#[test]
fn keys_reach_the_game_and_take_over_from_the_autopilot() {
    let mut window = open("tanks", &["entities=1"], 0);
    window.key_down(Key::A);
    settle(&mut window);
    run_ticks(&mut window, 10);
    window.key_up(Key::A);

    press(&mut window, Key::F10);
    assert_eq!(tick(&window), 11);
    window.get_by_label("280.0");
}

#[test]
fn touches_reach_the_game_in_world_units_at_any_zoom_and_dpi_and_no_key_sticks() {
    let mut window = open("scene", &[], 1);
    window.set_pixels_per_point(PIXELS_PER_POINT);
    let zoomed = Viewport {
        zoom: 2.0,
        ..window.state().state.display.viewport
    };
    run_command(&mut window, DisplayChange::Viewport(zoomed));

    touch_picture(&window, 7, 0.5);
    touch_picture(&window, 8, 0.25);
    settle(&mut window);
    let in_view = view(&window).camera.view();
    let input = input_of_next_tick(&mut window);
    let touches: Vec<_> = input.touches().map(|(_, point)| point).collect();
    assert!(
        touches[0].distance(in_view.center()) < 1.0,
        "{touches:?} in {in_view:?}"
    );
    assert!(
        touches[1].distance(in_view.min + in_view.size() / 4.0) < 1.0,
        "{touches:?} in {in_view:?}"
    );

    window.key_down(Key::W);
    assert!(input_of_next_tick(&mut window).held(engine::Key::W));

    window.input_mut().focused = false;
    let input = input_of_next_tick(&mut window);
    assert!(!input.held(engine::Key::W));
    assert!(input.released(engine::Key::W));
    assert_eq!(input.touches().count(), 0);
}

#[test]
fn escape_closes_a_file_dialog_and_never_reaches_the_game() {
    let mut window = open("tanks", &[], 5);
    window.key_press_modifiers(Modifiers::COMMAND, Key::S);
    wait_for_text(&mut window, "Save 5 frames");

    press(&mut window, Key::Escape);
    assert!(!shows_label(&window, "Save 5 frames"));
    assert!(window.state().connection.status().is_autopilot);
}
