//! The dialogs that take over the window for a moment. Each of them breaks when it is done.

use std::ops::ControlFlow;

use egui::{Key, Ui};
use parking_lot::Mutex;

use super::palette::Palette;
use crate::ui::action::Action;
use crate::ui::command::FileCommand;
use crate::ui::context::ViewerContext;
use crate::ui::saving::Sessions;
use crate::ui::widgets::Table;

/// What can be done with the pointer, and how.
const GESTURES: [[&str; 2]; 8] = [
    [
        "Select an entity",
        "click it, or right-click in a game that takes clicks",
    ],
    ["Pan and zoom the game", "drag, and the wheel or a pinch"],
    ["Rewind to a frame", "click it in the frame graph"],
    [
        "Next or previous frame",
        "→ and ← after a click in the graph",
    ],
    ["Select a range of frames", "drag in the graph"],
    [
        "Zoom and pan the graph",
        "the wheel, and Shift with the wheel",
    ],
    [
        "Move a panel",
        "drag its tab; right-click it to float or close it",
    ],
    ["Open a file", "drop it on the window"],
];

pub(in crate::ui) enum Dialog {
    Palette(Palette),
    Shortcuts,
    Attach {
        address: String,
    },
    /// Asks what is to become of unsaved work before the window closes.
    Unsaved,
}

impl Dialog {
    pub(in crate::ui) fn palette() -> Self {
        Self::Palette(Palette::default())
    }

    pub(in crate::ui) fn show(
        &mut self,
        context: &egui::Context,
        viewer: ViewerContext<'_>,
        sessions: &Mutex<Sessions>,
    ) -> ControlFlow<()> {
        let id = egui::Id::new(std::mem::discriminant(self));
        let area = egui::Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, 90.0]);
        let modal = egui::Modal::new(id)
            .area(area)
            .show(context, |ui| match self {
                Self::Palette(palette) => palette.show(ui, viewer),
                Self::Shortcuts => shortcuts(ui, viewer),
                Self::Attach { address } => attach(ui, viewer, address),
                Self::Unsaved => unsaved(ui, viewer, &sessions.lock()),
            });
        break_if(modal.inner.is_break() || modal.should_close())
    }
}

fn break_if(is_done: bool) -> ControlFlow<()> {
    if is_done {
        ControlFlow::Break(())
    } else {
        ControlFlow::Continue(())
    }
}

fn shortcuts(ui: &mut Ui, viewer: ViewerContext<'_>) -> ControlFlow<()> {
    let mut table = Table::new("shortcuts", ["To", "Use"]).text_columns(2);
    for action in Action::all() {
        let offer = action.offer(&viewer);
        if let Some(shortcut) = offer.shortcut {
            table.add_row([offer.label, ui.ctx().format_shortcut(&shortcut)]);
        }
    }
    for gesture in GESTURES {
        table.add_row(gesture);
    }
    ui.set_width(500.0);
    table.show(ui);
    break_if(ui.button("Close").clicked())
}

fn attach(ui: &mut Ui, viewer: ViewerContext<'_>, address: &mut String) -> ControlFlow<()> {
    ui.label("Watch the program that serves puffin_http at");
    ui.text_edit_singleline(address).request_focus();
    let is_done = ui.button("Attach").clicked() || ui.input(|input| input.key_pressed(Key::Enter));
    if is_done {
        viewer.send(FileCommand::Attach(address.clone()));
    }
    break_if(is_done)
}

fn unsaved(ui: &mut Ui, viewer: ViewerContext<'_>, sessions: &Sessions) -> ControlFlow<()> {
    ui.set_width(420.0);
    ui.strong("Quitting would lose work.");
    ui.label("These hold input, changes, a note or frames that no file has.");

    let mut chosen = None;
    egui::ScrollArea::vertical()
        .max_height(300.0)
        .show(ui, |ui| {
            if sessions.is_shown_unsaved()
                && save_row(ui, format!("On show: {}", sessions.shown.describe()))
            {
                chosen = Some(FileCommand::SaveShown);
            }
            for session in sessions.set_aside() {
                if save_row(ui, format!("Earlier: {}", session.describe())) {
                    chosen = Some(FileCommand::SaveSetAside(session));
                }
            }
        });

    ui.separator();
    let mut is_cancelled = false;
    ui.horizontal(|ui| {
        if ui.button("Quit without saving").clicked() {
            chosen = Some(FileCommand::QuitWithoutSaving);
        }
        is_cancelled = ui.button("Cancel").clicked();
    });
    if let Some(command) = chosen {
        viewer.send(command);
        return ControlFlow::Break(());
    }
    break_if(is_cancelled)
}

/// A session with a button to save it. Returns whether that was clicked.
fn save_row(ui: &mut Ui, text: String) -> bool {
    let row = ui.horizontal(|ui| {
        let is_clicked = ui.button("Save…").clicked();
        ui.add(egui::Label::new(text).truncate());
        is_clicked
    });
    row.inner
}
