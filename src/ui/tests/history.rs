//! Moving through time with the frame graph and the history slider.

use egui::accesskit::Role;
use egui::{Key, PointerButton};
use egui_kittest::kittest::Queryable;

use super::harness::{
    click, click_at, drag_events, open, press, rect_of, selected_frames, settle, tick,
};

#[test]
fn clicking_a_frame_takes_the_game_back_to_it_and_arrows_move_on() {
    let mut window = open("tanks", &[], 240);
    let graph = rect_of(&window, "frame graph");
    click_at(&mut window, graph.center());
    let frame = selected_frames(&window).unwrap().start;
    assert_eq!(tick(&window), frame + 1);

    press(&mut window, Key::ArrowLeft);
    assert_eq!(tick(&window), frame);

    click(&mut window, "Flame graph tab");
    window.get_by_label(&format!("Showing frame {}", frame - 1));
}

#[test]
fn a_tap_within_one_frame_moves_the_history_slider() {
    let mut window = open("swarm", &[], 100);
    let topmost_slider = window
        .get_all_by_role(Role::Slider)
        .map(|slider| slider.rect())
        .min_by(|a, b| a.top().total_cmp(&b.top()))
        .unwrap();

    // The harness would give each event a frame of its own.
    let tap = drag_events(PointerButton::Primary, &[topmost_slider.center()]);
    window.input_mut().events.extend(tap);
    settle(&mut window);
    assert_eq!(tick(&window), 50);
}
