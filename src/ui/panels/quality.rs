use egui::Ui;

use super::{Home, Panel};
use crate::engine::{Knob, KnobKind, Knobs, Value};
use crate::experiment::scoreboard;
use crate::format::ms;
use crate::optimiser::{Lever, Optimiser};
use crate::session::Restriction;
use crate::session::live::Command;
use crate::ui::{Bench, knobs, lab, plots, widgets};

const DECISIONS_SHOWN: usize = 30;
/// Only what the progress bar assumes.
const SCOREBOARD_SECONDS: f64 = 6.0;

pub(super) struct Quality;

impl Panel for Quality {
    fn title(&self) -> &'static str {
        "Quality"
    }

    fn home(&self) -> Home {
        Home::Left
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(kind) = bench.kind() else {
            return widgets::needs_game(ui);
        };
        bench.watch.optimiser = true;
        let optimiser = bench
            .view
            .as_ref()
            .and_then(|view| view.optimiser.clone())
            .filter(|optimiser| !optimiser.levers().is_empty());
        for name in [Knobs::QUALITY, "optimiser", "budget_ms"] {
            kind.knobs
                .find(name)
                .into_iter()
                .for_each(|knob| knobs::knob(ui, bench, knob));
        }
        let mut slowdown = bench.status.slowdown;
        ui.spacing_mut().slider_width = 90.0;
        let slider = egui::Slider::new(&mut slowdown, 1.0..=200.0)
            .logarithmic(true)
            .max_decimals(1)
            .suffix("×")
            .text("slower device");
        if ui
            .add(slider)
            .on_hover_text("Shrinks the budget, as if the machine were this much slower")
            .changed()
        {
            bench.send(Command::SlowDown(slowdown));
        }
        if let Some(knob) = kind.knobs.iter().find(|knob| knob.burst.is_some())
            && ui
                .button("Inject a burst")
                .on_hover_text(format!("Multiplies {} for three seconds", knob.name))
                .clicked()
        {
            bench.send(Command::Burst);
        }
        plot(
            ui,
            bench,
            optimiser
                .as_ref()
                .map_or(&[], |optimiser| optimiser.levers()),
        );
        if let Some(optimiser) = &optimiser {
            decisions(ui, bench, optimiser);
            scores(ui, bench);
            widgets::heading(ui, "Levels");
            for (index, knob) in kind
                .knobs
                .iter()
                .filter(|knob| knob.lever.is_some())
                .enumerate()
            {
                lever(ui, bench, optimiser, index, knob);
            }
        }
        widgets::heading(ui, "Pacing");
        for knob in kind.knobs.iter().filter(|knob| {
            knob.kind == KnobKind::Pacing && !["optimiser", "budget_ms"].contains(&&*knob.name)
        }) {
            knobs::knob(ui, bench, knob);
        }
    }
}

fn lever(ui: &mut Ui, bench: &mut Bench, optimiser: &Optimiser, index: usize, knob: &Knob) {
    knobs::knob(ui, bench, knob);
    let (lever, Some(&before)) = (
        &optimiser.levers()[index],
        bench.status.restrictions.get(index),
    ) else {
        return;
    };
    let row = |label: &str, cell: &dyn Fn(usize) -> String| {
        [label.into()]
            .into_iter()
            .chain((0..=lever.top()).map(cell))
            .collect()
    };
    let rows = [
        row("", &|level| lever.labels[level].clone()),
        row("worth", &|level| format!("{:.2}", lever.worths[level])),
        row(
            "frame, ms",
            &|level| ms(optimiser.expected_ms(index, level)),
        ),
    ];
    widgets::table(ui, &knob.name, 1, rows);
    let mut restriction: Restriction = before;
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut restriction.locked, "lock")
            .on_hover_text("The optimiser leaves it alone");
        egui::ComboBox::from_id_salt(&knob.name)
            .width(40.0)
            .selected_text(format!("floor {}", lever.labels[restriction.floor]))
            .show_ui(ui, |ui| {
                lever.labels.iter().enumerate().for_each(|(level, label)| {
                    drop(ui.selectable_value(&mut restriction.floor, level, label))
                });
            });
    });
    if restriction != before {
        bench.send(Command::Restrict(index, restriction));
    }
    ui.separator();
}

fn plot(ui: &mut Ui, bench: &Bench, levers: &[Lever]) {
    let shown = &bench.timeline.shown;
    let costs = [
        (
            "cost, ms",
            plots::by_frame(shown, |frame| Some(frame.work_ms())),
        ),
        ("predicted", plots::counter(shown, "predicted_ms", 1.0)),
        ("budget", plots::counter(shown, "budget_ms", 1.0)),
    ];
    plots::lines(ui, "costs", 80.0, costs);
    // A little apart, so that levers at one level do not hide each other.
    let apart = |points: plots::Series, index: usize| {
        points
            .into_iter()
            .map(|[frame, level]| [frame, level + index as f64 * 0.07])
            .collect()
    };
    let levels = levers.iter().enumerate().map(|(index, lever)| {
        (
            lever.name.as_str(),
            apart(
                plots::counter(shown, &format!("level.{}", lever.name), 1.0),
                index,
            ),
        )
    });
    plots::lines(ui, "levels", 50.0, levels);
}

fn scores(ui: &mut Ui, bench: &mut Bench) {
    widgets::heading(ui, "Scoreboard");
    let button = ui.add_enabled(
        !bench.lab.is_busy(),
        egui::Button::new("Score the optimisers"),
    );
    if let Some(mut scenario) = bench.present_scenario().filter(|_| {
        button
            .on_hover_text("Runs this scenario from its start under each, at the present budget")
            .clicked()
    }) {
        scenario.pin("budget_ms", &Value::Number(bench.status.budget_ms));
        bench.lab.scoreboard = Some(bench.experiment(
            SCOREBOARD_SECONDS,
            None,
            false,
            move |_, allowance, _| scoreboard(&scenario, &allowance.cancel),
        ));
    }
    if let Some(scores) = lab::follow(ui, bench.lab.scoreboard.as_ref()) {
        let rows = scores.iter().map(|(strategy, score)| {
            vec![
                strategy.to_string(),
                format!("{:.1}%", score.missed * 100.0),
                format!("{:.2}", score.quality),
                score.changes.to_string(),
            ]
        });
        widgets::table(
            ui,
            "scoreboard",
            1,
            [["", "missed", "quality", "changes"]
                .map(String::from)
                .into()]
            .into_iter()
            .chain(rows),
        );
    }
}

fn decisions(ui: &mut Ui, bench: &mut Bench, optimiser: &Optimiser) {
    widgets::heading(ui, "Decisions");
    widgets::note(ui, optimiser.score().to_string());
    egui::ScrollArea::vertical()
        .id_salt("decisions")
        .max_height(130.0)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            for decision in optimiser.decisions().iter().rev().take(DECISIONS_SHOWN) {
                let frame = bench.status.first_frame + decision.frame;
                if ui
                    .link(egui::RichText::new(format!("frame {frame}: {decision}")).small())
                    .clicked()
                {
                    bench.go_to(frame);
                }
            }
        });
}
