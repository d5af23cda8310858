//! A knob's widget, made from its declaration.

use std::ops::RangeInclusive;

use egui::{Align, Label, Layout, Response, RichText, TextWrapMode, Ui, vec2};

use super::basic::{name_button, text_field};
use super::experiments::is_worth_comparing;
use crate::format::ms;
use crate::knobs::{Domain, Knob, KnobKind, Knobs, Value};
use crate::target::Capability;
use crate::ui::command::{Command, Experiment, FileCommand};
use crate::ui::context::ViewerContext;
use crate::ui::state::KnobChange;
use crate::ui::theme;

/// A change is coloured as a saving under this ratio of the costs, and as a loss above the next.
const CLEARLY_CHEAPER: f64 = 0.9;
const CLEARLY_DEARER: f64 = 1.1;
/// A slider whose ends differ by more than this factor is logarithmic.
const WIDE_RANGE_FACTOR: f64 = 30.0;

/// With the gap before it.
const COMPARE_BUTTON_WIDTH: f32 = 36.0;
const NUMBER_FIELD_WIDTH: f32 = 52.0;

/// How much room a knob's control has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::ui) enum Room {
    /// A line of its own.
    Full,
    /// A table's cell: a switch has no label, and a range no buttons for its words.
    Compact,
}

/// A knob's row: its name, with its help as a tooltip, its control and its A/B button. Under it is
/// what its last change did to the cost.
pub(in crate::ui) fn knob(ui: &mut Ui, viewer: ViewerContext<'_>, knob: &Knob) {
    let is_technique = knob.kind != KnobKind::Workload && is_worth_comparing(knob, viewer);
    let can_compare = is_technique && viewer.target.can(Capability::Experiments);
    let row_height = ui.spacing().interact_size.y;
    let wrapping = Layout::left_to_right(Align::Center).with_main_wrap(true);
    ui.horizontal_top(|ui| {
        if !is_switch(knob) {
            ui.allocate_ui_with_layout(vec2(theme::NAME_WIDTH, row_height), wrapping, |ui| {
                ui.set_min_width(theme::NAME_WIDTH);
                with_help(ui.add(Label::new(strong(ui, &knob.name)).extend()), knob);
            });
        }
        let width = (ui.available_width() - COMPARE_BUTTON_WIDTH).max(theme::NAME_WIDTH);
        ui.allocate_ui_with_layout(vec2(width, row_height), wrapping, |ui| {
            ui.set_min_width(width);
            ui.spacing_mut().item_spacing.x = theme::SMALL_GAP;
            control(ui, viewer, knob, Room::Full);
        });
        if can_compare {
            compare_button(ui, viewer, knob);
        }
    });
    if let Some(change) = viewer.knob_changes.of(&knob.name) {
        let others = viewer.knob_changes.count_beside(change);
        let hint = "The mean frame on either side, by the CPU or the GPU, whichever took longer. \
                    For a verdict, press A/B.";
        ui.label(describe_change(change, others))
            .on_hover_text(hint);
    }
    ui.add_space(theme::SMALL_GAP);
}

fn with_help(response: Response, knob: &Knob) -> Response {
    if knob.help.is_empty() {
        response
    } else {
        response.on_hover_text(&knob.help)
    }
}

fn strong(ui: &Ui, text: &str) -> RichText {
    RichText::new(text).color(ui.visuals().strong_text_color())
}

fn is_switch(knob: &Knob) -> bool {
    matches!(knob.domain.choices(), [Value::Flag(_), ..])
}

fn describe_change(change: &KnobChange, others: usize) -> RichText {
    let before = change.before_ms.map_or("…".into(), ms);
    let after = change.after_ms.map_or("…".into(), ms);
    let text = match others {
        0 => format!("frame {before} → {after} ms since leaving {}", change.from),
        _ => format!("frame {before} → {after} ms, together with {others} more"),
    };
    let text = RichText::new(text).small();

    let Some(before_ms) = change.before_ms else {
        return text;
    };
    let Some(after_ms) = change.after_ms else {
        return text;
    };
    let ratio = after_ms / before_ms;
    if ratio < CLEARLY_CHEAPER {
        text.color(theme::GOOD)
    } else if ratio >= CLEARLY_DEARER {
        text.color(theme::BAD)
    } else {
        text
    }
}

/// One click compares the knob as it is with its likeliest alternative.
fn compare_button(ui: &mut Ui, viewer: ViewerContext<'_>, knob: &Knob) {
    let Some(present) = viewer.target.setting(&knob.name) else {
        return;
    };
    let Some(other) = likeliest_alternative(viewer, knob, present) else {
        return;
    };
    let button = egui::Button::new(RichText::new("A/B").small().color(theme::ACCENT))
        .wrap_mode(TextWrapMode::Extend);
    let response = ui.add_enabled(!viewer.lab.is_busy(), button);
    name_button(&response, || format!("compare {}", knob.name));
    if response
        .on_hover_text(format!("Find what {other} costs against {present}"))
        .clicked()
    {
        viewer.send(Experiment::Compare {
            b: [(knob.name.clone(), other)].into(),
            ticks: None,
        });
    }
}

