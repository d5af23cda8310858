//! A knob's widget, made from its declaration.

use egui::{RichText, Ui};

use super::widgets::{note, text_field};
use super::{Bench, theme};
use crate::engine::{Domain, Knob, KnobKind, Value};
use crate::format::ms;

/// A knob with its name, what it does, and what its last change did to the cost.
pub(super) fn knob(ui: &mut Ui, bench: &mut Bench, knob: &Knob) {
    ui.horizontal_wrapped(|ui| {
        if !is_switch(knob) {
            ui.label(RichText::new(&knob.name).color(ui.visuals().strong_text_color()));
        }
        control(ui, bench, knob, &knob.name);
        if matches!(
            knob.kind,
            KnobKind::Exact | KnobKind::Approximate | KnobKind::Quality
        ) || knob.name == "optimiser"
        {
            compare_button(ui, bench, knob);
        }
    });
    note(ui, &knob.help);
    if let Some(change) = bench.changes.get(&knob.name) {
        let side = |cost: Option<f64>| cost.map_or("…".into(), ms);
        let text = RichText::new(format!(
            "frame {} → {} ms since leaving {}",
            side(change.before_ms),
            side(change.after_ms),
            change.from
        ))
        .small();
        ui.label(
            match change
                .after_ms
                .zip(change.before_ms)
                .map(|(after, before)| after / before)
            {
                Some(..0.9) => text.color(theme::GOOD),
                Some(1.1..) => text.color(theme::BAD),
                _ => text,
            },
        );
    }
    ui.add_space(3.0);
}

/// One click compares the knob as it is with its likeliest alternative.
fn compare_button(ui: &mut Ui, bench: &mut Bench, knob: &Knob) {
    let Some(present) = bench
        .status
        .settings
        .get(&knob.name)
        .filter(|value| **value != "mixed".into())
    else {
        return;
    };
    let last = bench
        .changes
        .get(&knob.name)
        .map(|change| change.from.clone());
    let mut alternatives = [knob.default.clone()]
        .into_iter()
        .chain(last)
        .chain(knob.candidates().into_iter().rev());
    let Some(other) = alternatives.find(|value| value != present && *value != "mixed".into())
    else {
        return;
    };
    let response = ui.add_enabled(
        !bench.lab.is_busy(),
        egui::Button::new(RichText::new("A/B").small().color(theme::ACCENT))
            .small()
            .wrap_mode(egui::TextWrapMode::Extend),
    );
    response.widget_info(|| {
        egui::WidgetInfo::labeled(
            egui::WidgetType::Button,
            true,
            format!("compare {}", knob.name),
        )
    });
    if response
        .on_hover_text(format!(
            "Run the same ticks with {present} and with {other}"
        ))
        .clicked()
    {
        bench.compare_with([(knob.name.clone(), other)].into(), None);
    }
}

fn is_switch(knob: &Knob) -> bool {
    matches!(knob.domain.choices(), [Value::Flag(_), ..])
}

/// The widget that a knob's declaration calls for. `label` goes on a switch.
pub(super) fn control(ui: &mut Ui, bench: &mut Bench, knob: &Knob, label: &str) {
    let Some(present) = bench.status.settings.get(&knob.name).cloned() else {
        return;
    };
    let mut chosen = None;
    match &knob.domain {
        Domain::File(_) => {
            chosen =
                text_field(ui, (&knob.name, "typed"), &present.to_string(), 120.0).map(Value::Text);
            if ui.button("Pick…").clicked() {
                let name = knob.name.clone();
                bench.ask_for_file(&knob.help, move |bench, path| {
                    bench.set_typed(&name, &path.to_string_lossy().as_ref().into())
                });
            }
        }
        Domain::Choice(_) if is_switch(knob) => {
            let mut is_on = present == true.into();
            chosen = ui
                .checkbox(
                    &mut is_on,
                    RichText::new(label).color(ui.visuals().strong_text_color()),
                )
                .changed()
                .then(|| is_on.into());
        }
        Domain::Choice(choices) => {
            for choice in choices {
                if ui
                    .add(
                        egui::Button::selectable(*choice == present, choice.to_string())
                            .frame_when_inactive(true)
                            .wrap_mode(egui::TextWrapMode::Extend),
                    )
                    .clicked()
                {
                    chosen = Some(choice.clone());
                }
            }
        }
        Domain::Range {
            limits,
            whole,
            words,
        } => {
            if words.is_empty() {
                // The value is sent when the drag ends: some changes rebuild the whole world.
                let id = ui.id().with(&knob.name);
                let mut number = ui
                    .data_mut(|data| data.remove_temp(id))
                    .or(present.as_number())
                    .unwrap_or(*limits.start());
                ui.spacing_mut().slider_width =
                    (ui.available_size_before_wrap().x - 116.0).clamp(40.0, 160.0);
                let slider = egui::Slider::new(&mut number, limits.clone())
                    .logarithmic(limits.end() / limits.start() > 30.0)
                    .show_value(false)
                    .clamping(egui::SliderClamping::Edits);
                let response = ui.add(if *whole { slider.integer() } else { slider });
                if response.dragged() || response.is_pointer_button_down_on() {
                    ui.data_mut(|data| data.insert_temp(id, number));
                    return drop(ui.monospace(number.to_string()));
                }
                chosen = (Some(number) != present.as_number()).then_some(Value::Number(number));
            }
            chosen = chosen.or(text_field(
                ui,
                (&knob.name, "typed"),
                &present.to_string(),
                if words.is_empty() { 56.0 } else { 32.0 },
            )
            .map(Value::Text));
            for &word in words
                .iter()
                .filter(|&&word| present != word.into() && !label.is_empty())
            {
                chosen = chosen.or(ui.small_button(word).clicked().then(|| word.into()));
            }
        }
    }
    chosen
        .iter()
        .for_each(|value| bench.set_typed(&knob.name, value));
}
