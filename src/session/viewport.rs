//! The user's view of a game: the picture's size, the zoom and the pan.

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::draw::Camera;
use crate::engine::Framing;

/// The picture's size, and how the user has moved the camera from where the game wants it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    /// The picture's size in physical pixels.
    pub size_px: UVec2,
    /// The magnification, where 1 shows what the game asks for.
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
    pub(crate) fn camera(&self, framing: &Framing, scale: f32) -> Camera {
        let size_px = (self.size_px.as_vec2() * scale).round().max(Vec2::ONE);
        let fitting_px_per_unit = (size_px / framing.size).min_element();
        let px_per_unit = fitting_px_per_unit * clamp_zoom(self.zoom, framing);

        // The camera leaves the world's centre only as far as keeps the view inside the world.
        let view_size = size_px / px_per_unit;
        let max_offset = (framing.world.size() - view_size).max(Vec2::ZERO) / 2.0;
        let wanted_offset = self.center.unwrap_or(framing.center) - framing.world.center();
        let offset = wanted_offset.max(-max_offset).min(max_offset);

        let center = framing.world.center() + offset;
        Camera::looking_at(center, px_per_unit, size_px.as_uvec2())
    }

    /// Drags the picture by `delta_px`, and zooms by `factor` about the pixel `pivot_px`.
    #[cfg(feature = "workbench")]
    pub(crate) fn pan_and_zoom(
        &mut self,
        framing: &Framing,
        delta_px: Vec2,
        factor: f32,
        pivot_px: Vec2,
    ) {
        // This point of the world is to end up under the pivot.
        let grabbed = self.camera(framing, 1.0).world_from_px(pivot_px - delta_px);
        self.zoom = clamp_zoom(self.zoom * factor, framing);

        let px_per_unit = self.camera(framing, 1.0).px_per_unit;
        let pivot_to_center_px = self.size_px.as_vec2() / 2.0 - pivot_px;
        self.center = Some(grabbed + pivot_to_center_px / px_per_unit);
    }
}

/// Keeps `zoom` within what the game allows. Unlike `f32::clamp`, this accepts any range.
fn clamp_zoom(zoom: f32, framing: &Framing) -> f32 {
    zoom.max(*framing.zoom.start()).min(*framing.zoom.end())
}
