//! Lets the user name the scope that marks a frame in a trace.

use egui::Ui;

use super::basic::note;
use crate::format::printable;
use crate::ui::command::FileCommand;
use crate::ui::context::ViewerContext;

const SCOPES_LISTED: usize = 300;

pub(in crate::ui) fn frame_scope_picker(ui: &mut Ui, viewer: ViewerContext<'_>) {
    if viewer.timeline.shown.is_unframed {
        note(
            ui,
            "This trace marks no frames. Pick the scope that runs once a frame.",
        );
    } else {
        note(ui, "Frames can be cut anew, at each call of a scope.");
    }

    let figures = &viewer.timeline.figures;
    if let Some(scope) = &figures.likeliest_frame_scope
        && ui
            .button(format!(
                "Cut it at {}, which looks like a frame",
                printable(scope)
            ))
            .clicked()
    {
        viewer.send(FileCommand::CutFrames {
            scope: scope.clone(),
        });
    }

    let menu = egui::ComboBox::from_id_salt("frame scope").selected_text("A frame is a call of…");
    menu.height(320.0).show_ui(ui, |ui| {
        let repeated = figures.scopes.iter().filter(|scope| scope.count > 1);
        for scope in repeated.take(SCOPES_LISTED) {
            if ui
                .button(format!(
                    "{} ({} calls)",
                    printable(&scope.name),
                    scope.count
                ))
                .clicked()
            {
                viewer.send(FileCommand::CutFrames {
                    scope: scope.name.clone(),
                });
            }
        }
    });
}
