//! The whole window without a display, and what a user can do with it.

use std::ops::Range;
use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use strum::VariantArray;

use crate::knobs::Value;
use crate::session::Catalog;
use crate::target::{Request, Source, StartMode, View};
use crate::testing::{scenario, wait_until};
use crate::ui::app::{App, Platform, WINDOW_SIZE};
use crate::ui::command::Command;
use crate::ui::offscreen::SETTLING_ROUNDS;
use crate::ui::panel_id::PanelId;

pub(super) type Window = Harness<'static, App>;

/// A window on a built-in preset, paused after `ticks` ticks.
pub(super) fn open(preset: &str, assignments: &[&str], ticks: u64) -> Window {
    let mut window = open_source(Source::Game(scenario(preset, assignments)));
    run_ticks(&mut window, ticks);
    window
}

pub(super) fn open_source(source: Source) -> Window {
    if let Some(scenario) = source.scenario() {
        scenario.kind.assets.load(|| ());
    }
    let mut window = Harness::builder()
        .with_size(WINDOW_SIZE)
        .wgpu()
        .build_eframe(|creation| new_app(creation, source));
    settle(&mut window);
    window
}

/// An app whose game is paused.
pub(super) fn new_app(creation: &eframe::CreationContext<'_>, source: Source) -> App {
    let platform = Platform::from(creation);
    App::new(platform, Catalog::built_in(), source, StartMode::Paused)
}

// Waiting.

/// Runs frames until the target has done all that was asked, and the panels show it.
pub(super) fn settle(window: &mut Window) {
    for _ in 0..SETTLING_ROUNDS {
        window.step();
        wait_until(|| {
            if window.state().is_working() {
                window.step();
                return false;
            }
            window.state().connection.status().is_settled
        });
    }
    window.step();
}

/// Runs frames until some label contains `text`.
pub(super) fn wait_for_text(window: &mut Window, text: &str) {
    wait_until(|| {
        window.step();
        shows_text(window, text)
    });
}

// Acting.

pub(super) fn run_command(window: &mut Window, command: impl Into<Command>) {
    window.state_mut().run(command.into());
    settle(window);
}

pub(super) fn run_ticks(window: &mut Window, ticks: u64) {
    run_command(window, Request::Step { ticks });
}

pub(super) fn open_every_panel(window: &mut Window) {
    for &panel in PanelId::VARIANTS {
        window.state_mut().run(Command::ShowPanel(panel));
    }
}

pub(super) fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    settle(window);
}

pub(super) fn click_at(window: &mut Window, position: Pos2) {
    drag(window, &[position]);
}

/// Presses at the first point, moves through the rest, and lets go.
pub(super) fn drag(window: &mut Window, path: &[Pos2]) {
    for event in drag_events(PointerButton::Primary, path) {
        window.event(event);
    }
    settle(window);
}

/// The events of a drag along `path`. A path of one point makes a click.
pub(super) fn drag_events(button: PointerButton, path: &[Pos2]) -> Vec<Event> {
    let button_event = |pos, pressed| Event::PointerButton {
        pos,
        button,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let mut events = vec![Event::PointerMoved(path[0]), button_event(path[0], true)];
    for &position in &path[1..] {
        events.push(Event::PointerMoved(position));
    }
    events.push(button_event(path[path.len() - 1], false));
    events
}

pub(super) fn press(window: &mut Window, key: Key) {
    window.key_press(key);
    settle(window);
}

/// Runs the first entry of the command palette that matches `typed`.
pub(super) fn run_from_palette(window: &mut Window, typed: &str) {
    window.key_press_modifiers(Modifiers::COMMAND, Key::P);
    window.run_steps(3);
    window.event(Event::Text(typed.into()));
    press(window, Key::Enter);
}

pub(super) fn drop_file(window: &mut Window, path: &Path) {
    window.input_mut().dropped_files.push(egui::DroppedFile {
        path: Some(path.into()),
        ..Default::default()
    });
    settle(window);
}

// Looking.

/// Whether some widget has exactly this label.
pub(super) fn shows_label(window: &Window, label: &str) -> bool {
    window.query_all_by_label(label).next().is_some()
}

/// Whether some widget's label contains `text`.
pub(super) fn shows_text(window: &Window, text: &str) -> bool {
    window.query_all_by_label_contains(text).next().is_some()
}

pub(super) fn rect_of(window: &Window, label: &str) -> Rect {
    window.get_by_label(label).rect()
}

/// The panels of each tab bar.
pub(super) fn tab_groups(window: &Window) -> Vec<Vec<PanelId>> {
    let leaves = window.state().dock.layout().iter_leaves();
    leaves.map(|(_, leaf)| leaf.tabs.clone()).collect()
}

/// The view that is on show.
pub(super) fn view(window: &Window) -> &View {
    window.state().state.target.view.as_ref().unwrap()
}

/// How many ticks the game on show has run.
pub(super) fn tick(window: &Window) -> u64 {
    window.state().state.target.status.progress.tick
}

/// The value that the window shows for a knob.
pub(super) fn setting(window: &Window, knob: &str) -> Value {
    window.state().state.target.setting(knob).unwrap().clone()
}

pub(super) fn selected_frames(window: &Window) -> Option<Range<u64>> {
    window.state().state.selection.frames.clone()
}

/// A counter's value in the last frame of the capture.
pub(super) fn counter(window: &Window, name: &str) -> f64 {
    window.state().connection.capture().report().counters[name].last
}
