//! The line that tells of the game's first NaN or broken invariant.

use egui::{Label, RichText};

use crate::format::printable;
use crate::ui::command::DebugCommand;
use crate::ui::context::ViewerContext;
use crate::ui::theme;

pub(in crate::ui) fn show_fault_bar(context: &egui::Context, viewer: ViewerContext<'_>) {
    let Some(fault) = &viewer.debugger.fault else {
        return;
    };
    egui::TopBottomPanel::bottom("fault").show(context, |ui| {
        ui.horizontal(|ui| {
            if ui.button("Show it").clicked() {
                viewer.send(DebugCommand::GoToFound(Box::new(fault.clone())));
            }
            if ui.button("Dismiss").clicked() {
                viewer.send(DebugCommand::DismissFault);
            }
            let text = RichText::new(printable(&fault.sentence())).color(theme::BAD);
            ui.add(Label::new(text).truncate());
        });
    });
}
