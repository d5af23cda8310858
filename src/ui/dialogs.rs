//! What takes over the window for a moment.

use egui::{Key, Ui};
use strum::VariantArray;

use super::actions::Action;
use super::palette::Palette;
use super::{Bench, Start, widgets};

const GESTURES: [(&str, &str); 8] = [
    ("Select an entity", "click it, or right-click in a game that takes clicks"),
    ("Pan and zoom the game", "drag, and the wheel or a pinch"),
    ("Rewind to a frame", "click it in the frame graph"),
    ("Next or previous frame", "→ and ← after a click in the graph"),
    ("Select a range of frames", "drag in the graph"),
    ("Zoom and pan the graph", "the wheel, and Shift with the wheel"),
    ("Move a panel", "drag its tab; right-click it to float or close it"),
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
    pub(super) fn show_dialog(&mut self) {
        let context = self.context.clone();

        if context.input(|input| input.viewport().close_requested()) && self.is_unsaved() {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Unsaved);
        }
        let Some(mut dialog) = self.dialog.take() else { return };
        let id = egui::Id::new(std::mem::discriminant(&dialog));
        let area = egui::Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, 90.0]);
        let modal = egui::Modal::new(id).area(area).show(&context, |ui| match &mut dialog {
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
        bench.start(Start::Attached(address.clone()), false);
    }
    is_done
}

fn unsaved(ui: &mut Ui, bench: &mut Bench) -> bool {
    ui.strong("This recording is not saved.");
    ui.label("Running the preset again would not bring it back.");
    let [saves, quits, cancels] =
        ui.horizontal(|ui| ["Save…", "Quit without saving", "Cancel"].map(|label| ui.button(label).clicked())).inner;
    if saves {
        bench.timeline.selection = None;
        Action::SaveCapture.run(bench);
    } else if quits {
        bench.start(
            Start::Capture { name: String::new(), capture: Default::default(), scenario: Err(String::new()) },
            true,
        );
        Action::Quit.run(bench);
    }
    saves || quits || cancels
}
