//! A linked program's state and output, and how to link one by hand.

use egui::{Label, RichText, TextStyle, Ui};

use super::Panel;
use crate::format::printable;
use crate::target::Condition;
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::note;

#[derive(Default)]
pub(super) struct ProgramPanel;

impl Panel for ProgramPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let target = &viewer.target;
        let condition = &target.status.condition;
        let state = RichText::new(printable(&target.describe())).strong();
        ui.label(if condition.is_failure() {
            state.color(theme::BAD)
        } else {
            state
        });

        if let Some(variable) = &target.description.link_variable
            && *condition != Condition::Linked
        {
            note(
                ui,
                "To link a program that you start yourself, or in a debugger, give it this \
                 environment variable. The frames so far are kept.",
            );
            ui.add(Label::new(RichText::new(variable).monospace()).wrap());
            if ui.button("Copy").clicked() {
                ui.ctx().copy_text(variable.clone());
            }
        }
        ui.separator();

        let row_height = ui.text_style_height(&TextStyle::Monospace);
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::both()
            .auto_shrink(false)
            .stick_to_bottom(true)
            .show_rows(ui, row_height, target.output.len(), |ui, rows| {
                for line in target.output.range(rows) {
                    ui.add(Label::new(RichText::new(printable(line)).monospace()).extend());
                }
            });
    }
}
