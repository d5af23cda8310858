//! The workbench driven as a user would, through egui_kittest.

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use framelab::session::Catalog;
use framelab::session::live::Command;
use framelab::ui::{App, offscreen, settle};

use crate::support::{scenario, wait_until};

pub type Window = Harness<'static, App>;

pub fn open(preset: &str, assignments: &[&str], ticks: u64) -> Window {
    let mut window = offscreen(Catalog::built_in(), scenario(preset, assignments));
    run(&mut window, ticks);
    window
}

pub fn run(window: &mut Window, ticks: u64) {
    window.state().bench.send(Command::Step(ticks));
    settle(window);
}

pub fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    settle(window);
}

fn button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    }
}

/// Presses at the first point, moves through the rest, and lets go.
fn drag(window: &mut Window, path: &[Pos2]) {
    let moves = path[1..].iter().map(|&pos| Event::PointerMoved(pos));
    for event in [Event::PointerMoved(path[0]), button(path[0], true)]
        .into_iter()
        .chain(moves)
        .chain([button(path[path.len() - 1], false)])
    {
        window.event(event);
    }
    settle(window);
}

fn type_over(window: &mut Window, text: &str) {
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(Event::Text(text.into()));
    window.key_press(Key::Enter);
    settle(window);
}

fn counter(window: &Window, name: &str) -> f64 {
    window
        .state()
        .bench
        .with_capture(|capture| capture.report().counters[name].last)
}

#[test]
fn switching_a_technique_changes_the_work_and_is_marked_and_measured() {
    let mut window = open("swarm", &[], 10);
    assert!(counter(&window, "pair_tests") < 50_000.0);
    click(&mut window, "brute");
    run(&mut window, 10);
    assert_eq!(counter(&window, "pair_tests"), 499_500.0);
    assert_eq!(
        window.state().bench.timeline.shown.frames[10].markers[0].text,
        "broad_phase sweep → brute"
    );
    assert!(
        window
            .query_by_label_contains("ms since leaving sweep")
            .is_some()
            && window.query_by_label_contains("→ … ms").is_none()
    );
}

#[test]
fn a_clicked_entity_is_selected_can_be_edited_and_is_shown_as_gone() {
    let mut window = open("tanks", &["entities=1"], 1);
    let (picture, camera) = (
        window.get_by_label("game picture").rect(),
        window.state().bench.view.as_ref().unwrap().camera,
    );
    let player_px = camera.px_from_world(framelab::prelude::vec2(300.0, 540.0));
    drag(&mut window, &[picture.min + vec2(player_px.x, player_px.y)]);
    settle(&mut window);
    window.get_by_label("tanks 0v0");
    window
        .get_by_role_and_label(Role::SpinButton, "health")
        .focus();
    settle(&mut window);
    type_over(&mut window, "0");
    // By then the player's slot has a new tenant.
    run(&mut window, 120);
    window.get_by_label("tanks 0v0 is gone");
    window.get_by_label("0v1");
}

#[test]
fn keys_reach_the_game_and_take_over_from_the_autopilot() {
    let mut window = open("tanks", &["entities=1"], 0);
    window.key_down(Key::A);
    settle(&mut window);
    run(&mut window, 10);
    window.key_up(Key::A);
    window.key_press(Key::F10);
    settle(&mut window);
    assert_eq!(window.state().bench.status.tick, 11);
    window.get_by_label("280.0, 540.0");
}

#[test]
fn a_panel_can_be_docked_closed_reopened_and_the_layout_reset() {
    let mut window = open("swarm", &[], 1);
    let (default, together) = (window.state().tab_groups(), |window: &Window| {
        window.state().tab_groups().iter().any(|tabs| {
            ["Spatial", "Frames"]
                .iter()
                .all(|title| tabs.contains(&(*title).into()))
        })
    });
    let (from, to) = (
        window.get_by_label("Spatial tab").rect().center() - vec2(15.0, 0.0),
        window.get_by_label("Frames tab").rect().center(),
    );
    drag(
        &mut window,
        &[
            from,
            from + vec2(-40.0, 40.0),
            from.lerp(to, 0.5),
            to + vec2(2.0, 0.0),
            to,
            to,
        ],
    );
    assert!(together(&window), "{:?}", window.state().tab_groups());
    click(&mut window, "View");
    click(&mut window, "Pools");
    assert!(window.query_by_label("Pools tab").is_none());
    click(&mut window, "View");
    click(&mut window, "Pools");
    window.get_by_label("Pools tab");
    click(&mut window, "View");
    click(&mut window, "Reset layout");
    assert_eq!(window.state().tab_groups(), default);
}

