//! One counter, plotted over the frames in the graph.

use egui::Ui;

use super::Panel;
use crate::format::count;
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{note, pick, plots};

#[derive(Default)]
pub(super) struct CountersPanel {
    chosen: String,
}

impl Panel for CountersPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let counters = &viewer.timeline.figures.counters;
        if counters.is_empty() {
            note(ui, "These frames hold no counters.");
            return;
        }
        ui.horizontal_wrapped(|ui| {
            let names: Vec<&str> = counters.keys().map(String::as_str).collect();
            pick(ui, "counter", &mut self.chosen, &names);
            let stats = counters[&self.chosen];
            ui.monospace(format!(
                "mean {} max {} last {}",
                count(stats.mean),
                count(stats.max),
                count(stats.last)
            ));
        });
        let points = plots::counter(&viewer.timeline.shown, &self.chosen, 1.0);
        plots::lines(ui, "counter", ui.available_height(), [("", points)]);
    }
}
