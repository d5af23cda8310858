use egui::{Color32, Ui};

use super::{Home, Panel};
use crate::draw::Texture;
use crate::format::{bytes, count, ms};
use crate::render::{Batch, DebugView};
use crate::ui::{Bench, widgets};

const BATCHES_LISTED: usize = 200;

pub(super) struct Rendering;

fn describe(batch: &Batch) -> String {
    let source = match batch.style.texture {
        Texture::None if batch.style.is_triangles => "path triangles",
        Texture::Image(_) => "textured triangles",
        Texture::None => "shapes",
        Texture::Sprites => "sprites",
        Texture::Tile(_) => "cached tile",
    };
    format!(
        "{}: {} {source}, {:?}",
        batch.layer, batch.items, batch.style.blend
    )
    .to_lowercase()
}

impl Panel for Rendering {
    fn title(&self) -> &'static str {
        "Rendering"
    }

    fn home(&self) -> Home {
        Home::Right
    }

    fn ui(&mut self, ui: &mut Ui, bench: &mut Bench) {
        if bench.view.is_none() {
            return widgets::needs_game(ui);
        }
        let (picture, size_px) = (&bench.picture, bench.picture.camera().size_px);
        let gpu_time = bench
            .timeline
            .figures
            .counters
            .get("gpu_ms")
            .map_or("not measured".into(), |stats| {
                format!("{} ms", ms(stats.mean))
            });
        let cache = |prefix: &str| match ["hits", "misses", "bytes"]
            .map(|figure| bench.counter(&format!("{prefix}_{figure}")))
        {
            [Some(hits), Some(misses), Some(size)] => {
                format!(
                    "{} hits, {} misses, {}",
                    count(hits),
                    count(misses),
                    bytes(size as usize)
                )
            }
            _ => "not in use".into(),
        };
        let rows = [
            ("target", format!("{} × {} px", size_px.x, size_px.y)),
            ("batches", picture.batches().len().to_string()),
            ("vertices", picture.vertices().to_string()),
            ("uploaded", bytes(picture.upload_bytes())),
            ("GPU time", gpu_time),
            ("layer cache", cache("layer_cache")),
            ("sprite cache", cache("sprite_cache")),
        ];
        widgets::figures(ui, "rendering", rows);
        bench
            .gpu
            .iter()
            .for_each(|state| widgets::note(ui, format!("On {}", state.adapter.get_info().name)));
        let paths = bench
            .view
            .as_ref()
            .map_or(&[][..], |view| &view.costliest_paths);
        if !paths.is_empty() {
            widgets::heading(ui, "Costliest paths");
            widgets::note(ui, "Point at one to outline it in the game.");
        }
        bench.highlight = paths
            .iter()
            .filter(|cost| {
                ui.monospace(format!("{:>7} triangles  {}", cost.triangles, cost.name))
                    .hovered()
            })
            .last()
            .map(|cost| cost.bounds);
        ui.separator();
        let debug = &mut bench.debug_view;
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut debug.overdraw, "Overdraw")
                .on_hover_text("How many items cover each pixel");
            for layers in [1_u8, 2, 4, 8, 16, 32]
                .into_iter()
                .filter(|_| debug.overdraw)
            {
                let [red, green, blue] =
                    DebugView::ONE_LAYER.map(|channel| channel.saturating_mul(layers));
                widgets::swatch(ui, Color32::from_rgb(red, green, blue));
                ui.small(layers.to_string());
            }
        });
        let (mut steps, total) = (debug.batches.is_some(), picture.batches().len());
        ui.checkbox(&mut steps, "Batch by batch")
            .on_hover_text("Draw only the first batches of the frame");
        debug.batches = steps.then(|| debug.batches.unwrap_or(1));
        if let Some(drawn) = &mut debug.batches {
            ui.add(egui::Slider::new(drawn, 0..=total).text(format!("of {total}")));
        }
        for (number, batch) in (1..).zip(picture.batches()).take(BATCHES_LISTED) {
            if ui
                .selectable_label(
                    debug.batches == Some(number),
                    egui::RichText::new(format!("{number:>3} {}", describe(batch))).monospace(),
                )
                .clicked()
            {
                debug.batches = Some(number);
            }
        }
    }
}
