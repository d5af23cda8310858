//! Moving through time with the frame graph and the time bar.

use egui::{Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;

use super::harness::{
    click, click_at, drag, drag_events, open, press, rect_of, selected_frames, settle, tick,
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

    click(&mut window, "Profile workspace");
    window.get_by_label(&format!("Showing frame {}", frame - 1));
}

#[test]
fn a_tap_on_the_time_bar_takes_the_game_and_the_flame_graph_there() {
    let mut window = open("swarm", &[], 100);
    click(&mut window, "Profile workspace");
    let bar = rect_of(&window, "time bar");

    // The harness would give each event a frame of its own.
    let tap = drag_events(PointerButton::Primary, &[bar.center()]);
    window.input_mut().events.extend(tap);
    settle(&mut window);
    assert_eq!(tick(&window), 50);
    window.get_by_label("Showing frame 49");

    click(&mut window, "Back");
    assert_eq!(tick(&window), 49);
    window.get_by_label("Showing frame 48");
}

#[test]
fn a_drag_with_shift_on_the_time_bar_selects_frames() {
    let mut window = open("swarm", &[], 100);
    let bar = rect_of(&window, "time bar");
    let at = |share| bar.left_center().lerp(bar.right_center(), share);

    window.input_mut().modifiers = Modifiers::SHIFT;
    drag(&mut window, &[at(0.2), at(0.4), at(0.6)]);
    assert_eq!(selected_frames(&window), Some(19..60));
    assert_eq!(tick(&window), 100);
}
