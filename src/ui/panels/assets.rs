//! The game's images, sounds and data, each with a preview and what it cost to load.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Sense, TextureHandle, Ui, vec2};

use super::Panel;
use crate::assets::{Content, Loaded, Sound};
use crate::draw::Image;
use crate::engine::Cue;
use crate::format::{bytes, ms, printable};
use crate::ui::command::Command;
use crate::ui::context::ViewerContext;
use crate::ui::theme;
use crate::ui::widgets::{note, texture};

const PREVIEW_SIZE: egui::Vec2 = vec2(96.0, 48.0);
/// At most this many samples are looked at for each column of a waveform.
const SAMPLES_PER_COLUMN: usize = 64;
const JSON_PREVIEW_BYTES: usize = 44;

#[derive(Default)]
pub(super) struct AssetsPanel {
    /// The textures that this frame has shown, by their image's id.
    previews: HashMap<u64, TextureHandle>,
    /// Those of the last frame. The ones that are not shown again are freed.
    last_previews: HashMap<u64, TextureHandle>,
}

impl Panel for AssetsPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        viewer.needs().assets = true;
        let Some(view) = &viewer.target.view else {
            return;
        };
        if view.assets.declared == 0 {
            note(ui, "This game declares no assets.");
            return;
        }
        if view.assets.progress < 1.0 {
            ui.add(egui::ProgressBar::new(view.assets.progress).show_percentage());
        }

        self.last_previews = std::mem::take(&mut self.previews);
        for asset in &view.assets.list {
            ui.strong(printable(&asset.name));
            match &asset.loaded {
                Some(loaded) => self.show_loaded(ui, viewer, loaded),
                None => {
                    ui.weak("waiting");
                }
            }
            ui.separator();
        }
    }
}

impl AssetsPanel {
    fn show_loaded(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>, loaded: &Loaded) {
        let content = match &loaded.content {
            Ok(content) => content,
            Err(error) => {
                ui.colored_label(theme::BAD, printable(error));
                return;
            }
        };
        ui.horizontal(|ui| {
            match content {
                Content::Image(frames) => self.image_preview(ui, &frames[0].0),
                Content::Sound(sound) => sound_preview(ui, viewer, sound),
                Content::Json(value) => json_preview(ui, value),
            }
            note(ui, describe(loaded, content));
        });
        if let Some(factor) = content.oversize() {
            ui.colored_label(
                theme::FAIR,
                format!("{factor:.0}× larger than it is ever drawn"),
            );
        }
    }

    fn image_preview(&mut self, ui: &mut Ui, image: &Image) {
        let preview = self.last_previews.remove(&image.id()).unwrap_or_else(|| {
            let size_px = image.size_px();
            let pixel_at = |x, y| image.pixels()[(y * size_px.x + x) as usize].0.into();
            texture(
                ui,
                &image::RgbaImage::from_fn(size_px.x, size_px.y, pixel_at),
            )
        });
        ui.add_sized(
            PREVIEW_SIZE,
            egui::Image::new(&preview).max_size(PREVIEW_SIZE),
        );
        self.previews.insert(image.id(), preview);
    }
}

/// Three lines: what the asset is, its size, and how long it took to load.
fn describe(loaded: &Loaded, content: &Content) -> String {
    let mut text = match content {
        Content::Image(frames) => {
            let (first, _) = &frames[0];
            let size = format!("{} × {} px", first.size_px().x, first.size_px().y);
            if frames.len() > 1 {
                format!("{size}, {} frames", frames.len())
            } else {
                size
            }
        }
        Content::Sound(sound) => {
            let seconds = sound.frames.len() as f64 / f64::from(sound.rate);
            format!("{seconds:.2} s at {} Hz", sound.rate)
        }
        Content::Json(_) => "JSON".into(),
    };
    text += &format!("\n{} file", bytes(loaded.file_bytes));
    if content.bytes() > 0 {
        text += &format!(", {} decoded", bytes(content.bytes()));
    }
    text += &format!(
        "\nloaded in {} ms",
        ms(loaded.load_time.as_secs_f64() * 1e3)
    );
    text
}

/// The left channel's waveform, which plays the sound when it is clicked.
fn sound_preview(ui: &mut Ui, viewer: ViewerContext<'_>, sound: &Arc<Sound>) {
    let (rect, response) = ui.allocate_exact_size(PREVIEW_SIZE, Sense::click());
    let frames_per_column = sound.frames.len().div_ceil(PREVIEW_SIZE.x as usize).max(1);
    for (column, frames) in sound.frames.chunks(frames_per_column).enumerate() {
        let samples = frames.iter().step_by(frames.len() / SAMPLES_PER_COLUMN + 1);
        // Silence is still drawn as a thin line.
        let peak = samples.map(|[left, _]| left.abs()).fold(0.02, f32::max);
        let half_height = peak * PREVIEW_SIZE.y / 2.0;
        let extent = rect.center().y - half_height..=rect.center().y + half_height;
        ui.painter()
            .vline(rect.left() + column as f32, extent, (1.0, theme::ACCENT));
    }
    if response.on_hover_text("Play").clicked() {
        viewer.send(Command::PlaySound(Cue {
            sound: Arc::clone(sound),
            loudness: 1.0,
            pan: 0.0,
        }));
    }
}

fn json_preview(ui: &mut Ui, value: &serde_json::Value) {
    // Writing fails once the buffer is full, so a large value costs no more than a small one.
    let mut start = [b' '; JSON_PREVIEW_BYTES];
    let _ = serde_json::to_writer(&mut start[..], value);
    ui.allocate_ui(PREVIEW_SIZE, |ui| {
        ui.vertical(|ui| note(ui, printable(&String::from_utf8_lossy(&start))));
    });
}
