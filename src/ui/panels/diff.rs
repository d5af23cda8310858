//! Two captures, or two ranges of frames, side by side.

use egui::Ui;

use super::Panel;
use crate::format::printable;
use crate::ui::command::FileCommand;
use crate::ui::context::ViewerContext;
use crate::ui::state::Side;
use crate::ui::widgets::{Table, note};

const ROWS_SHOWN: usize = 200;

#[derive(Default)]
pub(super) struct DiffPanel;

impl Panel for DiffPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        for side in [Side::Old, Side::New] {
            ui.horizontal(|ui| side_row(ui, viewer, side));
        }
        ui.separator();
        let Some(diff) = &viewer.diff.result else {
            note(
                ui,
                "Two captures, or two ranges dragged in the frame graph, side by side and matched \
                 by scope name.",
            );
            return;
        };
        note(ui, diff.sentence());
        Table::of_rows("diff", diff.table().take(ROWS_SHOWN)).show(ui);
    }
}

/// The buttons that fill one side, and what it holds.
fn side_row(ui: &mut Ui, viewer: ViewerContext<'_>, side: Side) {
    let take = ui.button(format!("Take as {side}"));
    if take
        .on_hover_text("The selected frames, or else all of them")
        .clicked()
    {
        viewer.send(FileCommand::TakeDiffSide(side));
    }
    if ui.button(format!("Open as {side}…")).clicked() {
        viewer.send(FileCommand::OpenDiffSide(side));
    }
    let label = viewer
        .diff
        .side(side)
        .map_or("nothing yet", |frames| &frames.label);
    ui.add(egui::Label::new(printable(label)).truncate());
}
