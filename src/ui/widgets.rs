//! Small pieces that several panels use.

use std::time::Instant;

use egui::{Align, Color32, Layout, RichText, Sense, Ui, vec2};

use super::{Bench, theme};
use crate::engine::{Domain, Knob, KnobKind, Value};
use crate::format::{ms, printable};

/// A mean that changes twice a second, slowly enough to read.
#[derive(Default)]
pub(super) struct Readout {
    since: Option<Instant>,
    sum: f64,
    samples: f64,
    shown: f64,
}

impl Readout {
    pub fn add(&mut self, value: f64) {
        (self.sum, self.samples) = (self.sum + value, self.samples + 1.0);
        if self.since.is_none_or(|since| since.elapsed().as_secs_f64() > 0.5) {
            *self = Self { since: Some(Instant::now()), shown: self.sum / self.samples, ..Self::default() };
        }
    }

    pub fn shown(&self) -> f64 {
        self.shown
    }
}

/// A figure that keeps its place as it changes.
pub(super) fn figure(ui: &mut Ui, text: impl Into<String>) {
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.add(egui::Label::new(RichText::new(text).monospace()).extend())
    });
}

/// Labels with their figures.
pub(super) fn figures<'a>(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'a str, String)>) {
    egui::Grid::new(id).num_columns(2).striped(true).min_row_height(14.0).show(ui, |ui| {
        for (label, value) in rows {
            ui.label(label);
            figure(ui, value);
            ui.end_row();
        }
    });
}

pub(super) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).small().weak()).wrap());
}

pub(super) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(4.0);
    ui.strong(text);
}

pub(super) fn swatch(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(8.0, 8.0), Sense::hover());
    ui.painter().rect_filled(rect, 2.0, color);
}

/// A field that returns its text once the user has finished changing it.
pub(super) fn text_field(ui: &mut Ui, id: impl std::hash::Hash, value: &str, width: f32) -> Option<String> {
    let id = ui.id().with(id);
    let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| value.into());
    let response = ui.add(egui::TextEdit::singleline(&mut text).id(id).desired_width(width));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    (response.lost_focus() && text != value && !ui.input(|input| input.key_pressed(egui::Key::Escape))).then_some(text)
}

/// A knob with its name, what it does, and what its last change did to the cost.
pub(super) fn knob(ui: &mut Ui, bench: &mut Bench, knob: &Knob) {
    ui.horizontal_wrapped(|ui| {
        if !is_switch(knob) {
            ui.label(RichText::new(&knob.name).color(ui.visuals().strong_text_color()));
        }
        control(ui, bench, knob, &knob.name);
        if matches!(knob.kind, KnobKind::Exact | KnobKind::Approximate | KnobKind::Quality) || knob.name == "optimiser"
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
        ui.label(match change.after_ms.zip(change.before_ms).map(|(after, before)| after / before) {
            Some(..0.9) => text.color(theme::GOOD),
            Some(1.1..) => text.color(theme::BAD),
            _ => text,
        });
    }
    ui.add_space(3.0);
}

/// One click compares the knob as it is with its likeliest alternative.
fn compare_button(ui: &mut Ui, bench: &mut Bench, knob: &Knob) {
    let Some(present) = bench.status.settings.get(&knob.name).filter(|value| **value != "mixed".into()) else { return };
    let last = bench.changes.get(&knob.name).map(|change| change.from.clone());
    let mut alternatives = [knob.default.clone()].into_iter().chain(last).chain(knob.candidates().into_iter().rev());
    let Some(other) = alternatives.find(|value| value != present && *value != "mixed".into()) else { return };
    let response = ui.add_enabled(
        !bench.lab.is_busy(),
        egui::Button::new(RichText::new("A/B").small().color(theme::ACCENT))
            .small()
            .wrap_mode(egui::TextWrapMode::Extend),
    );
    response
        .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, format!("compare {}", knob.name)));
    if response.on_hover_text(format!("Run the same ticks with {present} and with {other}")).clicked() {
        bench.compare_with([(knob.name.clone(), other)].into());
    }
}

