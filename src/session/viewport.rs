use glam::{UVec2, Vec2};

use crate::draw::Camera;
use crate::engine::Framing;

/// The picture's size, and how the user has moved the camera from where the game wants it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// In physical pixels.
    pub size_px: UVec2,
    /// 1 shows what the game asks for.
    pub zoom: f32,
    /// Where the user has panned to; `None` follows the game.
    pub center: Option<Vec2>,
}

impl Default for Viewport {
    /// The fixed viewport of runs without a window.
    fn default() -> Self {
        Self {
            size_px: UVec2::new(1024, 768),
            zoom: 1.0,
            center: None,
        }
    }
}

impl Viewport {
    /// The camera for a picture `scale` times this size.
    pub fn camera(&self, framing: &Framing, scale: f32) -> Camera {
        let size_px = (self.size_px.as_vec2() * scale).round().max(Vec2::ONE);
        let px_per_unit = (size_px / framing.size).min_element()
            * self
                .zoom
                .max(*framing.zoom.start())
                .min(*framing.zoom.end());
        let slack = (framing.world.size() - size_px / px_per_unit).max(Vec2::ZERO) / 2.0;
        let offset = (self.center.unwrap_or(framing.center) - framing.world.center())
            .max(-slack)
            .min(slack);
        Camera::looking_at(
            framing.world.center() + offset,
            px_per_unit,
            size_px.as_uvec2(),
        )
    }

    /// Drags the picture by `delta_px`, and zooms by `factor` about the pixel `pivot_px`.
    pub fn pan_and_zoom(&mut self, framing: &Framing, delta_px: Vec2, factor: f32, pivot_px: Vec2) {
        let held = self.camera(framing, 1.0).world_from_px(pivot_px - delta_px);
        self.zoom = (self.zoom * factor)
            .max(*framing.zoom.start())
            .min(*framing.zoom.end());
        self.center = Some(
            held + (self.size_px.as_vec2() / 2.0 - pivot_px)
                / self.camera(framing, 1.0).px_per_unit,
        );
    }
}
