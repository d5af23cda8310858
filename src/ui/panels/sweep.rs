//! The frame cost as one knob grows, with a curve for each value of another.

use egui::{Color32, Ui};
use egui_plot::{GridInput, GridMark, HLine, Line, LineStyle, MarkerShape, PlotUi, Points};

use super::Panel;
use crate::experiment::SweepResult;
use crate::format::{count, ms};
use crate::knobs::KnobKind;
use crate::ui::command::{Experiment, FileCommand, TextFile};
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::{
    Table, experiment_options, follow_job, note, pick, plots, series_key, start_button,
};

// The crosses of points that were not measured stand above the curves, a row for each curve. Both
// distances are in powers of ten.
const CROSSES_ABOVE_CURVES: f64 = 0.3;
const CROSS_ROW_HEIGHT: f64 = 0.12;

pub(super) struct SweepPanel {
    over: String,
    /// The values of `over`, as typed.
    values: String,
    by: String,
    seconds: f64,
}

impl Default for SweepPanel {
    fn default() -> Self {
        Self {
            over: "entities".into(),
            values: "10, 100, 1000, 10000".into(),
            by: "broad_phase".into(),
            seconds: 10.0,
        }
    }
}

impl Panel for SweepPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        ui.horizontal_wrapped(|ui| self.plan(ui, viewer));
        let Some(sweep) = follow_job(ui, viewer, viewer.lab.sweep.as_ref()) else {
            note(
                ui,
                "Measures the frame cost as one knob grows, with a curve for each value of another, \
                 to show where one technique overtakes the next.",
            );
            return;
        };
        plot(ui, &sweep);
        Table::of_rows("sweep", sweep.table()).show(ui);
        for sentence in sweep.crossover_sentences() {
            ui.label(sentence);
        }
        for sentence in sweep.coverage_sentences() {
            note(ui, sentence);
        }
        ui.horizontal(|ui| save_buttons(ui, viewer, &sweep));
    }
}

impl SweepPanel {
    fn plan(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let mut ranges = Vec::new();
        let mut choices = Vec::new();
        for knob in viewer.target.knobs.iter() {
            if matches!(knob.kind, KnobKind::Schedule | KnobKind::Pacing) {
                continue;
            }
            if knob.domain.choices().is_empty() {
                ranges.push(knob.name.as_str());
            } else {
                choices.push(knob.name.as_str());
            }
        }

        ui.label("over");
        pick(ui, "over", &mut self.over, &ranges);
        ui.add(egui::TextEdit::singleline(&mut self.values).desired_width(150.0));
        ui.end_row();
        ui.label("by");
        pick(ui, "by", &mut self.by, &choices);
        experiment_options(ui, viewer, &mut self.seconds);
        if start_button(ui, viewer, "Run sweep").clicked() {
            // A game without any knob of choices gets one curve.
            let by = if self.by.is_empty() {
                None
            } else {
                Some(self.by.clone())
            };
            viewer.send(Experiment::Sweep {
                over: format!("{}={}", self.over, self.values),
                by,
                seconds: self.seconds,
            });
        }
    }
}

fn save_buttons(ui: &mut Ui, viewer: ViewerContext<'_>, sweep: &SweepResult) {
    if ui.button("Save CSV…").clicked() {
        let file = TextFile {
            what: "the sweep",
            extension: "csv",
            text: sweep.to_csv(),
        };
        viewer.send(FileCommand::SaveText(file));
    }
    if ui.button("Save SVG…").clicked()
        && let Some(text) = sweep.to_svg()
    {
        viewer.send(FileCommand::SaveText(TextFile {
            what: "the plot",
            extension: "svg",
            text,
        }));
    }
}

/// Both axes hold logarithms of what they show.
fn plot(ui: &mut Ui, sweep: &SweepResult) {
    let load_at = |x: f64| count(10_f64.powf(x).round());
    let cost_at = |y: f64| format!("{} ms", ms(10_f64.powf(y)));
    ui.horizontal_wrapped(|ui| {
        for (index, curve) in sweep.curves.iter().enumerate() {
            series_key(ui, theme::series(index as u32), &curve.name);
        }
    });
    plots::fixed_plot("sweep")
        .height(210.0)
        .set_margin_fraction(egui::vec2(0.08, 0.05))
        .show_grid(false)
        .x_grid_spacer(powers_of_ten)
        .y_grid_spacer(powers_of_ten)
        .x_axis_formatter(|mark, _| load_at(mark.value))
        .y_axis_formatter(|mark, _| cost_at(mark.value))
        .label_formatter(|name, point| {
            format!("{name}\n{}: {}", load_at(point.x), cost_at(point.y))
        })
        .show(ui, |plot| plot_curves(plot, sweep));
    note(
        ui,
        format!(
            "Frame cost against {}, on log axes. The dashed line is the budget, a ring is a crossover, and a cross is a point that was not measured.",
            sweep.over
        ),
    );
}

fn powers_of_ten(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let powers = low.ceil() as i32..=high as i32;
    powers
        .map(|power| GridMark {
            value: power.into(),
            step_size: 10.0,
        })
        .collect()
}

fn plot_curves(plot: &mut PlotUi<'_>, sweep: &SweepResult) {
    let budget = HLine::new("budget", sweep.budget_ms.log10());
    plot.hline(budget.color(theme::BAD).style(LineStyle::dashed_loose()));

    let costs_ms = sweep
        .curves
        .iter()
        .flat_map(|curve| &curve.points)
        .map(|[_, cost_ms]| *cost_ms);
    let top = costs_ms.fold(sweep.budget_ms, f64::max).log10();
    for (index, curve) in sweep.curves.iter().enumerate() {
        let color = theme::series(index as u32);
        let points: Vec<[f64; 2]> = curve
            .points
            .iter()
            .map(|point| point.map(f64::log10))
            .collect();
        plot.line(
            Line::new(&curve.name, points.clone())
                .color(color)
                .width(1.5_f32),
        );
        plot.points(
            Points::new(&curve.name, points)
                .color(color)
                .radius(2.5_f32),
        );

        let height = top + CROSSES_ABOVE_CURVES + index as f64 * CROSS_ROW_HEIGHT;
        let skipped: Vec<[f64; 2]> = curve
            .skipped
            .iter()
            .map(|load| [load.log10(), height])
            .collect();
        plot.points(
            Points::new(&curve.name, skipped)
                .color(color)
                .radius(4.0_f32)
                .shape(MarkerShape::Cross),
        );
    }

    let mut crossings = Vec::new();
    for crossover in &sweep.crossovers {
        crossings.push([crossover.over.log10(), crossover.frame_ms.log10()]);
    }
    plot.points(
        Points::new("crossover", crossings)
            .color(Color32::GRAY)
            .radius(6.0_f32)
            .filled(false),
    );
}
