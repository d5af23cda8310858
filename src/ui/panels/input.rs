use egui::Ui;
use strum::VariantArray;

use super::{Home, Panel};
use crate::capture::Event;
use crate::engine::{Input, Key};
use crate::ui::{Bench, widgets};

const EVENTS_SHOWN: usize = 8;
const ENTRIES_SEARCHED: usize = 2000;

#[derive(Default)]
pub(super) struct InputPanel;

fn keys(input: Input, test: fn(&Input, Key) -> bool) -> String {
    Key::VARIANTS
        .iter()
        .filter(|&&key| test(&input, key))
        .map(<&str>::from)
        .collect::<Vec<_>>()
        .join(" ")
}

impl Panel for InputPanel {
    fn title(&self) -> &'static str {
        "Input"
    }

    fn home(&self) -> Home {
        Home::Right
    }

    fn starts_open(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(view) = &bench.view else {
            return widgets::needs_game(ui);
        };
        let Some(input) = view.input else {
            return widgets::note(
                ui,
                "The autopilot is playing. A key press or a click in the game takes over.",
            );
        };
        let point = |at: glam::Vec2| format!("{:.1}, {:.1}", at.x, at.y);
        let state = [
            ("held", keys(input, Input::held)),
            ("pointer", input.pointer.map(point).unwrap_or_default()),
        ];
        widgets::figures(
            ui,
            "input",
            state.into_iter().chain(
                input
                    .touches()
                    .map(|(finger, at)| (finger.into(), point(at))),
            ),
        );
        // The log has every press, also those of frames that the window never showed.
        let mut rows = Vec::from([["tick", "pressed", "released"].map(String::from).into()]);
        bench.with_capture(|capture| {
            let past = capture.run.iter().flat_map(|run| {
                run.log[..run
                    .log
                    .partition_point(|entry| entry.tick < bench.status.tick)]
                    .iter()
                    .rev()
            });
            let changes = past
                .take(ENTRIES_SEARCHED)
                .filter_map(|entry| match entry.event {
                    Event::Input(Some(input)) => Some(vec![
                        entry.tick.to_string(),
                        keys(input, Input::pressed),
                        keys(input, Input::released),
                    ]),
                    _ => None,
                });
            rows.extend(
                changes
                    .filter(|row| !row[1].is_empty() || !row[2].is_empty())
                    .take(EVENTS_SHOWN),
            );
        });
        ui.separator();
        widgets::table(ui, "presses", 3, rows);
    }
}
