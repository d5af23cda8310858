//! The quality knobs, and what the optimiser does with them.

use egui::{RichText, Ui};

use super::Panel;
use crate::format::ms;
use crate::governor::{LeverView, OptimiserView};
use crate::knobs::{KnobKind, Knobs};
use crate::optimiser::Lever;
use crate::profile::counters;
use crate::target::{Capability, Request};
use crate::ui::command::{Command, Experiment};
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{Table, follow_job, heading, knobs, note, plots, start_button};

/// These stand at the top, and not again under Pacing.
const MAIN_KNOBS: [&str; 3] = [Knobs::QUALITY, "optimiser", "budget_ms"];
/// Each lever's line is raised by this much more, so that levers at one level do not hide each other.
const LEVEL_LINE_GAP: f64 = 0.07;

#[derive(Default)]
pub(super) struct QualityPanel;

impl Panel for QualityPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        if viewer.target.knobs.find("optimiser").is_err() {
            note(ui, "There is no quality knob for the optimiser to move.");
        }
        viewer.needs().optimiser = true;
        for name in MAIN_KNOBS {
            if let Ok(knob) = viewer.target.knobs.find(name) {
                knobs::knob(ui, viewer, knob);
            }
        }
        stress_controls(ui, viewer);
        plot_costs(ui, viewer);

        if let Some(view) = &viewer.target.view
            && let Some(optimiser) = &view.optimiser
        {
            plot_levels(ui, viewer, optimiser);
            decisions(ui, viewer, optimiser);
            if viewer.target.can(Capability::RunAgain) {
                scoreboard(ui, viewer);
            }
            heading(ui, "Levels");
            for lever in &optimiser.levers {
                lever_section(ui, viewer, lever);
            }
        }

        let mut others: Vec<_> = viewer.target.knobs.iter().collect();
        others.retain(|knob| {
            knob.kind == KnobKind::Pacing && !MAIN_KNOBS.contains(&knob.name.as_str())
        });
        if !others.is_empty() {
            heading(ui, "Pacing");
        }
        for knob in others {
            knobs::knob(ui, viewer, knob);
        }
    }
}

/// The two ways to make the optimiser act: a smaller budget, and more work.
fn stress_controls(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let mut slowdown = viewer.target.status.progress.slowdown;
    ui.spacing_mut().slider_width = 90.0;
    let slider = egui::Slider::new(&mut slowdown, 1.0..=200.0)
        .logarithmic(true)
        .max_decimals(1)
        .suffix("×")
        .text("slower device");
    let hint = "Shrinks the budget, as if the machine were this much slower";
    if ui.add(slider).on_hover_text(hint).changed() {
        viewer.send(Request::SetSlowdown(slowdown));
    }

    if let Some(knob) = viewer.target.knobs.iter().find(|knob| knob.burst.is_some()) {
        let hint = format!("Multiplies {} for three seconds", knob.name);
        if ui.button("Inject a burst").on_hover_text(hint).clicked() {
            viewer.send(Request::Burst);
        }
    }
}

fn plot_costs(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let shown = &viewer.timeline.shown;
    let costs = [
        (
            "cost, ms",
            plots::by_frame(shown, |frame| Some(frame.work_ms())),
        ),
        (
            "predicted",
            plots::counter(shown, counters::PREDICTED_MS, 1.0),
        ),
        ("budget", plots::counter(shown, counters::BUDGET_MS, 1.0)),
    ];
    plots::lines(ui, "costs", 80.0, costs);
}

fn plot_levels(ui: &mut Ui, viewer: ViewerContext<'_>, optimiser: &OptimiserView) {
    let mut lines = Vec::new();
    for (index, lever) in optimiser.levers.iter().enumerate() {
        let mut points = plots::counter(
            &viewer.timeline.shown,
            &counters::level_of(&lever.knob),
            1.0,
        );
        for [_, level] in &mut points {
            *level += index as f64 * LEVEL_LINE_GAP;
        }
        lines.push((lever.knob.as_str(), points));
    }
    plots::lines(ui, "levels", 50.0, lines);
}

fn decisions(ui: &mut Ui, viewer: ViewerContext<'_>, optimiser: &OptimiserView) {
    heading(ui, "Decisions");
    note(ui, optimiser.score.to_string());
    let list = egui::ScrollArea::vertical()
        .id_salt("decisions")
        .max_height(130.0);
    list.auto_shrink([false, true]).show(ui, |ui| {
        for decision in &optimiser.decisions {
            if ui
                .link(RichText::new(format!("frame {}: {decision}", decision.frame)).small())
                .clicked()
            {
                viewer.send(Command::GoToFrame(decision.frame));
            }
        }
    });
}

fn scoreboard(ui: &mut Ui, viewer: ViewerContext<'_>) {
    heading(ui, "Scoreboard");
    let button = start_button(ui, viewer, "Score the optimisers")
        .on_hover_text("Runs this scenario from its start under each, at the present budget");
    if button.clicked() {
        viewer.send(Experiment::Scoreboard);
    }

    let Some(scores) = follow_job(ui, viewer, viewer.lab.scoreboard.as_ref()) else {
        return;
    };
    let mut table = Table::new("scoreboard", ["", "missed", "quality", "changes"]);
    for (strategy, score) in scores.iter() {
        table.add_row([
            strategy.to_string(),
            format!("{:.1}%", score.missed * 100.0),
            format!("{:.2}", score.quality),
            score.changes.to_string(),
        ]);
    }
    table.show(ui);
}

/// One quality knob, what each of its levels is worth and would cost, and its lock and floor.
fn lever_section(ui: &mut Ui, viewer: ViewerContext<'_>, state: &LeverView) {
    let Ok(knob) = viewer.target.knobs.find(&state.knob) else {
        return;
    };
    let Some(lever) = &knob.lever else { return };
    knobs::knob(ui, viewer, knob);

    let mut titles = vec![String::new()];
    let mut worths = vec!["worth".to_owned()];
    let mut costs = vec!["frame, ms".to_owned()];
    for (level, &expected_ms) in state.expected_ms.iter().enumerate() {
        titles.push(lever.labels[level].clone());
        worths.push(format!("{:.2}", lever.worths[level]));
        costs.push(ms(expected_ms));
    }
    Table::of_rows(&knob.name, [titles, worths, costs]).show(ui);

    ui.horizontal_wrapped(|ui| restriction_controls(ui, viewer, state, lever));
    ui.separator();
}

fn restriction_controls(ui: &mut Ui, viewer: ViewerContext<'_>, state: &LeverView, lever: &Lever) {
    let mut restriction = state.restriction;
    ui.checkbox(&mut restriction.locked, "lock")
        .on_hover_text("The optimiser leaves it alone");
    let floor_menu = egui::ComboBox::from_id_salt(&state.knob)
        .width(40.0)
        .selected_text(format!("floor {}", lever.labels[restriction.floor]));
    floor_menu.show_ui(ui, |ui| {
        for (level, label) in lever.labels.iter().enumerate() {
            ui.selectable_value(&mut restriction.floor, level, label);
        }
    });
    if restriction != state.restriction {
        viewer.send(Request::Restrict {
            knob: state.knob.clone(),
            restriction,
        });
    }
}
