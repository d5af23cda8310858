//! What each technique is worth, and the cheapest combination that plays the same.

use std::ops::Range;
use std::sync::Arc;

use egui::{Color32, Rect, RichText, Sense, Ui, vec2};

use super::Panel;
use crate::experiment::{Tuning, TuningStep, snippet};
use crate::format::ms;
use crate::target::Capability;
use crate::ui::command::{Command, Experiment, FileCommand};
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::{Table, experiment_options, follow_job, note, start_button};

/// The room that the waterfall's labels and figures take.
const WATERFALL_TEXT_WIDTH: f32 = 260.0;

pub(super) struct TunePanel {
    seconds: f64,
}

impl Default for TunePanel {
    fn default() -> Self {
        Self { seconds: 20.0 }
    }
}

impl Panel for TunePanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        ui.horizontal_wrapped(|ui| {
            experiment_options(ui, viewer, &mut self.seconds);
            if start_button(ui, viewer, "Tune from here").clicked() {
                viewer.send(Experiment::Tune {
                    seconds: self.seconds,
                });
            }
        });
        let Some(tuning) = follow_job(ui, viewer, viewer.lab.tuning.as_ref()) else {
            let promise = if viewer.target.can(Capability::RunAgain) {
                " that keeps the game the same and misses no more frames"
            } else {
                ", by switching them as the game plays"
            };
            note(
                ui,
                format!(
                    "Finds what each technique is worth, and the cheapest combination{promise}."
                ),
            );
            return;
        };
        if tuning.activity.is_empty() {
            show_result(ui, viewer, &tuning);
        } else {
            ui.label(format!("Now {}…", tuning.activity));
        }
    }
}

fn show_result(ui: &mut Ui, viewer: ViewerContext<'_>, tuning: &Arc<Tuning>) {
    ui.label(RichText::new(tuning.sentence()).strong());
    for sentence in tuning.coverage_sentences() {
        note(ui, sentence);
    }
    ui.add_enabled_ui(!tuning.changes.is_empty(), |ui| {
        ui.horizontal(|ui| {
            if ui.button("Adopt").clicked() {
                viewer.send(Command::Adopt(tuning.changes.clone()));
            }
            if !tuning.was_switched && ui.button("Save as preset…").clicked() {
                viewer.send(FileCommand::SaveTunedPreset(Arc::clone(tuning)));
            }
        });
    });
    if let Some(code) = snippet(&viewer.target.status.progress.settings, &tuning.best) {
        ui.monospace(&code);
        if ui.button("Copy").clicked() {
            ui.ctx().copy_text(code);
        }
    }
    waterfall(ui, tuning);

    ui.separator();
    let mut table = Table::new("techniques", TuningStep::TITLES).text_columns(2);
    for step in &tuning.techniques {
        table.add_row(step.cells());
    }
    table.show(ui);
}

/// The frame's cost at the start, what each change took off it, and what is left.
fn waterfall(ui: &mut Ui, tuning: &Tuning) {
    let Some(start_ms) = tuning.start_ms else {
        return;
    };
    let end_ms = tuning
        .techniques
        .last()
        .map_or(start_ms, |step| step.frame_ms);
    let scale = Scale {
        width: (ui.available_width() - WATERFALL_TEXT_WIDTH).max(40.0),
        full_ms: start_ms,
    };

    egui::Grid::new("waterfall")
        .min_row_height(14.0)
        .show(ui, |ui| {
            scale.row(ui, "start", 0.0..start_ms, start_ms, theme::FAIR);
            for step in tuning.techniques.iter().filter(|step| step.from != step.to) {
                let label = format!("{} = {}", step.knob, step.to);
                let extent_ms = step.frame_ms..step.frame_ms + step.saved_ms;
                // A change that pays by itself may add nothing to those before it.
                let color = if step.saved_ms > 0.0 {
                    theme::GOOD
                } else {
                    Color32::GRAY
                };
                scale.row(ui, &label, extent_ms, -step.saved_ms, color);
            }
            scale.row(ui, "tuned", 0.0..end_ms, end_ms, theme::ACCENT);
        });
}

/// How wide a time is in the waterfall.
struct Scale {
    width: f32,
    /// The time that takes the whole width.
    full_ms: f64,
}

impl Scale {
    fn row(&self, ui: &mut Ui, label: &str, extent_ms: Range<f64>, figure_ms: f64, color: Color32) {
        ui.label(label);
        let (cell, _) = ui.allocate_exact_size(vec2(self.width, 12.0), Sense::hover());
        let x_of = |time_ms: f64| {
            cell.left() + (time_ms / self.full_ms).clamp(0.0, 1.0) as f32 * self.width
        };
        let left = x_of(extent_ms.start);
        // Even a tiny saving gets a visible sliver.
        let right = x_of(extent_ms.end).max(left + 1.5);
        ui.painter().rect_filled(
            Rect::from_x_y_ranges(left..=right, cell.y_range()),
            1.0,
            color,
        );
        ui.monospace(format!("{} ms", ms(figure_ms)));
        ui.end_row();
    }
}
