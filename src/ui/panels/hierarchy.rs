use egui::Ui;

use super::{Home, Panel};
use crate::format::printable;
use crate::session::live::{Branch, Selection};
use crate::ui::{Bench, widgets};

#[derive(Default)]
pub(super) struct Hierarchy {
    open: Vec<Selection>,
}

impl Panel for Hierarchy {
    fn title(&self) -> &'static str {
        "Hierarchy"
    }

    fn home(&self) -> Home {
        Home::Right
    }

    fn scrolls(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(view) = bench.view.clone() else {
            return widgets::needs_game(ui);
        };
        widgets::heading(ui, "Layers");
        let hidden = &mut bench.watch.hidden_layers;
        egui::Grid::new("layers")
            .min_row_height(16.0)
            .show(ui, |ui| {
                for &layer in view.layers.iter().rev() {
                    let (mut is_shown, others) = (
                        !hidden.contains(&layer),
                        Vec::from_iter(view.layers.iter().copied().filter(|other| *other != layer)),
                    );
                    if ui.checkbox(&mut is_shown, layer).changed() {
                        hidden.retain(|other| *other != layer);
                        hidden.extend((!is_shown).then_some(layer));
                    }
                    let isolate =
                        ui.selectable_label(*hidden == others && !others.is_empty(), "isolate");
                    isolate.widget_info(|| {
                        egui::WidgetInfo::labeled(
                            egui::WidgetType::Button,
                            true,
                            format!("isolate {layer}"),
                        )
                    });
                    if isolate.clicked() {
                        *hidden = if *hidden == others {
                            Vec::new()
                        } else {
                            others
                        };
                    }
                    ui.end_row();
                }
            });
        widgets::heading(ui, "Nodes");
        let branches = &view.inspection.branches;
        if branches.is_empty() {
            widgets::note(
                ui,
                "This game has no scene graph. The game `scene` has one.",
            );
        }
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            18.0,
            branches.len(),
            |ui, rows| {
                branches[rows]
                    .iter()
                    .for_each(|branch| drop(ui.horizontal(|ui| self.row(ui, bench, branch))));
            },
        );
        bench.watch.open_nodes = Some(self.open.clone());
    }
}

impl Hierarchy {
    fn row(
        &mut self,
        ui: &mut Ui,
        bench: &mut Bench,
        Branch {
            node,
            name,
            depth,
            children,
        }: &Branch,
    ) {
        let (is_open, name) = (
            self.open.contains(node),
            format!("{} {}", printable(name), node.1),
        );
        ui.add_space(*depth as f32 * 14.0);
        let toggle = ui.add_visible(
            *children > 0,
            egui::Button::new(if is_open { "⏷" } else { "⏵" }).frame(false),
        );
        toggle.widget_info(|| {
            egui::WidgetInfo::labeled(
                egui::WidgetType::Button,
                true,
                format!("children of {name}"),
            )
        });
        if toggle.clicked() {
            self.open.retain(|open| open != node);
            self.open.extend((!is_open).then_some(*node));
        }
        if ui
            .selectable_label(bench.watch.selection == Some(*node), name)
            .on_hover_text("Its fields show under Pools")
            .clicked()
        {
            bench.watch.selection = Some(*node);
        }
    }
}