#[test]
fn a_dragged_range_of_frames_is_exported_through_the_dialog() {
    let (mut window, folder) = (open("swarm", &[], 240), tempfile::tempdir().unwrap());
    let graph = window.get_by_label("frame graph").rect();
    drag(
        &mut window,
        &[
            graph.center(),
            graph.center() + vec2(20.0, 0.0),
            graph.center() + vec2(60.0, 0.0),
        ],
    );
    let selected = window.state().bench.timeline.selection.clone().unwrap();
    assert!(selected.start > 100 && selected.end > selected.start + 20);
    window.state_mut().bench.folder = folder.path().into();
    click(&mut window, "File");
    click(&mut window, "Export puffin capture…");
    wait_until(|| {
        window.step();
        window
            .query_by_label_contains("📥  Save")
            .inspect(|save| save.click());
        window.query_by_label_contains("Saved").is_some()
    });
    let view = puffin::FrameView::read(
        &mut std::fs::File::open(folder.path().join("swarm.puffin")).unwrap(),
    )
    .unwrap();
    assert_eq!(
        view.recent_frames()
            .map(|frame| frame.frame_index())
            .collect::<Vec<_>>(),
        selected.collect::<Vec<_>>()
    );
}

#[test]
fn clicking_a_frame_takes_the_game_back_to_it_and_arrows_move_on() {
    let mut window = open("tanks", &[], 240);
    let graph = window.get_by_label("frame graph").rect();
    drag(&mut window, &[graph.center()]);
    let frame = window
        .state()
        .bench
        .timeline
        .selection
        .clone()
        .unwrap()
        .start;
    assert_eq!(window.state().bench.status.tick, frame + 1);
    window.key_press(Key::ArrowLeft);
    settle(&mut window);
    assert_eq!(window.state().bench.status.tick, frame);
    click(&mut window, "Flame graph tab");
    window.get_by_label(&format!("Showing frame {}", frame - 1));
}

#[test]
fn overlays_and_the_query_tool_show_the_index() {
    let mut window = open("swarm", &["broad_phase=quadtree"], 2);
    for label in [
        "Spatial tab",
        "Cells",
        "Bounds",
        "Pairs",
        "Heat map",
        "Query tool",
    ] {
        click(&mut window, label);
    }
    let middle = window.get_by_label("game picture").rect().center();
    drag(
        &mut window,
        &[middle, middle + vec2(20.0, 20.0), middle + vec2(70.0, 70.0)],
    );
    let spatial = &window
        .state()
        .bench
        .view
        .as_ref()
        .unwrap()
        .inspection
        .spatial;
    assert_eq!(
        (
            spatial.bounds.len(),
            spatial.pairs.len() as f64,
            spatial.cells.len()
        ),
        (1000, counter(&window, "pairs"), spatial.size.nodes)
    );
    assert_eq!(
        spatial
            .heat
            .as_ref()
            .unwrap()
            .cells()
            .map(|(_, tests)| tests)
            .sum::<u64>() as f64,
        counter(&window, "pair_tests")
    );
    let (query, region) = (
        spatial.query.as_ref().unwrap(),
        window.state().bench.watch.query.unwrap(),
    );
    assert_eq!(
        query.found,
        spatial
            .bounds
            .iter()
            .filter(|bounds| bounds.overlaps(region))
            .count()
    );
    assert!(query.found > 5 && query.visited < spatial.size.nodes / 4);
}

#[test]
fn one_click_compares_a_technique_and_b_can_be_adopted() {
    let mut window = open("tanks", &[], 30);
    click(&mut window, "compare sprite_cache");
    wait_until(|| !window.state().bench.lab.is_busy());
    settle(&mut window);
    window.get_by_label_contains("Same game:");
    window.get_by_label_contains("of the pixels differ");
    assert_eq!(
        (
            window.state().bench.status.tick,
            &window.state().bench.status.settings["sprite_cache"]
        ),
        (30, &true.into())
    );
    click(&mut window, "Adopt B");
    assert_eq!(
        window.state().bench.status.settings["sprite_cache"],
        false.into()
    );
}

#[test]
fn every_panel_survives_any_size() {
    let mut window = open("tanks", &[], 5);
    window.state_mut().open_every_panel();
    settle(&mut window);
    for title in window.state().tab_groups().concat() {
        crate::comfort::palette(&mut window, &format!("show {title}"));
        for size in [
            vec2(1.0, 1.0),
            vec2(300.0, 200.0),
            vec2(3840.0, 2160.0),
            vec2(1280.0, 800.0),
        ] {
            window.set_size(size);
            window.run_steps(2);
        }
    }
    settle(&mut window);
    assert_eq!(
        (
            window.state().bench.status.tick,
            &window.state().bench.status.trouble
        ),
        (5, &None)
    );
}

#[test]
fn a_tap_within_one_frame_moves_the_history_slider() {
    let mut window = open("swarm", &[], 100);
    let sliders = window
        .get_all_by_role(Role::Slider)
        .map(|slider| slider.rect());
    let middle = sliders
        .min_by(|a, b| a.top().total_cmp(&b.top()))
        .unwrap()
        .center();
    window.input_mut().events.extend([
        Event::PointerMoved(middle),
        button(middle, true),
        button(middle, false),
    ]);
    settle(&mut window);
    assert_eq!(window.state().bench.status.tick, 50);
}
