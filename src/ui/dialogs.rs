//! What takes over the window for a moment.

use egui::{Key, Ui};
use strum::VariantArray;

use super::actions::Action;
use super::palette::Palette;
use super::{Bench, Start, widgets};
use crate::capture::Attachment;

const GESTURES: [(&str, &str); 8] = [
    (
        "Select an entity",
        "click it, or right-click in a game that takes clicks",
    ),
    ("Pan and zoom the game", "drag, and the wheel or a pinch"),
    ("Rewind to a frame", "click it in the frame graph"),
    (
        "Next or previous frame",
        "→ and ← after a click in the graph",
    ),
    ("Select a range of frames", "drag in the graph"),
    (
        "Zoom and pan the graph",
        "the wheel, and Shift with the wheel",
    ),
    (
        "Move a panel",
        "drag its tab; right-click it to float or close it",
    ),
    ("Open a file", "drop it on the window"),
];

pub(super) enum Dialog {
    Palette(Palette),
    Shortcuts,
    /// With the address as typed.
    Attach(String),
    Unsaved,
}

impl Bench {
    fn would_lose_work(&self) -> bool {
        let sessions = self.sessions.lock();
        !sessions.is_quitting && (sessions.is_shown_unsaved() || !sessions.set_aside().is_empty())
    }

    pub(super) fn show_dialog(&mut self) {
        let context = self.context.clone();

        if context.input(|input| input.viewport().close_requested()) && self.would_lose_work() {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Unsaved);
        }
        let Some(mut dialog) = self.dialog.take() else {
            return;
        };
        let id = egui::Id::new(std::mem::discriminant(&dialog));
        let area = egui::Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, 90.0]);
        let modal = egui::Modal::new(id)
            .area(area)
            .show(&context, |ui| match &mut dialog {
                Dialog::Palette(palette) => palette.show(ui, self),
                Dialog::Shortcuts => shortcuts(ui, self),
                Dialog::Attach(address) => attach(ui, self, address),
                Dialog::Unsaved => unsaved(ui, self),
            });
        if !modal.inner && !modal.should_close() {
            self.dialog.get_or_insert(dialog);
        }
    }
}

// Each returns whether it is done.

fn shortcuts(ui: &mut Ui, bench: &Bench) -> bool {
    let keys = Action::VARIANTS
        .iter()
        .map(|action| action.describe(bench))
        .filter_map(|(label, shortcut)| Some([label.into(), ui.ctx().format_shortcut(&shortcut?)]));
    let rows: Vec<Vec<String>> = [["To", "Use"].map(String::from)]
        .into_iter()
        .chain(keys)
        .chain(GESTURES.map(|(what, how)| [what.into(), how.into()]))
        .map(Vec::from)
        .collect();
    ui.set_width(500.0);
    widgets::table(ui, "shortcuts", 2, rows);
    ui.button("Close").clicked()
}

fn attach(ui: &mut Ui, bench: &mut Bench, address: &mut String) -> bool {
    ui.label("Watch the program that serves puffin_http at");
    ui.text_edit_singleline(address).request_focus();
    let is_done = ui.button("Attach").clicked() || ui.input(|input| input.key_pressed(Key::Enter));
    if is_done {
        let address = address.clone();
        bench.in_background(format!("Looking up {address}…"), false, move || {
            let start = Attachment::resolve(&address).map(Start::Attached);
            Box::new(move |bench| match start {
                Ok(start) => bench.start(start, false),
                Err(cause) => bench.message = Some(Err(cause)),
            })
        });
    }
    is_done
}

fn unsaved(ui: &mut Ui, bench: &mut Bench) -> bool {
    let (shown, set_aside) = {
        let sessions = bench.sessions.lock();
        (
            sessions
                .is_shown_unsaved()
                .then(|| sessions.shown.describe()),
            sessions.set_aside(),
        )
    };
    ui.set_width(420.0);
    ui.strong("Quitting would lose work.");
    ui.label("These hold input, changes, a note or frames that no file has.");
    let mut is_done = false;
    egui::ScrollArea::vertical()
        .max_height(300.0)
        .show(ui, |ui| {
            if let Some(shown) = shown
                && save_row(ui, &format!("On show: {shown}"))
            {
                bench.timeline.selection = None;
                Action::SaveCapture.run(bench);
                is_done = true;
            }
            for session in set_aside {
                if save_row(ui, &format!("Earlier: {}", session.describe())) {
                    bench.ask_to_save_set_aside(session);
                    is_done = true;
                }
            }
        });
    ui.separator();
    ui.horizontal(|ui| {
        if ui.button("Quit without saving").clicked() {
            bench.sessions.lock().is_quitting = true;
            Action::Quit.run(bench);
            is_done = true;
        }
        is_done |= ui.button("Cancel").clicked();
    });
    is_done
}

/// Returns whether its button was clicked.
fn save_row(ui: &mut Ui, text: &str) -> bool {
    let row = ui.horizontal(|ui| {
        let is_clicked = ui.button("Save…").clicked();
        ui.add(egui::Label::new(text).truncate());
        is_clicked
    });
    row.inner
}
