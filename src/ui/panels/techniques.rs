//! The game's techniques and workloads, grouped by what they can change.

use egui::Ui;

use super::Panel;
use crate::knobs::{Knob, KnobKind};
use crate::ui::action::Action;
use crate::ui::context::ViewerContext;
use crate::ui::widgets::{action_button, knobs, note};

#[derive(Default)]
pub(super) struct TechniquesPanel;

impl Panel for TechniquesPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        ui.horizontal_wrapped(|ui| {
            action_button(ui, viewer, Action::Open);
            action_button(ui, viewer, Action::SavePreset);
        });
        if viewer.target.knobs.is_empty() {
            note(
                ui,
                "A linked program declares a knob by calling Probe::technique, Probe::workload or \
                 Probe::quality. This one has not done so yet.",
            );
        }
        group(ui, viewer, "Same game, other cost", KnobKind::Exact);
        group(ui, viewer, "May change the game", KnobKind::Approximate);
        group(ui, viewer, "Workload", KnobKind::Workload);
    }
}

/// The knobs of one kind that have an effect now. Those that the optimiser moves are under Quality.
fn group(ui: &mut Ui, viewer: ViewerContext<'_>, title: &str, kind: KnobKind) {
    let settings = &viewer.target.status.progress.settings;
    let belongs =
        |knob: &&Knob| knob.kind == kind && knob.lever.is_none() && knob.applies(settings);
    let members: Vec<&Knob> = viewer.target.knobs.iter().filter(belongs).collect();
    if members.is_empty() {
        return;
    }
    egui::CollapsingHeader::new(title)
        .default_open(true)
        .show_unindented(ui, |ui| {
            for knob in members {
                knobs::knob(ui, viewer, knob);
            }
        });
}
