use egui::Ui;

use super::{Home, Panel};
use crate::engine::KnobKind;
use crate::ui::actions::Action;
use crate::ui::{Bench, knobs, widgets};

pub(super) struct Techniques;

impl Panel for Techniques {
    fn title(&self) -> &'static str {
        "Techniques"
    }

    fn home(&self) -> Home {
        Home::Left
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(kind) = bench.kind() else {
            return widgets::needs_game(ui);
        };
        ui.horizontal_wrapped(|ui| {
            Action::Open.button(ui, bench);
            Action::SavePreset.button(ui, bench);
        });
        for (title, group) in [
            ("Same game, other cost", KnobKind::Exact),
            ("May change the game", KnobKind::Approximate),
            ("Workload", KnobKind::Workload),
        ] {
            let knobs: Vec<_> = kind
                .knobs
                .iter()
                .filter(|knob| {
                    knob.kind == group
                        && knob.lever.is_none()
                        && knob.applies(&bench.status.settings)
                })
                .collect();
            if !knobs.is_empty() {
                egui::CollapsingHeader::new(title)
                    .default_open(true)
                    .show_unindented(ui, |ui| {
                        knobs
                            .into_iter()
                            .for_each(|knob| knobs::knob(ui, bench, knob))
                    });
            }
        }
    }
}