/// The default, or else the value before the last change, or else the last of the candidates.
fn likeliest_alternative(viewer: ViewerContext<'_>, knob: &Knob, present: &Value) -> Option<Value> {
    // No knob can be set to this, so it is neither side of a comparison.
    let mixed = Value::from(Knobs::MIXED_QUALITY);
    if *present == mixed {
        return None;
    }
    let mut alternatives = vec![knob.default.clone()];
    if let Some(change) = viewer.knob_changes.of(&knob.name) {
        alternatives.push(change.from.clone());
    }
    alternatives.extend(knob.candidates().into_iter().rev());
    alternatives
        .into_iter()
        .find(|value| value != present && *value != mixed)
}

/// The widget that a knob's declaration calls for, which sets the knob when it is used.
pub(in crate::ui) fn control(ui: &mut Ui, viewer: ViewerContext<'_>, knob: &Knob, room: Room) {
    let Some(present) = viewer.target.setting(&knob.name) else {
        return;
    };
    let chosen = match &knob.domain {
        Domain::File => {
            let typed = typed_value(ui, knob, present, 120.0);
            if ui.button("Pick…").clicked() {
                viewer.send(FileCommand::PickForKnob(knob.name.clone()));
            }
            typed
        }
        Domain::Choice(_) if is_switch(knob) => {
            let label = if room == Room::Full {
                knob.name.as_str()
            } else {
                ""
            };
            switch(ui, knob, label, present)
        }
        Domain::Choice(choices) => choice_buttons(ui, choices, present),
        Domain::Range {
            limits,
            whole,
            words,
        } if words.is_empty() => slider_with_field(ui, knob, present, limits, *whole),
        Domain::Range { words, .. } => {
            let shown_words = if room == Room::Full {
                words.as_slice()
            } else {
                &[]
            };
            field_with_words(ui, knob, present, shown_words)
        }
    };
    if let Some(value) = chosen {
        viewer.send(Command::SetKnob {
            name: knob.name.clone(),
            value,
        });
    }
}

// Each of these returns the value that the user has just chosen, if any.

fn typed_value(ui: &mut Ui, knob: &Knob, present: &Value, width: f32) -> Option<Value> {
    text_field(ui, (&knob.name, "typed"), &present.to_string(), width).map(Value::Text)
}

fn switch(ui: &mut Ui, knob: &Knob, label: &str, present: &Value) -> Option<Value> {
    let mut is_on = *present == Value::Flag(true);
    if with_help(ui.checkbox(&mut is_on, strong(ui, label)), knob).changed() {
        Some(is_on.into())
    } else {
        None
    }
}

/// A row of buttons, of which the present choice is lit.
pub(in crate::ui) fn choice_buttons<T>(ui: &mut Ui, choices: &[T], present: &T) -> Option<T>
where
    T: Clone + PartialEq + ToString,
{
    let mut chosen = None;
    for choice in choices {
        let button = egui::Button::selectable(choice == present, choice.to_string())
            .frame_when_inactive(true)
            .wrap_mode(TextWrapMode::Extend);
        if ui.add(button).clicked() {
            chosen = Some(choice.clone());
        }
    }
    chosen
}

fn slider_with_field(
    ui: &mut Ui,
    knob: &Knob,
    present: &Value,
    limits: &RangeInclusive<f64>,
    is_whole: bool,
) -> Option<Value> {
    let id = ui.id().with(&knob.name);
    let being_dragged = ui.data_mut(|data| data.remove_temp(id));
    let mut number = being_dragged
        .or(present.as_number())
        .unwrap_or(*limits.start());

    let room = ui.available_size_before_wrap().x - NUMBER_FIELD_WIDTH - theme::LARGE_GAP;
    ui.spacing_mut().slider_width = room.clamp(40.0, 160.0);
    let mut slider = egui::Slider::new(&mut number, limits.clone())
        .logarithmic(limits.end() / limits.start() > WIDE_RANGE_FACTOR)
        .show_value(false)
        .clamping(egui::SliderClamping::Edits);
    if is_whole {
        slider = slider.integer();
    }
    let response = ui.add(slider);

    // The value is sent only when the drag ends: some changes rebuild the whole world.
    if response.dragged() || response.is_pointer_button_down_on() {
        ui.data_mut(|data| data.insert_temp(id, number));
        ui.monospace(number.to_string());
        return None;
    }
    let typed = typed_value(ui, knob, present, NUMBER_FIELD_WIDTH);
    if Some(number) != present.as_number() {
        return Some(Value::Number(number));
    }
    typed
}

fn field_with_words(ui: &mut Ui, knob: &Knob, present: &Value, words: &[String]) -> Option<Value> {
    let mut chosen = typed_value(ui, knob, present, 32.0);
    for word in words {
        let value = Value::Text(word.clone());
        if value != *present && ui.small_button(word).clicked() {
            chosen = Some(value);
        }
    }
    chosen
}
