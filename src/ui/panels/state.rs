//! The game's state outside its pools, as a tree.

use egui::Ui;

use super::Panel;
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{FieldTree, note};

#[derive(Default)]
pub(super) struct StatePanel;

impl Panel for StatePanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        viewer.needs().state = true;
        let Some(view) = &viewer.target.view else {
            return;
        };
        let Some(state) = &view.inspection.state else {
            return;
        };
        note(ui, "All but the pools. Click a name for its history.");
        let tree = FieldTree {
            viewer,
            entity: None,
            root: state,
            before: view.debugging.state_before.as_ref(),
            choices: &[],
        };
        egui::ScrollArea::horizontal().show(ui, |ui| tree.show(ui));
    }
}
