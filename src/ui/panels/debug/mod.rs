//! Searching the past, pausing on a condition, stepping by system, and the channels of shapes.

mod changes;

use egui::{RichText, Ui};

use super::Panel;
use crate::debug::{Direction, Found};
use crate::format::printable;
use crate::target::{Capability, Request};
use crate::ui::command::{DebugCommand, Sought};
use crate::ui::context::ViewerContext;
use crate::ui::state::DisplayChange;
use crate::ui::theme;
use crate::ui::widgets::{condition_field, heading, note, swatch};

const SEARCHES: [(&str, Option<Direction>, &str); 3] = [
    (
        "First",
        None,
        "The first moment of history at which it holds",
    ),
    (
        "Previous",
        Some(Direction::Backwards),
        "When it last became true, before the moment on show",
    ),
    (
        "Next",
        Some(Direction::Forwards),
        "When it next becomes true, as far as the game has been played",
    ),
];

#[derive(Default)]
pub(super) struct DebugPanel {
    condition: String,
}

impl Panel for DebugPanel {
    fn choices(&self) -> serde_json::Value {
        self.condition.as_str().into()
    }

    fn restore(&mut self, choices: serde_json::Value) {
        self.condition = choices.as_str().unwrap_or_default().into();
    }
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        if viewer.target.can(Capability::Rewind) {
            self.show_search(ui, viewer);
            show_answer(ui, viewer);
            show_channels(ui, viewer);
            changes::show(ui, viewer);
        } else {
            note(
                ui,
                "Only a hosted game's past can be searched, since that takes an exact replay.",
            );
            show_channels(ui, viewer);
        }
    }
}

impl DebugPanel {
    fn show_search(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        heading(ui, "When did this become true?");
        let hint = "type a field, as in score > 100";
        let is_entered = condition_field(ui, viewer, &mut self.condition, hint, "");
        let search = |direction| {
            let sought = Sought::Condition(self.condition.clone());
            viewer.send(DebugCommand::Search { sought, direction });
        };
        let has_condition = !self.condition.trim().is_empty();
        if is_entered && has_condition {
            search(None);
        }

        ui.horizontal_wrapped(|ui| {
            for (label, direction, hint) in SEARCHES {
                let button = ui.add_enabled(has_condition, egui::Button::new(label));
                if button.on_hover_text(hint).clicked() {
                    search(direction);
                }
            }
            let button = ui.add_enabled(has_condition, egui::Button::new("Break when"));
            if button
                .on_hover_text("Play on, and pause as it becomes true")
                .clicked()
            {
                viewer.send(Request::BreakWhen(Some(self.condition.clone())));
                viewer.send(Request::Play);
            }
        });
        if ui.button("First NaN or broken invariant").clicked() {
            viewer.send(DebugCommand::Search {
                sought: Sought::Fault,
                direction: None,
            });
        }
        if let Some(condition) = &viewer.target.status.progress.break_condition {
            ui.horizontal_wrapped(|ui| {
                if ui.small_button("Remove").clicked() {
                    viewer.send(Request::BreakWhen(None));
                }
                ui.label(format!("Breaks when {}", printable(condition)));
            });
        }
    }
}

fn show_answer(ui: &mut Ui, viewer: ViewerContext<'_>) {
    if viewer.debugger.search.is_some() {
        ui.horizontal(|ui| {
            if ui.button("Cancel").clicked() {
                viewer.send(DebugCommand::CancelSearch);
            }
            ui.spinner();
            ui.label("Playing history again…");
        });
    }
    match &viewer.debugger.answer {
        None => {}
        Some(Err(why)) => _ = ui.colored_label(theme::BAD, printable(why)),
        Some(Ok(search)) => {
            ui.label(RichText::new(printable(&search.sentence())).strong());
            for warning in &search.warnings {
                ui.colored_label(theme::FAIR, printable(warning));
            }
            if let Some(found) = &search.found {
                show_next_steps(ui, viewer, found);
            }
        }
    }
}

fn show_next_steps(ui: &mut Ui, viewer: ViewerContext<'_>, found: &Found) {
    ui.horizontal(|ui| {
        if ui.button("Go there").clicked() {
            viewer.send(DebugCommand::GoToFound(Box::new(found.clone())));
        }
        let has_field = found.path.is_some() || found.handle.is_some();
        if has_field && ui.button("Who changed this?").clicked() {
            viewer.send(DebugCommand::Follow {
                field: found.field.clone(),
                keeps_others: false,
            });
        }
    });
}

fn show_channels(ui: &mut Ui, viewer: ViewerContext<'_>) {
    heading(ui, "Debug shapes");
    let channels = &viewer.target.description.channels;
    if channels.is_empty() {
        note(ui, "This game draws in no channel.");
    }
    for (index, name) in channels.iter().enumerate() {
        ui.horizontal(|ui| {
            let mut is_on = viewer.display.channels.contains(name);
            if ui.checkbox(&mut is_on, printable(name)).changed() {
                let name = name.clone();
                viewer.send(DisplayChange::Channel { name, is_on });
            }
            swatch(ui, theme::channel(index));
        });
    }
}
