//! Small pieces that several panels use.

use std::time::Instant;

use egui::{Align, Color32, Layout, RichText, Sense, Ui, vec2};

use crate::format::printable;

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
        if self
            .since
            .is_none_or(|since| since.elapsed().as_secs_f64() > 0.5)
        {
            *self = Self {
                since: Some(Instant::now()),
                shown: self.sum / self.samples,
                ..Self::default()
            };
        }
    }

    pub fn shown(&self) -> f64 {
        self.shown
    }
}

/// A figure that keeps its place as it changes.
fn figure(ui: &mut Ui, text: impl Into<String>) {
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.add(egui::Label::new(RichText::new(text).monospace()).extend())
    });
}

/// Labels with their figures.
pub(super) fn figures<'a>(
    ui: &mut Ui,
    id: &str,
    rows: impl IntoIterator<Item = (&'a str, String)>,
) {
    egui::Grid::new(id)
        .num_columns(2)
        .striped(true)
        .min_row_height(14.0)
        .show(ui, |ui| {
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

/// One entry of a plot's key, which wraps as a whole.
pub(super) fn key(ui: &mut Ui, color: Color32, name: &str) {
    let mut job = egui::text::LayoutJob::default();
    for (text, color) in [("■ ", color), (name, ui.visuals().text_color())] {
        job.append(
            text,
            0.0,
            egui::TextFormat::simple(egui::TextStyle::Small.resolve(ui.style()), color),
        );
    }
    ui.add(egui::Label::new(job).extend());
}

/// A field that returns its text once the user has finished changing it.
pub(super) fn text_field(
    ui: &mut Ui,
    id: impl std::hash::Hash,
    value: &str,
    width: f32,
) -> Option<String> {
    let id = ui.id().with(id);
    let mut text = ui
        .data_mut(|data| data.remove_temp::<String>(id))
        .unwrap_or_else(|| value.into());
    let response = ui.add(
        egui::TextEdit::singleline(&mut text)
            .id(id)
            .desired_width(width),
    );
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    (response.lost_focus()
        && text != value
        && !ui.input(|input| input.key_pressed(egui::Key::Escape)))
    .then_some(text)
}

/// A table of text whose first `text_columns` are words and the rest figures.
pub(super) fn table(
    ui: &mut Ui,
    id: &str,
    text_columns: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) {
    egui::ScrollArea::horizontal().id_salt(id).show(ui, |ui| {
        egui::Grid::new(id)
            .striped(true)
            .min_row_height(15.0)
            .spacing(vec2(14.0, 2.0))
            .show(ui, |ui| {
                for (row, cells) in rows.into_iter().enumerate() {
                    for (column, cell) in cells
                        .iter()
                        .map(|cell| RichText::new(printable(cell)))
                        .enumerate()
                    {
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

/// Lets the user pick one of `choices`, and keeps the choice among them.
pub(super) fn pick(ui: &mut Ui, id: &str, chosen: &mut String, choices: &[&str]) {
    if !choices.contains(&chosen.as_str()) {
        *chosen = choices.first().copied().unwrap_or_default().into();
    }
    egui::ComboBox::from_id_salt(id)
        .selected_text(printable(chosen).chars().take(40).collect::<String>())
        .width(80.0)
        .show_ui(ui, |ui| {
            choices.iter().for_each(|&choice| {
                drop(ui.selectable_value(chosen, choice.into(), printable(choice)))
            });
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
    let shrink = image
        .width()
        .max(image.height())
        .div_ceil(ui.input(|input| input.max_texture_side) as u32);
    let image = image::imageops::thumbnail(
        image,
        (image.width() / shrink).max(1),
        (image.height() / shrink).max(1),
    );
    let pixels = egui::ColorImage::from_rgba_premultiplied(
        [image.width() as usize, image.height() as usize],
        &image,
    );
    ui.ctx()
        .load_texture("picture", pixels, egui::TextureOptions::LINEAR)
}
