use egui::Ui;
use egui_plot::{HLine, Legend, Line, LineStyle, MarkerShape, Points};

use super::{Home, Panel};
use crate::engine::{Knob, KnobKind};
use crate::experiment::{SweepPlan, SweepResult};
use crate::format::{count, ms};
use crate::ui::{Bench, lab, theme, widgets};

pub(super) struct SweepPanel {
    over: String,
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

fn pick(ui: &mut Ui, label: &str, chosen: &mut String, knobs: &[&Knob]) {
    ui.label(label);
    widgets::pick(
        ui,
        label,
        chosen,
        &knobs
            .iter()
            .map(|knob| knob.name.as_str())
            .collect::<Vec<_>>(),
    );
}

impl Panel for SweepPanel {
    fn title(&self) -> &'static str {
        "Sweep"
    }

    fn home(&self) -> Home {
        Home::Middle
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(kind) = bench.kind() else {
            return widgets::needs_game(ui);
        };
        let (choices, ranges): (Vec<_>, Vec<_>) = kind
            .knobs
            .iter()
            .filter(|knob| !matches!(knob.kind, KnobKind::Schedule | KnobKind::Pacing))
            .partition(|knob| !knob.domain.choices().is_empty());
        ui.horizontal_wrapped(|ui| {
            pick(ui, "over", &mut self.over, &ranges);
            ui.add(egui::TextEdit::singleline(&mut self.values).desired_width(150.0));
            pick(ui, "by", &mut self.by, &choices);
            lab::options(ui, &mut self.seconds, &mut bench.lab.always_renders);
            if ui
                .add_enabled(!bench.lab.is_busy(), egui::Button::new("Run sweep"))
                .clicked()
            {
                match SweepPlan::parse(
                    &kind.knobs,
                    &format!("{}={}", self.over, self.values),
                    Some(&self.by),
                ) {
                    Ok(plan) => {
                        bench.lab.sweep = Some(bench.experiment(
                            self.seconds,
                            None,
                            kind.knobs.any_draws(plan.knobs()),
                            move |fork, allowance, progress| {
                                plan.run(&fork.for_any_load(), allowance, progress)
                            },
                        ))
                    }
                    Err(error) => bench.message = Some(Err(error.to_string())),
                }
            }
        });
        let Some(sweep) = lab::follow(ui, bench.lab.sweep.as_ref()) else {
            return widgets::note(
                ui,
                "Measures the frame cost as one knob grows, with a curve for each value of another, to show where one technique overtakes the next.",
            );
        };
        plot(ui, &sweep);
        widgets::table(ui, "sweep", 1, sweep.table());
        for sentence in sweep.crossover_sentences() {
            ui.label(sentence);
        }
        for sentence in sweep.coverage_sentences() {
            widgets::note(ui, sentence);
        }
        ui.horizontal(|ui| {
            if ui.button("Save CSV…").clicked() {
                bench.ask_to_save_text("the sweep", "csv", sweep.to_csv());
            }
            if ui.button("Save SVG…").clicked() {
                sweep
                    .to_svg()
                    .into_iter()
                    .for_each(|svg| bench.ask_to_save_text("the plot", "svg", svg));
            }
        });
    }
}

fn plot(ui: &mut Ui, sweep: &SweepResult) {
    let top = sweep
        .curves
        .iter()
        .flat_map(|curve| &curve.points)
        .map(|point| point[1])
        .fold(sweep.budget_ms, f64::max)
        .log10()
        + 0.3;
    let decades = |input: egui_plot::GridInput| {
        (input.bounds.0.ceil() as i32..=input.bounds.1 as i32)
            .map(|power| egui_plot::GridMark {
                value: power.into(),
                step_size: 10.0,
            })
            .collect()
    };
    widgets::fixed_plot("sweep")
        .height(230.0)
        .legend(
            Legend::default()
                .position(egui_plot::Corner::LeftTop)
                .text_style(egui::TextStyle::Small),
        )
        .x_grid_spacer(decades)
        .y_grid_spacer(decades)
        .x_axis_formatter(|mark, _| count(10_f64.powf(mark.value).round()))
        .y_axis_formatter(|mark, _| format!("{} ms", ms(10_f64.powf(mark.value))))
        .label_formatter(|name, point| {
            format!(
                "{name}\n{}: {} ms",
                count(10_f64.powf(point.x).round()),
                ms(10_f64.powf(point.y))
            )
        })
        .show(ui, |plot| {
            plot.hline(
                HLine::new("budget", sweep.budget_ms.log10())
                    .color(theme::BAD)
                    .style(LineStyle::dashed_loose()),
            );
            for (curve, index) in sweep.curves.iter().zip(0..) {
                let (points, color): (Vec<_>, _) = (
                    curve
                        .points
                        .iter()
                        .map(|point| point.map(f64::log10))
                        .collect(),
                    theme::series(index),
                );
                plot.line(
                    Line::new(&curve.name, points.clone())
                        .color(color)
                        .width(1.5),
                );
                plot.points(Points::new(&curve.name, points).color(color).radius(2.5));
                let skipped: Vec<_> = curve
                    .skipped
                    .iter()
                    .map(|load| [load.log10(), top + f64::from(index) * 0.12])
                    .collect();
                plot.points(
                    Points::new(&curve.name, skipped)
                        .color(color)
                        .radius(4.0)
                        .shape(MarkerShape::Cross),
                );
            }
            let crossings: Vec<_> = sweep
                .crossovers
                .iter()
                .map(|crossover| [crossover.over.log10(), crossover.frame_ms.log10()])
                .collect();
            plot.points(
                Points::new("crossover", crossings)
                    .color(egui::Color32::GRAY)
                    .radius(6.0)
                    .filled(false),
            );
        });
    widgets::note(
        ui,
        format!(
            "Frame cost against {}, on log axes. A cross marks a point that was not measured.",
            sweep.over
        ),
    );
}
