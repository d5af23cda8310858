//! Starting experiments, and following them as they run.

use std::sync::Arc;

use egui::Ui;

use crate::experiment::Job;
use crate::knobs::{Knob, KnobKind};
use crate::target::Capability;
use crate::ui::command::{Command, Experiment, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::theme;

/// A button that can be pressed only while no experiment is running.
pub(in crate::ui) fn start_button(
    ui: &mut Ui,
    viewer: ViewerContext<'_>,
    label: &str,
) -> egui::Response {
    ui.add_enabled(!viewer.lab.is_busy(), egui::Button::new(label))
}

/// Shows a job's progress or failure, and returns what it has so far.
pub(in crate::ui) fn follow_job<T>(
    ui: &mut Ui,
    viewer: ViewerContext<'_>,
    job: Option<&Job<T>>,
) -> Option<Arc<T>> {
    let job = job?;
    if !job.is_finished() {
        ui.horizontal(|ui| {
            if ui
                .button("Cancel")
                .on_hover_text("Stop, and keep what has been measured")
                .clicked()
            {
                viewer.send(Command::CancelExperiment);
            }
            ui.add(egui::ProgressBar::new(job.progress() as f32));
        });
    }
    match job.latest()? {
        Ok(result) => Some(result),
        Err(halt) => {
            ui.colored_label(theme::BAD, halt.to_string());
            None
        }
    }
}

/// The options that every experiment has.
pub(in crate::ui) fn experiment_options(ui: &mut Ui, viewer: ViewerContext<'_>, seconds: &mut f64) {
    ui.add(
        egui::DragValue::new(seconds)
            .range(0.2..=600.0)
            .speed(0.1)
            .suffix(" s"),
    )
    .on_hover_text("How long to measure for. A long recording or schedule takes more.");

    if !viewer.target.can(Capability::RunAgain) {
        return;
    }
    let mut options = viewer.lab.options;
    let render_too = ui.checkbox(&mut options.always_renders, "Render too").on_hover_text(
        "Measure uploading and GPU time on any adapter. A real GPU is always used for knobs that \
         draw.",
    );
    if render_too.changed() {
        viewer.send(Preference::LabOptions(options));
    }
}

/// A menu of everything that the present settings can be compared with.
pub(in crate::ui) fn try_with_menu(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let ticks = viewer.selected_ticks();
    let label = match &ticks {
        Some(ticks) => format!("Try ticks {}..{} with…", ticks.start, ticks.end),
        None => "Try with…".into(),
    };
    ui.menu_button(label, |ui| {
        for knob in viewer
            .target
            .knobs
            .iter()
            .filter(|knob| is_worth_comparing(knob, viewer))
        {
            ui.menu_button(&knob.name, |ui| {
                for value in knob.candidates() {
                    if ui.button(value.to_string()).clicked() {
                        let b = [(knob.name.clone(), value)].into();
                        viewer.send(Experiment::Compare {
                            b,
                            ticks: ticks.clone(),
                        });
                    }
                }
            });
        }
    });
}

pub(super) fn is_worth_comparing(knob: &Knob, viewer: ViewerContext<'_>) -> bool {
    match knob.kind {
        KnobKind::Schedule => false,
        KnobKind::Pacing => knob.name == "optimiser" && viewer.target.can(Capability::RunAgain),
        _ => true,
    }
}
