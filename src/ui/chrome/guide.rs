//! The first-run hint, which follows the user from a slow game to a tuned one.

use crate::target::Capability;
use crate::ui::action::Action;
use crate::ui::command::{Command, Experiment, FileCommand, Preference};
use crate::ui::context::ViewerContext;
use crate::ui::panel_id::PanelId;
use crate::ui::theme;

const SLOW_PRESET: &str = "tanks-naive";

struct Step {
    text: &'static str,
    button: &'static str,
    command: Command,
}

pub(in crate::ui) fn show_guide(context: &egui::Context, viewer: ViewerContext<'_>) {
    let is_shown = viewer.preferences.shows_guide
        && viewer.target.can(Capability::RunAgain)
        && viewer.catalog.preset_names().contains(&SLOW_PRESET);
    if !is_shown {
        return;
    }
    let step = present_step(viewer);
    egui::TopBottomPanel::top("guide").show(context, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(theme::ACCENT, step.text);
            if ui
                .add_enabled(!viewer.lab.is_busy(), egui::Button::new(step.button))
                .clicked()
            {
                viewer.send(step.command);
            }
            if ui
                .button("Hide")
                .on_hover_text("Help > First steps brings it back")
                .clicked()
            {
                viewer.send(Preference::ShowsGuide(false));
            }
        });
    });
}

/// The step is told from the knobs, so that it follows however the user got there.
fn present_step(viewer: ViewerContext<'_>) -> Step {
    let is_set = |knob: &str, value: &str| viewer.target.setting(knob) == Some(&value.into());
    if viewer.target.description.name != SLOW_PRESET {
        Step {
            text: "New here? Take a slow game and make it fast, in four steps.",
            button: "Open tanks-naive",
            command: FileCommand::Open(SLOW_PRESET.into()).into(),
        }
    } else if is_set("renderer", "painter") && viewer.lab.comparison.is_none() {
        let b = [("renderer".into(), "instanced".into())].into();
        Step {
            text: "1 of 4. Under Systems, render takes most of each frame. A/B beside a \
                   technique runs the same ticks both ways.",
            button: "Compare renderers",
            command: Experiment::Compare { b, ticks: None }.into(),
        }
    } else if is_set("renderer", "painter") {
        Step {
            text: "2 of 4. Compare says what B saves, and whether the game stays the same. Press \
                   Adopt B and watch the graph fall.",
            button: "Show Compare",
            command: Command::ShowPanel(PanelId::Compare),
        }
    } else if is_set("broad_phase", "brute") {
        Step {
            text: "3 of 4. Tune tries every other technique. Press Tune from here, then Adopt.",
            button: "Show Tune",
            command: Command::ShowPanel(PanelId::Tune),
        }
    } else {
        Step {
            text: "4 of 4. The same game, for a fraction of the cost. Keep these settings as a \
                   preset.",
            button: "Save as a preset…",
            command: Action::SavePreset.into(),
        }
    }
}
