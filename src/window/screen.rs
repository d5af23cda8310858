//! Puts a target's pictures on screen, and measures what that costs.

use std::time::Instant;

use eframe::egui_wgpu::RenderState;
use egui::{Color32, Painter, Pos2, Rect, Response, Sense, TextureId, Ui, pos2};
use glam::{UVec2, Vec2};

use crate::render::{Compositor, DebugView, Gpu, Picture};
use crate::session::Presented;
use crate::target::Status;

/// The window's own device, for rendering pictures on.
pub(crate) fn shared_gpu(state: &RenderState) -> Gpu {
    Gpu::sharing(&state.adapter, state.device.clone(), state.queue.clone())
}

/// The texture that the game's picture is rendered to.
#[derive(Default)]
pub(crate) struct GameScreen {
    compositor: Option<Compositor>,
    texture: Option<RegisteredTexture>,
    /// When the last picture was shown, unless there has been a pause since.
    last_presented: Option<Instant>,
    /// The last pass of egui in which the screen was on show.
    last_pass: u64,
}

struct RegisteredTexture {
    id: TextureId,
    view: wgpu::TextureView,
}

/// The room that a picture has been given.
pub(crate) struct ScreenArea {
    pub(crate) response: Response,
    /// The size of a picture that has one pixel for each of the display's.
    pub(crate) size_px: UVec2,
}

impl GameScreen {
    /// Takes the rest of `ui` for the picture, unless that is too little.
    pub(crate) fn allocate(
        &mut self,
        ui: &mut Ui,
        gpu: Option<&RenderState>,
        status: &Status,
    ) -> Option<ScreenArea> {
        // Time spent behind another tab, or in a tick that may be abandoned, is no stall.
        let pass = ui.ctx().cumulative_pass_nr();
        if self.last_pass + 1 < pass || status.busy.is_some() {
            self.last_presented = None;
        }
        self.last_pass = pass;

        // Whole pixels, one texel each, are what keeps the picture sharp at any DPI.
        let scale = ui.pixels_per_point();
        let rect =
            egui::emath::GuiRounding::round_to_pixels(ui.available_rect_before_wrap(), scale);
        if rect.size().min_elem() < 2.0 {
            return None;
        }
        let limits = gpu.map(|state| state.device.limits()).unwrap_or_default();
        let size_px = (Vec2::new(rect.width(), rect.height()) * scale)
            .round()
            .as_uvec2();
        let size_px = size_px.min(UVec2::splat(limits.max_texture_dimension_2d));

        let response = ui.allocate_rect(rect, Sense::click_and_drag());
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Image, true, "game picture")
        });
        Some(ScreenArea { response, size_px })
    }

    /// Renders a picture to the texture. Returns what that cost, unless the game is paused.
    pub(crate) fn render(
        &mut self,
        state: &RenderState,
        picture: &Picture,
        debug_view: DebugView,
        status: &Status,
    ) -> Option<Presented> {
        let compositor = self
            .compositor
            .get_or_insert_with(|| Compositor::new(shared_gpu(state)));
        let (view, upload) = compositor.draw(picture, debug_view);

        if self
            .texture
            .as_ref()
            .is_none_or(|texture| texture.view != view)
        {
            let mut renderer = state.renderer.write();
            let id =
                renderer.register_native_texture(&state.device, &view, wgpu::FilterMode::Linear);
            if let Some(old) = self.texture.replace(RegisteredTexture { id, view }) {
                renderer.free_texture(&old.id);
            }
        }

        if status.progress.is_paused {
            self.last_presented = None;
            return None;
        }
        let interval = self.last_presented.map(|last| last.elapsed());
        self.last_presented = Some(Instant::now());
        Some(Presented {
            interval,
            upload,
            gpu: compositor.gpu_time(),
        })
    }

    /// Paints the picture that was last rendered over `rect`.
    pub(crate) fn paint(&self, painter: &Painter, rect: Rect) {
        if let Some(texture) = &self.texture {
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.image(texture.id, rect, whole, Color32::WHITE);
        }
    }
}
