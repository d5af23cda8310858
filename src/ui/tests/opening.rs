//! Traces, recordings and presets that are dropped on the window.

use std::fs::{self, File};
use std::path::Path;
use std::time::UNIX_EPOCH;

use egui_kittest::kittest::Queryable;
use serde_json::json;
use tempfile::tempdir;

use super::harness::{
    Window, click, drop_file, open, run_command, run_from_palette, selected_frames, settle, tick,
    wait_for_text,
};
use crate::capture::Destination;
use crate::testing::{capture, scenario};
use crate::ui::command::Command;

/// Writes a Chrome trace of 200 calls of `loop`, in every fiftieth of which `gc` is slow.
fn write_trace(path: &Path) {
    let mut events = Vec::new();
    for frame in 0..200 {
        let start_us = frame * 20_000;
        let gc_us = if frame % 50 == 25 { 8100 } else { 100 };
        events.push(json!({"ph": "X", "name": "loop", "ts": start_us, "dur": gc_us + 900}));
        events.push(json!({"ph": "X", "name": "gc", "ts": start_us, "dur": gc_us}));
    }
    fs::write(path, json!(events).to_string()).unwrap();
}

/// Cuts the trace on show into frames, at each call of `loop`.
fn cut_frames_at_loop(window: &mut Window) {
    let menu = window.get_all_by_value("A frame is a call of…").next();
    menu.unwrap().click();
    settle(window);
    click(window, "loop (200 calls)");
}

#[test]
fn a_dropped_trace_can_be_framed_explained_and_diffed() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("trace");
    write_trace(&path);
    let mut window = open("swarm", &[], 1);
    drop_file(&mut window, &path);
    window.get_by_label("Milliseconds, over the whole trace");

    cut_frames_at_loop(&mut window);
    click(&mut window, "Diff tab");
    click(&mut window, "Take as old");
    for cell in ["50 frames", "    8.10", "   0.100"] {
        window.get_by_label(cell);
    }
    click(&mut window, "Go to 175");
    click(&mut window, "Take as new");
    assert_eq!(selected_frames(&window), Some(175..176));
    window.get_by_label("+3015.4%");
}

#[test]
fn a_file_that_cannot_be_read_says_why_and_leaves_the_frames_on_show() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("trace");
    write_trace(&path);
    let mut window = open("swarm", &[], 1);
    drop_file(&mut window, &path);
    cut_frames_at_loop(&mut window);

    fs::write(&path, "nonsense").unwrap();
    drop_file(&mut window, &path);
    window.get_by_label_contains("line 1");
    assert_eq!(window.state().state.timeline.all, 0..200);
}

#[test]
fn a_recording_is_checked_rewound_and_its_frames_run_again() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("r.framelab");
    let mut recorded = capture(&scenario("tanks", &[]), 120);
    Destination::new(&path).unwrap().save(&recorded).unwrap();
    let mut window = open("swarm", &[], 1);
    drop_file(&mut window, &path);
    wait_for_text(&mut window, "agrees with the recording");

    run_command(&mut window, Command::GoToFrame(70));
    click(&mut window, "Spikes tab");
    assert_eq!(tick(&window), 71);
    click(&mut window, "Run this frame again");
    wait_for_text(&mut window, "allocations are reproduced");

    recorded.run.as_mut().unwrap().seed += 1;
    Destination::new(&path).unwrap().save(&recorded).unwrap();
    drop_file(&mut window, &path);
    wait_for_text(&mut window, "differs from the recording at tick 120");
}

#[test]
fn a_preset_reloads_when_it_is_saved_and_is_then_a_recent_file() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    fs::write(&path, "game = 'swarm'").unwrap();
    // Two writes in quick succession could get the same time.
    let file = File::options().write(true).open(&path).unwrap();
    file.set_modified(UNIX_EPOCH).unwrap();
    drop(file);
    let mut window = open("tanks", &[], 1);
    drop_file(&mut window, &path);

    fs::write(&path, "game = 'bouncers'\ndescription = 'saved again'").unwrap();
    wait_for_text(&mut window, "saved again");

    run_from_palette(&mut window, "open world");
    run_from_palette(&mut window, "open mine");
    let game = window.state().connection.local_game().unwrap();
    assert_eq!(game.scenario().kind.name, "bouncers");
}
