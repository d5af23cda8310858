//! Closing the window loses nothing that the user made.

use egui::{Key, ViewportEvent, ViewportId};
use egui_kittest::kittest::Queryable;
use tempfile::tempdir;

use super::harness::{
    Window, click, open, press, run_command, run_from_palette, run_ticks, setting, settle,
    shows_label,
};
use crate::ui::command::Command;

fn request_close(window: &mut Window) {
    let viewports = &mut window.input_mut().viewports;
    let root = viewports.entry(ViewportId::ROOT).or_default();
    root.events.push(ViewportEvent::Close);
    settle(window);
}

/// Asks the window to close, and returns whether it asks back. The question stays open.
fn asks_on_quitting(window: &mut Window) -> bool {
    request_close(window);
    shows_label(window, "Quit without saving")
}

/// Asks the window to close, and returns how many sessions it offers to save. It then cancels.
fn offers_on_quitting(window: &mut Window) -> usize {
    request_close(window);
    let offers = window.query_all_by_label("Save…").count();
    press(window, Key::Escape);
    offers
}

fn set_note(window: &mut Window, note: &str) {
    run_command(window, Command::SetNote(note.into()));
}

#[test]
fn quitting_asks_only_about_what_cannot_be_had_again() {
    let mut window = open("tanks", &[], 5);
    assert!(!asks_on_quitting(&mut window));

    run_from_palette(&mut window, "set renderer mesh");
    assert_eq!(setting(&window, "renderer"), "mesh".into());
    assert!(asks_on_quitting(&mut window));
    click(&mut window, "Cancel");

    run_from_palette(&mut window, "restart");
    window.get_by_label_contains("The last recording was not saved");

    run_from_palette(&mut window, "set renderer painter");
    assert!(asks_on_quitting(&mut window));
    click(&mut window, "Quit without saving");
    assert!(!asks_on_quitting(&mut window));
}

#[test]
fn quitting_asks_about_an_edited_note_and_about_every_earlier_session() {
    let folder = tempdir().unwrap();
    let mut window = open("swarm", &[], 3);
    set_note(&mut window, "grid wins");
    window
        .state_mut()
        .record_to(&folder.path().join("a.framelab"));
    window.state_mut().stop_recording();
    settle(&mut window);
    assert_eq!(offers_on_quitting(&mut window), 0);

    set_note(&mut window, "grid lost");
    assert_eq!(offers_on_quitting(&mut window), 1);

    run_from_palette(&mut window, "restart");
    run_ticks(&mut window, 2);
    set_note(&mut window, "second");
    run_from_palette(&mut window, "open world");
    run_from_palette(&mut window, "open bouncers");
    assert_eq!(offers_on_quitting(&mut window), 2);
}

#[test]
#[ignore = "the next test runs it, in a folder of its own"]
fn lose_the_device() {
    let window = open("tanks", &[], 40);
    window.state().save_on_lost_device();
    let device = &window.state().state.render_state.as_ref().unwrap().device;
    device.destroy();
    let _ = device.poll(wgpu::PollType::wait_indefinitely());
}

#[test]
fn a_lost_device_saves_the_session() {
    let folder = tempfile::tempdir().unwrap();
    let ran = crate::testing::alone("ui::tests::quitting::lose_the_device")
        .current_dir(&folder)
        .output()
        .unwrap();
    let saved = crate::capture::Capture::open(&folder.path().join("tanks-unsaved-1.framelab"));
    assert_eq!(saved.unwrap().report().ticks, Some(40), "{ran:?}");
}
