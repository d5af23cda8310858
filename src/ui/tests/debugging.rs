//! Tracing planted bugs through the window.

use egui::accesskit::Role;
use egui::{Event, Key};
use egui_kittest::kittest::Queryable;

use super::harness::{
    Window, click, click_at, open, open_source, press, run_command, run_ticks, settle, shows_text,
    tick, view, wait_for_text,
};
use crate::debug::Cause;
use crate::engine::PoolId;
use crate::target::{EntityId, Request, Source};
use crate::testing::{Belt, belt};
use crate::ui::command::Command;

fn open_belt(ticks: u64) -> Window {
    let mut window = open_source(Source::Game(belt()));
    run_ticks(&mut window, ticks);
    click(&mut window, "Debug workspace");
    window
}

fn rock(handle: &str) -> EntityId {
    EntityId {
        pool: PoolId::new(0),
        handle: handle.parse().unwrap(),
    }
}

/// Types into the field that has this hint while it is empty.
fn type_into(window: &mut Window, hint: &str, text: &str) {
    let mut fields = window.get_all_by_role(Role::TextInput);
    let has_hint = |field: &egui_kittest::Node<'_>| {
        egui_kittest::kittest::NodeT::accesskit_node(field)
            .data()
            .placeholder()
            .is_some_and(|known| known.contains(hint))
    };
    fields.find(has_hint).unwrap().focus();
    drop(fields);
    settle(window);
    window.event(Event::Text(text.into()));
    settle(window);
}

#[test]
fn a_nan_is_flagged_unasked_and_one_click_lands_on_it() {
    let mut window = open_belt(401);
    // A long pause between two looks may pass over the first ticks that have it.
    while !shows_text(&window, "In tick 401, after the system `magnets`") {
        assert!(tick(&window) < 770);
        run_ticks(&mut window, 1);
    }
    click(&mut window, "Show it");
    wait_for_text(&mut window, "What magnets changed in tick 401");
    assert_eq!(window.state().state.selection.entity, Some(rock("17v0")));
    assert!(shows_text(&window, "→ [NaN, NaN]"));

    // The position is still a number here, and is not after the next system.
    let x_of = |window: &Window| {
        let entity = view(window).inspection.entity.as_ref().unwrap();
        entity.state.as_ref().unwrap().fields["body"]["position"][0].as_f64()
    };
    assert_eq!(x_of(&window), Some(400.0));
    press(&mut window, Key::F3);
    assert_eq!(x_of(&window), None);
    press(&mut window, Key::F2);
    assert_eq!(x_of(&window), Some(400.0));
}

#[test]
fn a_path_is_completed_and_the_game_breaks_on_the_condition() {
    let mut window = open_belt(2);
    type_into(&mut window, "type a field", "gun.sh");
    press(&mut window, Key::Tab);
    window.event(Event::Text(" == 2".into()));
    settle(&mut window);
    click(&mut window, "Break when");
    wait_for_text(
        &mut window,
        "In tick 21, after the system `shoot`, gun.shots is 2.",
    );
    settle(&mut window);

    let progress = &window.state().state.target.status.progress;
    assert!(progress.is_paused);
    assert_eq!(
        progress.place.map(|place| (place.tick, place.cause)),
        Some((21, Cause::System(0)))
    );
}

#[test]
fn enter_starts_a_search_and_does_not_take_over_from_the_autopilot() {
    let mut window = open("tanks", &[], 30);
    click(&mut window, "Debug workspace");
    type_into(&mut window, "type a field", "phase_ticks == 9");
    press(&mut window, Key::Enter);
    wait_for_text(&mut window, "phase_ticks is 9");
    assert!(window.state().state.target.status.is_autopilot);
}

#[test]
fn a_click_on_a_field_lists_its_writes_and_a_refused_edit_stops_nothing() {
    let mut window = open_belt(12);
    run_command(&mut window, Command::SelectEntity(Some(rock("23v0"))));
    let number = window
        .get_by_role_and_label(Role::SpinButton, "health")
        .rect();
    let title = window.get_by_label("rocks 23v0").rect();
    click_at(
        &mut window,
        egui::pos2(title.left() + 10.0, number.center().y),
    );
    wait_for_text(&mut window, "102, was 101");

    let edit = Request::Edit {
        entity: rock("23v0"),
        pointer: "/health".into(),
        value: 300.into(),
    };
    run_command(&mut window, edit);
    assert!(shows_text(&window, "expected u8"));
    assert_eq!(window.state().state.target.status.progress.trouble, None);
}

#[test]
fn log_lines_do_not_repeat_on_replay_and_a_channel_shows_in_the_past() {
    let mut window = open_belt(45);
    run_command(&mut window, Request::Seek { tick: 10 });
    run_ticks(&mut window, 20);
    click(&mut window, "Debug workspace");
    let lines = view(&window).debugging.log.as_ref().unwrap();
    assert_eq!(
        lines.iter().map(|line| line.tick).collect::<Vec<_>>(),
        [1, 21, 41]
    );

    assert_eq!(view(&window).debugging.shapes.len(), 0);
    click(&mut window, "pull");
    assert_eq!(view(&window).debugging.shapes.len(), 1);
}

#[test]
fn a_table_is_filtered_by_a_condition_and_sorted_by_a_click() {
    let mut window = open_belt(5);
    type_into(&mut window, "filter by", "body.position.x < 400");
    click(&mut window, "body.position.x");

    let page = view(&window).inspection.page.as_ref().unwrap();
    let xs: Vec<f64> = page
        .rows
        .iter()
        .map(|row| row.fields["body"]["position"][0].as_f64().unwrap())
        .collect();
    assert!(
        xs.len() > 5 && xs.is_sorted() && xs.iter().all(|&x| x < 400.0),
        "{xs:?}"
    );
    let matches = page.matches.clone().unwrap().unwrap();
    assert_eq!(matches.bounds.len(), matches.count);
}

#[test]
fn a_panic_leaves_the_state_just_before_it_on_show() {
    let mut window = open_source(Source::Game(belt().with(&["panic_tick=5"]).unwrap()));
    run_ticks(&mut window, 10);
    run_command(&mut window, Command::SelectEntity(Some(rock("23v0"))));
    assert!(shows_text(&window, "`cleanup`"));
    // `repair` has run in the fifth tick, before the system that panicked.
    let entity = view(&window).inspection.entity.as_ref().unwrap();
    assert_eq!(entity.state.as_ref().unwrap().fields["health"], 101);
}

#[test]
fn a_nan_in_an_opened_recording_is_flagged_without_playing_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bug.framelab");
    let played = open_belt(420);
    let capture = played.state().connection.capture().clone();
    let destination = crate::capture::Destination::new(&path).unwrap();
    destination.save(&capture).unwrap();

    let catalog = crate::session::Catalog::default().game::<Belt>();

    let mut window = open_source(Source::read(&catalog, path.to_str().unwrap()).unwrap());
    wait_for_text(&mut window, "In tick 401, after the system `magnets`");
}
