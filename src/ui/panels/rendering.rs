//! What the last picture took to render, and views that take it apart.

use egui::{Color32, RichText, Ui};

use super::Panel;
use crate::draw::Texture;
use crate::format::{bytes, count, ms};
use crate::profile::counters;
use crate::render::{Batch, DebugView, Picture};
use crate::target::View;
use crate::ui::context::ViewerContext;
use crate::ui::state::{DisplayChange, Figures};
use crate::ui::widgets::{heading, note, show_figures, swatch};

const BATCHES_LISTED: usize = 200;
/// The key of the overdraw view shows the colours of this many layers.
const OVERDRAW_KEY: [u8; 6] = [1, 2, 4, 8, 16, 32];

#[derive(Default)]
pub(super) struct RenderingPanel;

impl Panel for RenderingPanel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let Some(view) = &viewer.target.view else {
            return;
        };
        picture_figures(ui, &view.picture, &viewer.timeline.figures);
        if let Some(state) = &viewer.render_state {
            note(ui, format!("On {}", state.adapter.get_info().name));
        }
        costliest_paths(ui, viewer, view);
        ui.separator();

        let mut debug_view = viewer.display.debug_view;
        ui.horizontal_wrapped(|ui| overdraw_switch(ui, &mut debug_view));
        batch_stepper(ui, view.picture.batches(), &mut debug_view);
        if debug_view != viewer.display.debug_view {
            viewer.send(DisplayChange::DebugView(debug_view));
        }
    }
}

fn picture_figures(ui: &mut Ui, picture: &Picture, recent: &Figures) {
    let size_px = picture.camera().size_px;
    let gpu_time = match recent.mean_value(counters::GPU_MS) {
        Some(gpu_ms) => format!("{} ms", ms(gpu_ms)),
        None => "not measured".into(),
    };
    let cache = |name| describe_cache(recent, name).unwrap_or_else(|| "not in use".into());
    let rows = [
        ("target", format!("{} × {} px", size_px.x, size_px.y)),
        ("batches", picture.batches().len().to_string()),
        ("vertices", picture.vertices().to_string()),
        ("uploaded", bytes(picture.upload_bytes())),
        ("GPU time", gpu_time),
        ("layer cache", cache("layer_cache")),
        ("sprite cache", cache("sprite_cache")),
    ];
    show_figures(ui, "rendering", rows);
}

fn describe_cache(recent: &Figures, cache: &str) -> Option<String> {
    let hits = recent.last_value(&format!("{cache}_hits"))?;
    let misses = recent.last_value(&format!("{cache}_misses"))?;
    let size_bytes = recent.last_value(&format!("{cache}_bytes"))?;
    Some(format!(
        "{} hits, {} misses, {}",
        count(hits),
        count(misses),
        bytes(size_bytes as usize)
    ))
}

fn costliest_paths(ui: &mut Ui, viewer: ViewerContext<'_>, view: &View) {
    if !view.costliest_paths.is_empty() {
        heading(ui, "Costliest paths");
        note(ui, "Point at one to outline it in the game.");
    }
    let mut pointed_at = None;
    for path in &view.costliest_paths {
        if ui
            .monospace(format!("{:>7} triangles  {}", path.triangles, path.name))
            .hovered()
        {
            pointed_at = Some(path.bounds);
        }
    }
    if pointed_at != viewer.display.highlight {
        viewer.send(DisplayChange::Highlight(pointed_at));
    }
}

fn overdraw_switch(ui: &mut Ui, debug_view: &mut DebugView) {
    ui.checkbox(&mut debug_view.overdraw, "Overdraw")
        .on_hover_text("How many items cover each pixel");
    if !debug_view.overdraw {
        return;
    }
    for layers in OVERDRAW_KEY {
        let [red, green, blue] = DebugView::ONE_LAYER.map(|channel| channel.saturating_mul(layers));
        swatch(ui, Color32::from_rgb(red, green, blue));
        ui.small(layers.to_string());
    }
}

/// Lists the batches, and lets the user draw only the first few.
fn batch_stepper(ui: &mut Ui, batches: &[Batch], debug_view: &mut DebugView) {
    let mut is_stepping = debug_view.batches.is_some();
    let switch = ui.checkbox(&mut is_stepping, "Batch by batch");
    if switch
        .on_hover_text("Draw only the first batches of the frame")
        .changed()
    {
        debug_view.batches = if is_stepping { Some(1) } else { None };
    }
    if let Some(drawn) = &mut debug_view.batches {
        ui.add(egui::Slider::new(drawn, 0..=batches.len()).text(format!("of {}", batches.len())));
    }

    for (index, batch) in batches.iter().enumerate().take(BATCHES_LISTED) {
        let number = index + 1;
        let text = RichText::new(format!("{number:>3} {}", describe_batch(batch))).monospace();
        if ui
            .selectable_label(debug_view.batches == Some(number), text)
            .clicked()
        {
            debug_view.batches = Some(number);
        }
    }
}

fn describe_batch(batch: &Batch) -> String {
    let items = match batch.style.texture {
        Texture::None if batch.style.is_triangles => "path triangles",
        Texture::None => "shapes",
        Texture::Image(_) => "textured triangles",
        Texture::Sprites => "sprites",
        Texture::Tile(_) => "cached tile",
    };
    format!(
        "{}: {} {items}, {:?}",
        batch.layer, batch.items, batch.style.blend
    )
    .to_lowercase()
}
