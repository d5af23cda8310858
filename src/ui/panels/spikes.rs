//! The kinds of spike that have been found, and running a selected frame again.

use egui::{Label, RichText, Ui};
use strum::VariantArray;

use super::Panel;
use crate::format::{ms, printable};
use crate::profile::SpikeGroup;
use crate::target::Capability;
use crate::ui::action::{Action, Group};
use crate::ui::command::{Command, Experiment, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::{action_button, action_buttons, follow_job, note, try_with_menu};

const GROUPS_SHOWN: usize = 30;

/// A longer cause would push the figures out of sight.
const LONGEST_CAUSE: usize = 34;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
enum Column {
    #[strum(to_string = "cause")]
    Cause,
    #[strum(to_string = "spikes")]
    Count,
    #[strum(to_string = "every")]
    Period,
    #[strum(to_string = "worst, ms")]
    Worst,
    #[strum(to_string = "usual, ms")]
    Usual,
    #[strum(to_string = "worst frame")]
    Frame,
}

#[derive(Default)]
pub(super) struct SpikesPanel {
    /// Without one, the groups that lose the most time come first.
    sorted_by: Option<Column>,
}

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
            return;
        }
        let grid = egui::Grid::new("spikes")
            .striped(true)
            .spacing([theme::LARGE_GAP, 2.0]);
        egui::ScrollArea::horizontal().show(ui, |ui| {
            grid.show(ui, |ui| self.table(ui, viewer));
        });
    }
}

impl SpikesPanel {
    fn table(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        for &column in Column::VARIANTS {
            let is_sorted = self.sorted_by == Some(column);
            let title = RichText::new(column.to_string()).strong();
            if ui.selectable_label(is_sorted, title).clicked() {
                self.sorted_by = if is_sorted { None } else { Some(column) };
            }
        }
        ui.end_row();

        let mut groups: Vec<&SpikeGroup> = viewer.alerts.groups.iter().collect();
        if let Some(column) = self.sorted_by {
            groups.sort_by(|a, b| column.order(a, b));
        }
        for group in groups.into_iter().take(GROUPS_SHOWN) {
            row(ui, viewer, group);
        }
    }
}

impl Column {
    /// Counts and times come largest first.
    fn order(self, a: &SpikeGroup, b: &SpikeGroup) -> std::cmp::Ordering {
        match self {
            Self::Cause => cause_of(a).cmp(&cause_of(b)),
            Self::Count => b.frames.len().cmp(&a.frames.len()),
            Self::Period => b.period.cmp(&a.period),
            Self::Worst => b.ms.total_cmp(&a.ms),
            Self::Usual => b.usual_ms.total_cmp(&a.usual_ms),
            Self::Frame => a.worst_frame.cmp(&b.worst_frame),
        }
    }
}

fn row(ui: &mut Ui, viewer: ViewerContext<'_>, group: &SpikeGroup) {
    let cause: String = printable(&cause_of(group))
        .chars()
        .take(LONGEST_CAUSE)
        .collect();
    let sentence = printable(&group.sentence).replace('`', "");
    ui.add(Label::new(cause).extend()).on_hover_text(sentence);
    ui.monospace(format!("{:>6}", group.frames.len()));
    match group.period {
        Some(frames) => ui.monospace(format!("{frames} frames")),
        None => ui.weak("irregular"),
    };
    ui.monospace(format!("{:>8}", ms(group.ms)));
    ui.monospace(format!("{:>8}", ms(group.usual_ms)));
    if ui.button(format!("Go to {}", group.worst_frame)).clicked() {
        viewer.send(Command::GoToFrame(group.worst_frame));
    }
    ui.end_row();
}

/// What took the time, in a few words.
fn cause_of(group: &SpikeGroup) -> String {
    let mut words = match (&group.scope, group.cause) {
        _ if group.is_machine() => "the machine was busy".to_owned(),
        (Some(scope), _) => scope.clone(),
        (None, "gpu") => "the GPU".to_owned(),
        (None, "stall") => "a wait between frames".to_owned(),
        (None, _) => "no scope".to_owned(),
    };
    if let Some(pool) = &group.pool {
        words += &format!(", as {pool} grew");
    } else if let Some(function) = &group.function {
        words += &format!(": {function}");
    }
    words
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
