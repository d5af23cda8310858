use egui::Ui;

use super::{Home, Panel};
use crate::format::count;
use crate::ui::{Bench, plots, widgets};

#[derive(Default)]
pub(super) struct Counters {
    chosen: String,
}

impl Panel for Counters {
    fn title(&self) -> &'static str {
        "Counters"
    }

    fn home(&self) -> Home {
        Home::BottomLeft
    }

    fn scrolls(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let counters = &bench.timeline.figures.counters;
        if counters.is_empty() {
            return widgets::note(ui, "These frames hold no counters.");
        }
        ui.horizontal_wrapped(|ui| {
            widgets::pick(
                ui,
                "counter",
                &mut self.chosen,
                &counters.keys().map(String::as_str).collect::<Vec<_>>(),
            );
            let stats = counters[&self.chosen];
            ui.monospace(format!(
                "mean {} max {} last {}",
                count(stats.mean),
                count(stats.max),
                count(stats.last)
            ));
        });
        plots::lines(
            ui,
            "counter",
            ui.available_height(),
            [("", plots::counter(&bench.timeline.shown, &self.chosen, 1.0))],
        );
    }
}
