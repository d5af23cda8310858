use egui::Ui;

use super::{Home, Panel};
use crate::format::count;
use crate::ui::{Bench, knobs, theme, widgets};

pub(super) struct Spatial;

impl Panel for Spatial {
    fn title(&self) -> &'static str {
        "Spatial"
    }

    fn home(&self) -> Home {
        Home::Right
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let (Some(kind), Some(view)) = (bench.kind(), bench.view.clone()) else {
            return widgets::needs_game(ui);
        };
        let Ok(broad_phase) = kind.knobs.find("broad_phase") else {
            return widgets::note(ui, "This game uses no broad phase.");
        };
        bench.watch.index_figures = true;
        let spatial = &view.inspection.spatial;
        ui.horizontal_wrapped(|ui| knobs::control(ui, bench, broad_phase, ""));
        ui.horizontal_wrapped(|ui| {
            let overlays = &mut bench.watch.overlays;
            ui.checkbox(&mut overlays.cells, "Cells")
                .on_hover_text("The index's nodes, cells or strips, coloured by depth");
            ui.checkbox(&mut overlays.bounds, "Bounds")
                .on_hover_text("The boxes given to the broad phase");
            ui.checkbox(&mut overlays.pairs, "Pairs")
                .on_hover_text("A line between each two boxes that overlap");
            ui.checkbox(&mut overlays.heat, "Heat map")
                .on_hover_text("Where the pair tests are spent; yellow is the most");
            ui.checkbox(&mut bench.shows_culling, "Culling")
                .on_hover_text("The rectangle outside which nothing is drawn");
            ui.checkbox(&mut bench.is_query_tool_on, "Query tool");
        });
        if bench.watch.overlays.cells && spatial.size.depth > 0 {
            ui.horizontal_wrapped(|ui| {
                ui.small("depth");
                (0..=spatial.size.depth).for_each(|depth| {
                    drop(ui.colored_label(theme::series(depth), depth.to_string()))
                });
            });
        }
        if spatial.is_partial {
            widgets::note(
                ui,
                "There is more in view than can be shown. Zoom in to see it all.",
            );
        }
        let counter = |name| bench.counter(name).map_or("–".into(), count);
        let index = [
            ("nodes", spatial.size.nodes.to_string()),
            ("depth", spatial.size.depth.to_string()),
        ];
        widgets::figures(
            ui,
            "index",
            index.into_iter().chain([
                ("pair tests", counter("pair_tests")),
                ("pairs", counter("pairs")),
            ]),
        );

        bench.watch.query.take_if(|_| !bench.is_query_tool_on);
        match &spatial.query {
            Some(query) => {
                widgets::heading(ui, "Query");
                widgets::figures(
                    ui,
                    "query",
                    [
                        ("nodes visited", query.visited),
                        ("boxes tested", query.tests),
                        ("boxes found", query.found),
                    ]
                    .map(|(label, figure)| (label, figure.to_string())),
                );
            }
            None if bench.is_query_tool_on => widgets::note(
                ui,
                "Drag a rectangle over the game to see the nodes that a query visits.",
            ),
            None => {}
        }
        ui.separator();
        for knob in kind.knobs.iter().filter(|knob| {
            knob.needs
                .as_ref()
                .is_some_and(|(name, _)| *name == broad_phase.name)
        }) {
            ui.add_enabled_ui(knob.applies(&bench.status.settings), |ui| {
                knobs::knob(ui, bench, knob)
            });
        }
    }
}
