//! The panels of samples, and the timeline.

use egui::{Event, vec2};

use super::harness::*;
use crate::capture::Capture;
use crate::target::Source;
use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::panel_id::PanelId;

fn open_text(text: &str) -> Window {
    open_source(Source::File {
        name: "a file".into(),
        capture: Box::new(Capture::from_bytes(text.as_bytes()).unwrap()),
        why_no_game: String::new(),
    })
}

#[test]
fn a_file_of_samples_opens_on_its_functions_which_unfold_to_their_callers() {
    let mut window = open_text("main;physics;solve 3\nmain;ai;solve 1\n");
    assert!(shows_text(&window, "4 samples"));
    assert!(
        !shows_label(&window, "unfold ai"),
        "it takes no time itself, and has nothing to unfold"
    );
    click(&mut window, "unfold solve");
    assert!(shows_label(&window, "unfold ai"));
}

/// The threads of other tests would be sampled as the game's own.
#[test]
fn a_selected_frame_is_profiled_down_to_its_source() {
    let mut test = crate::testing::alone("ui::tests::profiling::profile_a_selected_frame");
    let output = test.output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("1 passed"),
        "{output:?}"
    );
}

#[test]
#[ignore = "it is run in a process of its own"]
fn profile_a_selected_frame() {
    let mut window = open("swarm", &[], 30);
    run_command(&mut window, Command::GoToFrame(20));
    run_command(&mut window, Action::Profile);
    wait_for_text(&mut window, "It covers 1 of 1 ticks (20..21)");
    wait_for_text(&mut window, ", in src/");

    run_command(&mut window, Command::GoToFrame(10));
    assert!(
        !shows_text(&window, "It covers"),
        "the profile is of another frame"
    );
}

#[test]
fn live_samples_reach_the_frames_of_a_game_that_is_stepped() {
    let mut window = open("swarm", &["entities=100000"], 0);
    run_command(&mut window, Action::SampleLive);
    run_ticks(&mut window, 40);
    let profile = window.state().connection.capture().profile.clone();
    assert_eq!(profile.frames.len(), 40);
    assert!(profile.samples().next().is_some());
}

#[test]
fn the_timeline_gives_a_calls_text_and_line() {
    let mut window = open_text(
        "name,src_file,src_line,ns_since_start,exec_time_ns,thread,value\nload,a.cpp,7,0,2000000,1,level 3\n",
    );
    run_command(&mut window, Command::ShowPanel(PanelId::Timeline));
    wait_for_text(&mut window, "Scroll to zoom");
    crate::testing::wait_until(|| {
        window.step();
        shows_label(&window, "timeline")
    });
    // The frames' track and the thread's title are above the call.
    let call = rect_of(&window, "timeline").center_top() + vec2(0.0, 54.0);
    window.event(Event::PointerMoved(call));
    wait_for_text(&mut window, "load: 2.00ms");
    assert!(shows_label(&window, "level 3") && shows_label(&window, "a.cpp:7"));
}
