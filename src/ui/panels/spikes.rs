use egui::Ui;

use super::{Home, Panel};
use crate::experiment::Rerun;
use crate::format::printable;
use crate::ui::actions::Action;
use crate::ui::{Bench, lab, widgets};

const GROUPS_SHOWN: usize = 30;
const RERUN_SECONDS: f64 = 3.0;

pub(super) struct Spikes;

impl Panel for Spikes {
    fn title(&self) -> &'static str {
        "Spikes"
    }

    fn home(&self) -> Home {
        Home::BottomRight
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        ui.horizontal_wrapped(|ui| {
            Action::PreviousSpike.button(ui, bench);
            Action::NextSpike.button(ui, bench);
            let hint = "When a spike takes more than half the budget";
            ui.checkbox(&mut bench.alerts.pauses_on_spike, "Pause on a spike")
                .on_hover_text(hint);
            ui.checkbox(
                &mut bench.alerts.saves_on_spike,
                "Save a capture on a spike",
            )
            .on_hover_text(format!("{hint}, to {}", bench.folder.display()));
        });
        rerun(ui, bench);
        ui.separator();
        if bench.alerts.groups.is_empty() {
            widgets::note(
                ui,
                "No frame stands out from its neighbours by a millisecond or more.",
            );
        }
        let is_clicked = |group: &&crate::profile::SpikeGroup| {
            ui.link(printable(&group.sentence))
                .on_hover_text("Go to the worst")
                .clicked()
        };
        if let Some(frame) = bench
            .alerts
            .groups
            .iter()
            .take(GROUPS_SHOWN)
            .filter(is_clicked)
            .last()
            .map(|group| group.worst_frame)
        {
            bench.go_to(frame);
        }
    }
}

fn rerun(ui: &mut Ui, bench: &mut Bench) {
    let single = bench
        .timeline
        .selection
        .clone()
        .filter(|range| range.end - range.start == 1 && bench.selected_ticks().is_some());
    let recorded = single.and_then(|range| {
        bench.with_capture(|capture| {
            let frame = capture.profile.frame(range.start)?;
            Some((
                frame.index,
                // Running it again makes the picture and does not upload it.
                frame.work_ms()
                    - capture
                        .profile
                        .names
                        .find("upload")
                        .map_or(0.0, |name| frame.scope_ms(name)),
                frame.counter_named(&capture.profile.names, "allocations"),
            ))
        })
    });
    ui.add_enabled_ui(recorded.is_some() && !bench.lab.is_busy(), |ui| {
        ui.horizontal(|ui| {
            let button = ui
                .button("Run this frame again")
                .on_disabled_hover_text("Select a frame of a game that history still holds");
            if let Some((index, ms, allocations)) = recorded.filter(|_| button.clicked()) {
                bench.lab.rerun = Some(bench.experiment(
                    RERUN_SECONDS,
                    bench.selected_ticks(),
                    false,
                    move |fork, allowance, _| {
                        Ok((index, Rerun::of(&fork, ms, allocations, allowance)?))
                    },
                ));
            }
            super::compare::try_with(ui, bench);
        });
    });
    if let Some((index, rerun)) = lab::follow(ui, bench.lab.rerun.as_ref())
        .as_deref()
        .filter(|(index, _)| recorded.is_some_and(|(selected, ..)| selected == *index))
    {
        ui.label(format!("Frame {index}. {}", rerun.sentence()));
    }
}
