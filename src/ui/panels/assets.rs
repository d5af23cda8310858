use std::collections::HashMap;

use egui::{Sense, TextureHandle, Ui, vec2};

use super::{Home, Panel};
use crate::assets::{Content, Sound};
use crate::engine::Cue;
use crate::format::{bytes, ms, printable};
use crate::ui::{Bench, theme, widgets};

const PREVIEW: egui::Vec2 = vec2(96.0, 48.0);

#[derive(Default)]
pub(super) struct AssetsPanel {
    /// By the image's id.
    previews: HashMap<u64, TextureHandle>,
}

fn waveform(ui: &mut Ui, sound: &Sound) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(PREVIEW, Sense::click());
    for (column, stretch) in sound
        .frames
        .chunks(sound.frames.len().div_ceil(PREVIEW.x as usize))
        .enumerate()
    {
        let peak = stretch
            .iter()
            .step_by(stretch.len() / 64 + 1)
            .fold(0.02, |peak: f32, frame| peak.max(frame[0].abs()))
            * PREVIEW.y
            / 2.0;
        ui.painter().vline(
            rect.left() + column as f32,
            rect.center().y - peak..=rect.center().y + peak,
            (1.0, theme::ACCENT),
        );
    }
    response.on_hover_text("Play")
}

impl Panel for AssetsPanel {
    fn title(&self) -> &'static str {
        "Assets"
    }

    fn home(&self) -> Home {
        Home::Right
    }

    fn starts_open(&self) -> bool {
        false
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        let Some(kind) = bench.kind() else {
            return widgets::needs_game(ui);
        };
        if kind.assets.iter().len() == 0 {
            return widgets::note(ui, "This game declares no assets.");
        } else if kind.assets.progress() < 1.0 {
            ui.add(egui::ProgressBar::new(kind.assets.progress()).show_percentage());
        }
        let mut previews = std::mem::take(&mut self.previews);
        for (name, loaded) in kind.assets.iter() {
            ui.strong(printable(name));
            match loaded.as_deref().map(|loaded| (loaded, &loaded.content)) {
                None => drop(ui.weak("waiting")),
                Some((_, Err(error))) => drop(ui.colored_label(theme::BAD, printable(error))),
                Some((loaded, Ok(content))) => {
                    ui.horizontal(|ui| {
                        let about = self.preview(ui, bench, content, &mut previews);
                        let memory = Some(content.bytes())
                            .filter(|held| *held > 0)
                            .map_or(String::new(), |held| format!(", {} decoded", bytes(held)));
                        widgets::note(
                            ui,
                            format!(
                                "{about}\n{} file{memory}\nloaded in {} ms",
                                bytes(loaded.file_bytes),
                                ms(loaded.load_time.as_secs_f64() * 1e3)
                            ),
                        );
                    });
                    content.oversize().into_iter().for_each(|times| {
                        drop(ui.colored_label(
                            theme::FAIR,
                            format!("{times:.0}× larger than it is ever drawn"),
                        ))
                    });
                }
            }
            ui.separator();
        }
    }
}

impl AssetsPanel {
    /// Returns what it is, in words.
    fn preview(
        &mut self,
        ui: &mut Ui,
        bench: &Bench,
        content: &Content,
        known: &mut HashMap<u64, TextureHandle>,
    ) -> String {
        match content {
            Content::Image(frames) => {
                let (image, size_px) = (&frames[0].0, frames[0].0.size_px());
                let pixels = || {
                    image::RgbaImage::from_fn(size_px.x, size_px.y, |x, y| {
                        image.pixels()[(y * size_px.x + x) as usize].0.into()
                    })
                };
                let texture = self.previews.entry(image.id()).or_insert(
                    known
                        .remove(&image.id())
                        .unwrap_or_else(|| widgets::texture(ui, &pixels())),
                );
                ui.add_sized(PREVIEW, egui::Image::new(&*texture).max_size(PREVIEW));
                format!(
                    "{} × {} px{}",
                    size_px.x,
                    size_px.y,
                    if frames.len() > 1 {
                        format!(", {} frames", frames.len())
                    } else {
                        String::new()
                    }
                )
            }
            Content::Sound(sound) => {
                if waveform(ui, sound).clicked() {
                    bench.sound.mixer.play(Cue {
                        sound: sound.clone(),
                        loudness: 1.0,
                        pan: 0.0,
                    });
                }
                format!(
                    "{:.2} s at {} Hz",
                    sound.frames.len() as f64 / f64::from(sound.rate),
                    sound.rate
                )
            }
            Content::Json(value) => {
                // Only as much is written as fits, however large it is.
                let mut start = [b' '; 44];
                let _ = serde_json::to_writer(&mut start[..], value);
                ui.allocate_ui(PREVIEW, |ui| {
                    ui.vertical(|ui| widgets::note(ui, printable(&String::from_utf8_lossy(&start))))
                });
                "JSON".into()
            }
        }
    }
}
