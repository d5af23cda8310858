//! Labels, fields and pictures that know nothing of the workbench.

use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Color32, Label, Layout, Response, RichText, Sense, Ui, vec2};

use crate::format::printable;
use crate::ui::theme;

/// A menu shows this many characters of what is chosen in it.
const LONGEST_CHOICE: usize = 40;

/// Labels with their figures, which keep their place as they change.
pub(in crate::ui) fn show_figures<'a>(
    ui: &mut Ui,
    id: &str,
    rows: impl IntoIterator<Item = (&'a str, String)>,
) {
    egui::Grid::new(id)
        .num_columns(2)
        .striped(true)
        .min_row_height(14.0)
        .show(ui, |ui| {
            for (label, figure) in rows {
                ui.label(label);
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    ui.add(Label::new(RichText::new(figure).monospace()).extend());
                });
                ui.end_row();
            }
        });
}

/// Small, weak text that explains something.
pub(in crate::ui) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).small().weak()).wrap());
}

pub(in crate::ui) fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(theme::SMALL_GAP);
    ui.strong(text);
}

/// Paints as much of `text` as fits in a bar of the colour `fill`.
pub(in crate::ui) fn bar_label(
    painter: &egui::Painter,
    bar: egui::Rect,
    fill: Color32,
    text: &str,
) {
    const NARROWEST: f32 = 26.0;
    const CHARACTER_WIDTH: f32 = 4.0;
    let bar = bar.intersect(painter.clip_rect().expand2(vec2(0.0, bar.height())));
    if bar.width() < NARROWEST {
        return;
    }
    // Laying out what would be clipped anyway costs time.
    let shown: String = text
        .chars()
        .take((bar.width() / CHARACTER_WIDTH) as usize)
        .collect();
    painter.with_clip_rect(bar.shrink2(vec2(2.0, 0.0))).text(
        bar.left_center() + vec2(3.0, 0.0),
        egui::Align2::LEFT_CENTER,
        printable(&shown),
        egui::FontId::proportional(theme::SMALL_TEXT),
        theme::text_on(fill),
    );
}

/// A small square of one colour.
pub(in crate::ui) fn swatch(ui: &mut Ui, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(8.0, 8.0), Sense::hover());
    ui.painter().rect_filled(rect, 2.0, color);
}

/// One entry of a plot's key, which wraps as a whole.
pub(in crate::ui) fn series_key(ui: &mut Ui, color: Color32, name: &str) {
    let font = egui::TextStyle::Small.resolve(ui.style());
    let mut job = LayoutJob::default();
    job.append("■ ", 0.0, TextFormat::simple(font.clone(), color));
    job.append(
        name,
        0.0,
        TextFormat::simple(font, ui.visuals().text_color()),
    );
    ui.add(Label::new(job).extend());
}

/// Gives screen readers a name for a button whose own text does not say what it is for.
pub(in crate::ui) fn name_button(button: &Response, name: impl Fn() -> String) {
    button.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, name()));
}

/// A field that returns its text once the user has finished changing it.
pub(in crate::ui) fn text_field(
    ui: &mut Ui,
    id: impl std::hash::Hash,
    value: &str,
    width: f32,
) -> Option<String> {
    let id = ui.id().with(id);
    let being_typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    let mut text = being_typed.unwrap_or_else(|| value.into());
    let response = ui.add(
        egui::TextEdit::singleline(&mut text)
            .id(id)
            .desired_width(width),
    );
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }

    let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    if response.lost_focus() && text != value && !is_cancelled {
        Some(text)
    } else {
        None
    }
}

/// Lets the user pick one of `choices`, and keeps `chosen` among them.
pub(in crate::ui) fn pick(ui: &mut Ui, id: &str, chosen: &mut String, choices: &[&str]) {
    if !choices.contains(&chosen.as_str()) {
        *chosen = choices.first().copied().unwrap_or_default().into();
    }
    let shown: String = printable(chosen).chars().take(LONGEST_CHOICE).collect();
    egui::ComboBox::from_id_salt(id)
        .selected_text(shown)
        .width(80.0)
        .show_ui(ui, |ui| {
            for &choice in choices {
                ui.selectable_value(chosen, choice.into(), printable(choice));
            }
        });
}

/// An image as a texture, shrunk if the device could not hold it.
pub(in crate::ui) fn texture(ui: &Ui, image: &image::RgbaImage) -> egui::TextureHandle {
    let largest_px = ui.input(|input| input.max_texture_side) as u32;
    let shrink = image.width().max(image.height()).div_ceil(largest_px);
    let width = (image.width() / shrink).max(1);
    let height = (image.height() / shrink).max(1);
    let shrunk = image::imageops::thumbnail(image, width, height);
    let pixels =
        egui::ColorImage::from_rgba_premultiplied([width as usize, height as usize], &shrunk);
    ui.ctx()
        .load_texture("picture", pixels, egui::TextureOptions::LINEAR)
}
