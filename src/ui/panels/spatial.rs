//! The broad phase: which one is in use, its overlays, and what it costs.

use egui::Ui;
use strum::VariantArray;

use super::Panel;
use crate::format::count;
use crate::knobs::Knob;
use crate::target::{BoxIndex, Capability, View};
use crate::ui::context::ViewerContext;
use crate::ui::state::{DisplayChange, SpatialTools};
use crate::ui::theme;
use crate::ui::widgets::knobs::{self, Room};
use crate::ui::widgets::{heading, note, show_figures};

#[derive(Default)]
pub(super) struct SpatialPanel;

impl Panel for SpatialPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let Some(view) = &viewer.target.view else {
            return;
        };
        let broad_phase = viewer.target.knobs.find("broad_phase").ok();
        let mut tools = viewer.display.tools;
        if let Some(knob) = broad_phase {
            ui.horizontal_wrapped(|ui| knobs::control(ui, viewer, knob, Room::Compact));
        } else if viewer.target.can(Capability::PlainBoxes) {
            note(
                ui,
                "These boxes are shown in an index of ours, which need not be the game's.",
            );
            ui.horizontal_wrapped(|ui| {
                if let Some(index) = knobs::choice_buttons(ui, BoxIndex::VARIANTS, &tools.box_index)
                {
                    tools.box_index = index;
                }
            });
        } else {
            note(ui, "This game uses no broad phase.");
            return;
        }
        viewer.needs().index_size = true;

        ui.horizontal_wrapped(|ui| tool_switches(ui, &mut tools));
        if tools != viewer.display.tools {
            viewer.send(DisplayChange::Tools(tools));
        }
        index_figures(ui, viewer, view);
        query_figures(ui, viewer, view);
        if let Some(knob) = broad_phase {
            ui.separator();
            parameters(ui, viewer, knob);
        }
    }
}

fn tool_switches(ui: &mut Ui, tools: &mut SpatialTools) {
    let overlays = &mut tools.overlays;
    ui.checkbox(&mut overlays.cells, "Cells")
        .on_hover_text("The index's nodes, cells or strips, coloured by depth");
    ui.checkbox(&mut overlays.bounds, "Bounds")
        .on_hover_text("The boxes given to the broad phase");
    ui.checkbox(&mut overlays.pairs, "Pairs")
        .on_hover_text("A line between each two boxes that overlap");
    ui.checkbox(&mut overlays.heat, "Heat map")
        .on_hover_text("Where the pair tests are spent; yellow is the most");
    ui.checkbox(&mut tools.shows_culling, "Culling")
        .on_hover_text("The rectangle outside which nothing is drawn");
    ui.checkbox(&mut tools.is_query_tool_on, "Query tool");
}

fn index_figures(ui: &mut Ui, viewer: ViewerContext<'_>, view: &View) {
    let index = &view.inspection.index;
    if viewer.display.tools.overlays.cells && index.size.depth > 0 {
        ui.horizontal_wrapped(|ui| {
            ui.small("depth");
            for depth in 0..=index.size.depth {
                ui.colored_label(theme::series(depth), depth.to_string());
            }
        });
    }
    if index.is_partial {
        note(
            ui,
            "There is more in view than can be shown. Zoom in to see it all.",
        );
    }

    let mut rows = vec![
        ("nodes", index.size.nodes.to_string()),
        ("depth", index.size.depth.to_string()),
    ];
    for (label, counter) in [("pair tests", "pair_tests"), ("pairs", "pairs")] {
        if let Some(value) = viewer.timeline.figures.last_value(counter) {
            rows.push((label, count(value)));
        }
    }
    show_figures(ui, "index", rows);
}

fn query_figures(ui: &mut Ui, viewer: ViewerContext<'_>, view: &View) {
    if let Some(query) = &view.inspection.index.query {
        heading(ui, "Query");
        let rows = [
            ("nodes visited", query.cells_visited.to_string()),
            ("boxes tested", query.boxes_tested.to_string()),
            ("boxes found", query.boxes_found.to_string()),
        ];
        show_figures(ui, "query", rows);
    } else if viewer.display.tools.is_query_tool_on {
        note(
            ui,
            "Drag a rectangle over the game to see the nodes that a query visits.",
        );
    }
}

/// The knobs that belong to one of the broad phases. Those of the others are greyed out.
fn parameters(ui: &mut Ui, viewer: ViewerContext<'_>, broad_phase: &Knob) {
    for knob in viewer.target.knobs.iter() {
        if knob
            .needs
            .as_ref()
            .is_some_and(|(name, _)| *name == broad_phase.name)
        {
            let applies = knob.applies(&viewer.target.status.progress.settings);
            ui.add_enabled_ui(applies, |ui| knobs::knob(ui, viewer, knob));
        }
    }
}