/// A table of text whose first `text_columns` are words and the rest figures.
pub(super) fn table(ui: &mut Ui, id: &str, text_columns: usize, rows: impl IntoIterator<Item = Vec<String>>) {
    egui::ScrollArea::horizontal().id_salt(id).show(ui, |ui| {
        egui::Grid::new(id).striped(true).min_row_height(15.0).spacing(vec2(14.0, 2.0)).show(ui, |ui| {
            for (row, cells) in rows.into_iter().enumerate() {
                for (column, cell) in cells.iter().map(|cell| RichText::new(printable(cell))).enumerate() {
                    ui.add(
                        egui::Label::new(if row == 0 {
                            cell.strong()
                        } else if column < text_columns {
                            cell
                        } else {
                            cell.monospace()
                        })
                        .extend(),
                    );
                }
                ui.end_row();
            }
        });
    });
}

fn is_switch(knob: &Knob) -> bool {
    matches!(knob.domain.choices(), [Value::Flag(_), ..])
}

/// The widget that a knob's declaration calls for. `label` goes on a switch.
pub(super) fn control(ui: &mut Ui, bench: &mut Bench, knob: &Knob, label: &str) {
    let Some(present) = bench.status.settings.get(&knob.name).cloned() else { return };
    let mut chosen = None;
    match &knob.domain {
        Domain::File(_) => {
            chosen = text_field(ui, (&knob.name, "typed"), &present.to_string(), 120.0).map(Value::Text);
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
                .checkbox(&mut is_on, RichText::new(label).color(ui.visuals().strong_text_color()))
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
        Domain::Range { limits, whole, words } => {
            if words.is_empty() {
                // The value is sent when the drag ends: some changes rebuild the whole world.
                let id = ui.id().with(&knob.name);
                let mut number =
                    ui.data_mut(|data| data.remove_temp(id)).or(present.as_number()).unwrap_or(*limits.start());
                ui.spacing_mut().slider_width = (ui.available_size_before_wrap().x - 116.0).clamp(40.0, 160.0);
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
            for &word in words.iter().filter(|&&word| present != word.into() && !label.is_empty()) {
                chosen = chosen.or(ui.small_button(word).clicked().then(|| word.into()));
            }
        }
    }
    chosen.iter().for_each(|value| bench.set_typed(&knob.name, value));
}

/// Lets the user pick one of `choices`, and keeps the choice among them.
pub(super) fn pick(ui: &mut Ui, id: &str, chosen: &mut String, choices: &[&str]) {
    if !choices.contains(&chosen.as_str()) {
        *chosen = choices.first().copied().unwrap_or_default().into();
    }
    egui::ComboBox::from_id_salt(id)
        .selected_text(printable(chosen).chars().take(40).collect::<String>())
        .width(80.0)
        .show_ui(ui, |ui| {
            choices.iter().for_each(|&choice| drop(ui.selectable_value(chosen, choice.into(), printable(choice))));
        });
}

/// A plot that leaves the wheel and drags to the panel around it.
pub(super) fn fixed_plot<'a>(id: &str) -> egui_plot::Plot<'a> {
    egui_plot::Plot::new(id)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .y_axis_min_width(30.0)
}

/// What a panel that needs a running game says without one.
pub(super) fn needs_game(ui: &mut Ui) {
    note(ui, "No game is running. Pick one under Presets.");
}

/// Four marks across an axis whose values are logarithms of what is shown.
pub(super) fn even_marks(input: egui_plot::GridInput) -> Vec<egui_plot::GridMark> {
    let step_size = (input.bounds.1 - input.bounds.0) / 4.0;
    (0..4)
        .map(|mark| egui_plot::GridMark {
            value: input.bounds.0 + (f64::from(mark) + 0.5) * step_size,
            step_size: step_size * 4.0,
        })
        .collect()
}

/// An image as a texture, shrunk if the device could not hold it.
pub(super) fn texture(ui: &Ui, image: &image::RgbaImage) -> egui::TextureHandle {
    let shrink = image.width().max(image.height()).div_ceil(ui.input(|input| input.max_texture_side) as u32);
    let image = image::imageops::thumbnail(image, (image.width() / shrink).max(1), (image.height() / shrink).max(1));
    let pixels = egui::ColorImage::from_rgba_premultiplied([image.width() as usize, image.height() as usize], &image);
    ui.ctx().load_texture("picture", pixels, egui::TextureOptions::LINEAR)
}
