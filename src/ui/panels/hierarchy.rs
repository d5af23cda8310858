//! The picture's layers, and the nodes of the game's scene graphs.

use egui::Ui;

use super::Panel;
use crate::format::printable;
use crate::target::{Branch, EntityId};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::state::DisplayChange;
use crate::ui::widgets::{heading, name_button, note};

const ROW_HEIGHT: f32 = 18.0;
const INDENT: f32 = 14.0;

#[derive(Default)]
pub(super) struct HierarchyPanel {
    /// The nodes whose children are listed.
    open_nodes: Vec<EntityId>,
}

impl Panel for HierarchyPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let Some(view) = &viewer.target.view else {
            return;
        };
        heading(ui, "Layers");
        egui::Grid::new("layers")
            .min_row_height(16.0)
            .show(ui, |ui| {
                for layer in view.layers.iter().rev() {
                    layer_row(ui, viewer, layer, &view.layers);
                    ui.end_row();
                }
            });

        heading(ui, "Nodes");
        let branches = &view.inspection.branches;
        if branches.is_empty() {
            note(
                ui,
                "This game has no scene graph. The game `scene` has one.",
            );
        }
        let list = egui::ScrollArea::vertical().auto_shrink(false);
        list.show_rows(ui, ROW_HEIGHT, branches.len(), |ui, rows| {
            for branch in &branches[rows] {
                ui.horizontal(|ui| self.node_row(ui, viewer, branch));
            }
        });
        viewer.needs().open_nodes = Some(self.open_nodes.clone());
    }
}

/// A switch that hides the layer, and one that hides all the others.
fn layer_row(ui: &mut Ui, viewer: ViewerContext<'_>, layer: &String, all_layers: &[String]) {
    let hidden = &viewer.display.hidden_layers;
    let mut is_shown = !hidden.contains(layer);
    if ui.checkbox(&mut is_shown, layer).changed() {
        let mut hidden = hidden.clone();
        if is_shown {
            hidden.retain(|other| other != layer);
        } else {
            hidden.push(layer.clone());
        }
        viewer.send(DisplayChange::HiddenLayers(hidden));
    }

    let others: Vec<String> = all_layers
        .iter()
        .filter(|other| *other != layer)
        .cloned()
        .collect();
    let is_isolated = *hidden == others && !others.is_empty();
    let isolate = ui.selectable_label(is_isolated, "isolate");
    name_button(&isolate, || format!("isolate {layer}"));
    if isolate.clicked() {
        viewer.send(DisplayChange::HiddenLayers(if is_isolated {
            Vec::new()
        } else {
            others
        }));
    }
}

impl HierarchyPanel {
    fn node_row(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>, branch: &Branch) {
        let node = branch.node;
        let name = format!("{} {}", printable(&branch.name), node.handle);
        ui.add_space(branch.depth as f32 * INDENT);

        let is_open = self.open_nodes.contains(&node);
        let arrow = egui::Button::new(if is_open { "⏷" } else { "⏵" }).frame(false);
        let toggle = ui.add_visible(branch.children > 0, arrow);
        name_button(&toggle, || format!("children of {name}"));
        if toggle.clicked() {
            if is_open {
                self.open_nodes.retain(|open| *open != node);
            } else {
                self.open_nodes.push(node);
            }
        }

        let label = ui.selectable_label(viewer.selection.entity == Some(node), name);
        if label.on_hover_text("Its fields show under Pools").clicked() {
            viewer.send(Command::SelectEntity(Some(node)));
        }
    }
}
