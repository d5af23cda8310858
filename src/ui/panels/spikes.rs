//! The kinds of spike that have been found, and running a selected frame again.

use egui::Ui;

use super::Panel;
use crate::format::printable;
use crate::target::Capability;
use crate::ui::action::{Action, Group};
use crate::ui::command::{Command, Experiment, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{action_button, action_buttons, follow_job, note, try_with_menu};

const GROUPS_SHOWN: usize = 30;

#[derive(Default)]
pub(super) struct SpikesPanel;

impl Panel for SpikesPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        ui.horizontal_wrapped(|ui| {
            action_buttons(ui, viewer, Group::Spikes);
            if viewer.target.can(Capability::LiveFrames) {
                reaction_switches(ui, viewer);
            }
        });
        if viewer.target.can(Capability::RunAgain) {
            rerun(ui, viewer);
        }

        ui.separator();
        if viewer.alerts.groups.is_empty() {
            note(
                ui,
                "No frame stands out from its neighbours by a millisecond or more.",
            );
        }
        for group in viewer.alerts.groups.iter().take(GROUPS_SHOWN) {
            if ui
                .link(printable(&group.sentence))
                .on_hover_text("Go to the worst")
                .clicked()
            {
                viewer.send(Command::GoToFrame(group.worst_frame));
            }
        }
    }
}

fn reaction_switches(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let hint = "When a spike takes more than half the budget";
    let mut reaction = viewer.alerts.reaction;
    ui.checkbox(&mut reaction.pauses, "Pause on a spike")
        .on_hover_text(hint);
    ui.checkbox(&mut reaction.saves, "Save a capture on a spike")
        .on_hover_text(format!("{hint}, to {}", viewer.folder.display()));
    if reaction != viewer.alerts.reaction {
        viewer.send(Preference::SpikeReaction(reaction));
    }
}

fn rerun(ui: &mut Ui, viewer: ViewerContext<'_>) {
    let selected = viewer.selection.single_frame();
    let can_run = selected.is_some() && viewer.selected_ticks().is_some() && !viewer.lab.is_busy();
    ui.add_enabled_ui(can_run, |ui| {
        ui.horizontal(|ui| {
            let button = ui
                .button("Run this frame again")
                .on_disabled_hover_text("Select a frame of a game that history still holds");
            if button.clicked()
                && let Some(frame) = selected
            {
                viewer.send(Experiment::Rerun { frame });
            }
            try_with_menu(ui, viewer);
            action_button(ui, viewer, Action::Profile);
        });
    });

    if let Some(result) = follow_job(ui, viewer, viewer.lab.rerun.as_ref())
        && selected == Some(result.frame)
    {
        ui.label(format!(
            "Frame {}. {}",
            result.frame,
            result.rerun.sentence()
        ));
    }
}
