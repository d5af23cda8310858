use egui::{Rect, Sense, Ui, vec2};

use super::{Home, Panel};
use crate::experiment::{Step, Tuning, snippet, tune};
use crate::format::ms;
use crate::ui::{Bench, lab, theme, widgets};

pub(super) struct Tune {
    seconds: f64,
}

impl Default for Tune {
    fn default() -> Self {
        Self { seconds: 20.0 }
    }
}

impl Panel for Tune {
    fn title(&self) -> &'static str {
        "Tune"
    }

    fn home(&self) -> Home {
        Home::Middle
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(scenario) = bench.present_scenario() else {
            return widgets::needs_game(ui);
        };
        ui.horizontal(|ui| {
            lab::options(ui, &mut self.seconds, &mut bench.lab.always_renders);
            if ui
                .add_enabled(!bench.lab.is_busy(), egui::Button::new("Tune from here"))
                .clicked()
            {
                bench.lab.tuning = Some(bench.experiment(
                    self.seconds,
                    None,
                    true,
                    |fork, allowance, progress| tune(&fork, allowance, progress),
                ));
            }
        });
        let Some(tuning) = lab::follow(ui, bench.lab.tuning.as_ref()) else {
            return widgets::note(
                ui,
                "Finds what each technique is worth, and the cheapest combination that keeps the game the same and misses no more frames.",
            );
        };
        if !tuning.activity.is_empty() {
            return drop(ui.label(format!("Now {}…", tuning.activity)));
        }
        ui.label(egui::RichText::new(tuning.sentence()).strong());
        for sentence in tuning.coverage_sentences() {
            widgets::note(ui, sentence);
        }
        ui.add_enabled_ui(!tuning.changes.is_empty(), |ui| {
            ui.horizontal(|ui| {
                if ui.button("Adopt").clicked() {
                    bench.adopt(&tuning.changes);
                }
                if ui.button("Save as preset…").clicked() {
                    bench.ask_to_save_preset(&tuning.applied_to(&scenario));
                }
            });
        });
        if let Some(lines) = snippet(&scenario.settings, &tuning.best) {
            ui.label(egui::RichText::new(&lines).monospace());
            if ui.button("Copy").clicked() {
                ui.ctx().copy_text(lines);
            }
        }
        waterfall(ui, &tuning);
        ui.separator();
        widgets::table(
            ui,
            "techniques",
            2,
            [Step::TITLES.map(String::from).into()]
                .into_iter()
                .chain(tuning.techniques.iter().map(Step::cells)),
        );
    }
}

fn waterfall(ui: &mut Ui, tuning: &Tuning) {
    let Some(start_ms) = tuning.start_ms else {
        return;
    };
    let end_ms = tuning
        .techniques
        .last()
        .map_or(start_ms, |step| step.frame_ms);
    let steps = tuning
        .techniques
        .iter()
        .filter(|step| step.from != step.to)
        .map(|step| {
            (
                format!("{} = {}", step.knob, step.to),
                step.frame_ms,
                step.saved_ms,
                theme::GOOD,
            )
        });
    let bars = [("start".into(), 0.0, start_ms, theme::FAIR)]
        .into_iter()
        .chain(steps)
        .chain([("tuned".into(), 0.0, end_ms, theme::ACCENT)]);
    let width = (ui.available_width() - 260.0).max(40.0);
    egui::Grid::new("waterfall")
        .min_row_height(14.0)
        .show(ui, |ui| {
            for (label, from_ms, length_ms, color) in bars {
                ui.label(label);
                let (row, _) = ui.allocate_exact_size(vec2(width, 12.0), Sense::hover());
                let x = |ms: f64| row.left() + (ms / start_ms).clamp(0.0, 1.0) as f32 * width;
                ui.painter().rect_filled(
                    Rect::from_x_y_ranges(
                        x(from_ms)..=x(from_ms + length_ms).max(x(from_ms) + 1.5),
                        row.y_range(),
                    ),
                    1.0,
                    color,
                );
                ui.monospace(format!(
                    "{} ms",
                    ms(if from_ms > 0.0 { -length_ms } else { length_ms })
                ));
                ui.end_row();
            }
        });
}
