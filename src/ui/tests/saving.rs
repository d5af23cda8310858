//! Saving, exporting and recording the frames on show.

use std::fs::File;

use egui::{Event, Key, Modifiers, vec2};
use egui_kittest::kittest::Queryable;
use tempfile::tempdir;

use super::harness::{
    click, drag, open, rect_of, run_from_palette, run_ticks, selected_frames, settle, shows_text,
};
use crate::capture::Capture;
use crate::target::Request;
use crate::testing::wait_until;
use crate::ui::command::Command;

/// The label of the file dialog's button.
const SAVE_BUTTON: &str = "📥  Save";

#[test]
fn a_dragged_range_of_frames_is_exported_through_the_dialog() {
    let folder = tempdir().unwrap();
    let mut window = open("swarm", &[], 240);
    window.state_mut().state.folder = folder.path().into();

    let middle = rect_of(&window, "frame graph").center();
    let path = [middle, middle + vec2(20.0, 0.0), middle + vec2(60.0, 0.0)];
    drag(&mut window, &path);
    let selected = selected_frames(&window).unwrap();
    assert!(selected.start > 100, "{selected:?}");
    assert!(selected.end > selected.start + 20, "{selected:?}");

    click(&mut window, "File");
    click(&mut window, "Export puffin capture…");
    wait_until(|| {
        window.step();
        if let Some(button) = window.query_by_label_contains(SAVE_BUTTON) {
            button.click();
        }
        shows_text(&window, "Saved")
    });

    let mut file = File::open(folder.path().join("swarm.puffin")).unwrap();
    let exported = puffin::FrameView::read(&mut file).unwrap();
    let indices: Vec<u64> = exported
        .recent_frames()
        .map(|frame| frame.frame_index())
        .collect();
    assert_eq!(indices, selected.collect::<Vec<_>>());
}

#[test]
fn a_save_holds_what_there_was_when_it_was_asked_for() {
    let folder = tempdir().unwrap();
    let mut window = open("swarm", &[], 30);
    window.state_mut().state.folder = folder.path().into();
    window.key_press_modifiers(Modifiers::COMMAND, Key::S);
    settle(&mut window);
    window.get_by_label("Save 30 frames");

    run_ticks(&mut window, 25);
    window.event(Event::PointerGone);
    click(&mut window, SAVE_BUTTON);
    window.get_by_label_contains("Saved 30 frames");

    let saved = Capture::open(&folder.path().join("swarm.framelab")).unwrap();
    let report = saved.report();
    assert_eq!(report.frames, Some(30));
    assert_eq!(report.ticks, Some(30));
    assert!(report.state_hash.is_some());
}

#[test]
fn a_recording_can_be_read_while_it_grows_and_is_whole_once_stopped() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("tape.framelab");
    let mut window = open("bouncers", &[], 1);
    run_from_palette(&mut window, "play");

    window.state_mut().record_to(&path);
    wait_until(|| {
        window.step();
        Capture::open(&path).is_ok()
    });

    run_from_palette(&mut window, "stop rec");
    assert_eq!(Capture::open(&path).unwrap().notices, Vec::<String>::new());
}

#[test]
fn a_recording_grows_with_its_note_while_the_window_does_not_run() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("hidden.framelab");
    let mut window = open("swarm", &[], 1);
    let app = window.state_mut();
    app.record_to(&path);
    wait_until(|| path.exists());

    app.run(Request::Step { ticks: 40 }.into());
    app.run(Command::SetNote("typed later".into()));
    wait_until(|| {
        let Ok(recorded) = Capture::open(&path) else {
            return false;
        };
        recorded.profile.frames.len() == 41 && recorded.details.note == "typed later"
    });
}
