use egui::Ui;
use egui_plot::{Legend, Line};

use super::{Home, Panel};
use crate::engine::{Knob, KnobKind, Knobs};
use crate::format::ms;
use crate::optimiser::Optimiser;
use crate::profile::Frame;
use crate::session::Restriction;
use crate::session::live::Command;
use crate::ui::{Bench, theme, widgets};

const DECISIONS_SHOWN: usize = 30;

pub(super) struct Quality;

impl Panel for Quality {
    fn title(&self) -> &'static str {
        "Quality"
    }

    fn home(&self) -> Home {
        Home::Left
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(kind) = bench.kind() else { return widgets::needs_game(ui) };
        bench.watch.optimiser = true;
        let optimiser = bench
            .view
            .as_ref()
            .and_then(|view| view.optimiser.clone())
            .filter(|optimiser| !optimiser.levers().is_empty());
        for name in [Knobs::QUALITY, "optimiser", "budget_ms"] {
            kind.knobs.find(name).into_iter().for_each(|knob| widgets::knob(ui, bench, knob));
        }
        let mut slowdown = bench.status.slowdown;
        ui.spacing_mut().slider_width = 90.0;
        let slider = egui::Slider::new(&mut slowdown, 1.0..=200.0)
            .logarithmic(true)
            .max_decimals(1)
            .suffix("×")
            .text("slower device");
        if ui.add(slider).on_hover_text("Shrinks the budget, as if the machine were this much slower").changed() {
            bench.send(Command::SlowDown(slowdown));
        }
        plot(ui, bench);
        if let Some(optimiser) = &optimiser {
            widgets::heading(ui, "Levels");
            for (index, knob) in kind.knobs.iter().filter(|knob| knob.lever.is_some()).enumerate() {
                lever(ui, bench, optimiser, index, knob);
            }
            decisions(ui, bench, optimiser);
        }
        widgets::heading(ui, "Pacing");
        for knob in kind
            .knobs
            .iter()
            .filter(|knob| knob.kind == KnobKind::Pacing && !["optimiser", "budget_ms"].contains(&&*knob.name))
        {
            widgets::knob(ui, bench, knob);
        }
    }
}

fn lever(ui: &mut Ui, bench: &mut Bench, optimiser: &Optimiser, index: usize, knob: &Knob) {
    widgets::knob(ui, bench, knob);
    let (lever, Some(&before)) = (&optimiser.levers()[index], bench.status.restrictions.get(index)) else { return };
    let levels = (0..=lever.top()).map(|level| {
        format!(
            "{}: worth {:.2}, frame {} ms",
            lever.labels[level],
            lever.worths[level],
            ms(optimiser.expected_ms(index, level))
        )
    });
    let mut restriction: Restriction = before;
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut restriction.locked, "lock").on_hover_text("The optimiser leaves it alone");
        egui::ComboBox::from_id_salt(&knob.name)
            .width(40.0)
            .selected_text(format!("floor {}", lever.labels[restriction.floor]))
            .show_ui(ui, |ui| {
                lever
                    .labels
                    .iter()
                    .enumerate()
                    .for_each(|(level, label)| drop(ui.selectable_value(&mut restriction.floor, level, label)));
            });
        ui.small(format!("worth {:.2}", lever.worths[optimiser.levels()[index]]))
            .on_hover_text(levels.collect::<Vec<_>>().join("\n"));
    });
    if restriction != before {
        bench.send(Command::Restrict(index, restriction));
    }
    ui.separator();
}

fn plot(ui: &mut Ui, bench: &Bench) {
    let shown = &bench.timeline.shown;
    let series = |value: &dyn Fn(&Frame) -> Option<f64>| -> Vec<[f64; 2]> {
        shown
            .frames
            .iter()
            .step_by(shown.frames.len() / 600 + 1)
            .filter_map(|frame| Some([frame.index as f64, value(frame)?]))
            .collect()
    };
    let counter =
        |name: &str| shown.names.find(name).map_or_else(Vec::new, |name| series(&|frame| frame.counter(name)));
    let legend = || {
        Legend::default().position(egui_plot::Corner::LeftTop).text_style(egui::TextStyle::Small).background_alpha(0.5)
    };
    widgets::fixed_plot("costs").height(100.0).include_y(0.0).show_axes([false, true]).legend(legend()).show(
        ui,
        |plot| {
            plot.line(Line::new("cost, ms", series(&|frame| Some(frame.work_ms()))).color(theme::ACCENT));
            plot.line(Line::new("predicted", counter("predicted_ms")).color(theme::FAIR));
            plot.line(Line::new("budget", counter("budget_ms")).color(theme::BAD));
        },
    );
    widgets::fixed_plot("quality")
        .height(44.0)
        .include_y(0.4)
        .include_y(1.05)
        .show_axes([false, true])
        .legend(legend())
        .show(ui, |plot| {
            plot.line(Line::new("quality", counter("quality")).color(theme::GOOD));
        });
}

fn decisions(ui: &mut Ui, bench: &mut Bench, optimiser: &Optimiser) {
    let score = optimiser.score();
    widgets::heading(ui, "Decisions");
    widgets::note(
        ui,
        format!(
            "{:.1}% of frames over budget, mean quality {:.2}, {} changes",
            score.missed * 100.0,
            score.quality,
            score.changes
        ),
    );
    for decision in optimiser.decisions().iter().rev().take(DECISIONS_SHOWN) {
        if ui.link(format!("frame {}", decision.frame)).clicked() {
            bench.timeline.select(decision.frame..decision.frame + 1);
        }
        widgets::note(ui, decision.to_string());
    }
}
