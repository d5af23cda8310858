//! The first-run hint, which follows the user from a slow game to a tuned one.

use super::actions::Action;
use super::{Bench, theme};

const SLOW_PRESET: &str = "tanks-naive";

type Step = (&'static str, &'static str, fn(&mut Bench));

fn step(bench: &Bench) -> Step {
    let is_slow = |knob: &str, slow: &str| {
        bench
            .status
            .settings
            .get(knob)
            .is_some_and(|value| value.to_string() == slow)
    };
    if bench.source.name != SLOW_PRESET {
        (
            "New here? Take a slow game and make it fast, in four steps.",
            "Open tanks-naive",
            |bench| bench.open(SLOW_PRESET),
        )
    } else if is_slow("renderer", "painter") && bench.lab.comparison.is_none() {
        (
            "1 of 4. Under Systems, `render` takes most of each frame. A/B beside a technique runs the same ticks both ways.",
            "Compare renderers",
            |bench| bench.compare_with([("renderer".into(), "instanced".into())].into(), None),
        )
    } else if is_slow("renderer", "painter") {
        (
            "2 of 4. Compare says what B saves, and whether the game stays the same. Press Adopt B and watch the graph fall.",
            "Show Compare",
            |bench| bench.panel_wanted = Some("Compare"),
        )
    } else if is_slow("broad_phase", "brute") {
        (
            "3 of 4. Tune tries every other technique. Press Tune from here, then Adopt.",
            "Show Tune",
            |bench| bench.panel_wanted = Some("Tune"),
        )
    } else {
        (
            "4 of 4. The same game, for a fraction of the cost. Keep these settings as a preset.",
            "Save as a preset…",
            |bench| Action::SavePreset.run(bench),
        )
    }
}

pub(super) fn show(context: &egui::Context, bench: &mut Bench) {
    if !bench.preferences.shows_guide
        || bench.live.is_none()
        || !bench.catalog.preset_names().contains(&SLOW_PRESET)
    {
        return;
    }
    let (text, label, run) = step(bench);
    egui::TopBottomPanel::top("guide").show(context, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.colored_label(theme::ACCENT, text);
            if ui
                .add_enabled(!bench.lab.is_busy(), egui::Button::new(label))
                .clicked()
            {
                run(bench);
            }
            bench.preferences.shows_guide = !ui
                .button("Hide")
                .on_hover_text("Help > First steps brings it back")
                .clicked();
        });
    });
}
