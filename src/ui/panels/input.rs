//! What the last tick received from the player, and the latest presses and releases.

use egui::Ui;
use glam::Vec2;
use strum::VariantArray;

use super::Panel;
use crate::capture::{LogEntry, LogEvent};
use crate::engine::{Input, Key};
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{Table, note, show_figures};

const PRESSES_SHOWN: usize = 8;
/// The log is searched this far back for presses.
const ENTRIES_SEARCHED: usize = 2000;

#[derive(Default)]
pub(super) struct InputPanel;

impl Panel for InputPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let Some(view) = &viewer.target.view else {
            return;
        };
        match view.input {
            Some(input) => {
                show_current_input(ui, input);
                ui.separator();
                show_latest_presses(ui, viewer);
            }
            // A tick on autopilot receives no input.
            None => note(
                ui,
                "The autopilot is playing. A key press or a click in the game takes over.",
            ),
        }
    }
}

fn show_current_input(ui: &mut Ui, input: Input) {
    let mut rows = vec![
        ("held", list_keys(|key| input.held(key))),
        (
            "pointer",
            input.pointer.map(describe_point).unwrap_or_default(),
        ),
    ];
    for (finger, point) in input.touches() {
        let finger_name = <&str>::from(finger);
        rows.push((finger_name, describe_point(point)));
    }
    show_figures(ui, "input", rows);
}

/// The log has every press, also those of frames that the window never showed.
fn show_latest_presses(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let present_tick = viewer.target.status.progress.tick;
    let presses = viewer.target.with_capture(|capture| match &capture.run {
        Some(run) => latest_presses(&run.log, present_tick),
        None => Vec::new(),
    });
    let mut table = Table::new("presses", ["tick", "pressed", "released"]).text_columns(3);
    for (tick, input) in presses {
        let pressed = list_keys(|key| input.pressed(key));
        let released = list_keys(|key| input.released(key));
        table.add_row([tick.to_string(), pressed, released]);
    }
    table.show(ui);
}

fn describe_point(point: Vec2) -> String {
    format!("{:.1}, {:.1}", point.x, point.y)
}

/// The names of the keys for which `is_included` is true.
fn list_keys(is_included: impl Fn(Key) -> bool) -> String {
    let names: Vec<&str> = Key::VARIANTS
        .iter()
        .filter(|&&key| is_included(key))
        .map(<&str>::from)
        .collect();
    names.join(" ")
}

/// The last ticks before `end_tick` in which a key went down or up, newest first, each with its
/// input.
fn latest_presses(log: &[LogEntry], end_tick: u64) -> Vec<(u64, Input)> {
    let past = &log[..log.partition_point(|entry| entry.tick < end_tick)];
    let mut presses = Vec::new();
    for entry in past.iter().rev().take(ENTRIES_SEARCHED) {
        if let LogEvent::Input(Some(input)) = entry.event
            && Key::VARIANTS
                .iter()
                .any(|&key| input.pressed(key) || input.released(key))
        {
            presses.push((entry.tick, input));
        }
        if presses.len() == PRESSES_SHOWN {
            break;
        }
    }
    presses
}
