//! A window can be made larger than any texture of the device, which wgpu answers with a panic.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use egui::{Vec2, ViewportCommand};

/// Has such a window shrink to the largest size that can be drawn, and go undrawn until it has.
pub(super) fn shrink_instead_of_panicking(creation: &eframe::CreationContext<'_>) {
    let Some(state) = &creation.wgpu_render_state else {
        return;
    };
    let has_complained = AtomicBool::new(false);
    state.device.on_uncaptured_error(Arc::new(move |error| {
        if !has_complained.swap(true, Relaxed) {
            eprintln!("note: a frame could not be drawn: {error}");
        }
    }));
    let largest_px = state.device.limits().max_texture_dimension_2d as f32;
    let shrink = move |context: &egui::Context| {
        let largest = Vec2::splat(largest_px / context.pixels_per_point()).floor();
        let size = context.viewport_rect().size();
        if size.max_elem() > largest.x + 1.0 {
            context.send_viewport_cmd(ViewportCommand::InnerSize(size.min(largest)));
        }
    };
    creation
        .egui_ctx
        .on_begin_pass("oversize", Arc::new(shrink));
}
