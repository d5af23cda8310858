//! Some counters, plotted over the frames in the graph.

use egui::Ui;

use super::Panel;
use crate::format::count;
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{note, pick, plots};

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct CountersPanel {
    chosen: String,
    /// Those that stay in the plot when another is chosen.
    kept: Vec<String>,
}

impl Panel for CountersPanel {
    fn choices(&self) -> serde_json::Value {
        serde_json::json!(self)
    }

    fn restore(&mut self, choices: serde_json::Value) {
        *self = serde_json::from_value(choices).unwrap_or_default();
    }
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let counters = &viewer.timeline.figures.counters;
        if counters.is_empty() {
            note(ui, "These frames hold no counters.");
            return;
        }
        ui.horizontal_wrapped(|ui| {
            let names: Vec<&str> = counters.keys().map(String::as_str).collect();
            pick(ui, "counter", &mut self.chosen, &names);
            self.keep_box(ui);
            let stats = counters[&self.chosen];
            ui.monospace(format!(
                "mean {} max {} last {}",
                count(stats.mean),
                count(stats.max),
                count(stats.last)
            ));
        });

        let profile = &viewer.timeline.shown;
        let others = self.kept.iter().filter(|name| **name != self.chosen);
        let mut lines = Vec::new();
        for name in others.chain([&self.chosen]) {
            lines.push((name, plots::counter(profile, name, 1.0)));
        }
        let lines = lines
            .iter()
            .map(|(name, points)| (name.as_str(), points.as_slice()));
        if profile.is_unframed {
            plots::over_time(ui, "ms", lines, None);
            return;
        }
        let cursor = viewer.selection.single_frame().map(|index| index as f64);
        if let Some(index) = plots::over_time(ui, "frame", lines, cursor) {
            viewer.send(Command::GoToFrame(index));
        }
    }
}

impl CountersPanel {
    fn keep_box(&mut self, ui: &mut Ui) {
        let mut is_kept = self.kept.contains(&self.chosen);
        let keep = ui.checkbox(&mut is_kept, "Keep");
        if keep
            .on_hover_text("Leave it in the plot when another is chosen")
            .changed()
        {
            self.kept.retain(|name| *name != self.chosen);
            if is_kept {
                self.kept.push(self.chosen.clone());
            }
        }
    }
}
