//! Converting between the screen, the picture's pixels and the game's world.

use egui::{Pos2, Rect};
use glam::Vec2;

use crate::draw::Camera;

/// Where the game's picture is on screen, and what part of the world it shows.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub(crate) rect: Rect,
    pub(crate) camera: Camera,
}

impl Placement {
    pub(crate) fn px_per_point(&self) -> Vec2 {
        self.camera.size_px.as_vec2() / Vec2::new(self.rect.width(), self.rect.height())
    }

    pub(crate) fn px_from_screen(&self, point: Pos2) -> Vec2 {
        let offset = point - self.rect.min;
        Vec2::new(offset.x, offset.y) * self.px_per_point()
    }

    pub(crate) fn world_from_screen(&self, point: Pos2) -> Vec2 {
        self.camera.world_from_px(self.px_from_screen(point))
    }
}

#[cfg(feature = "workbench")]
impl Placement {
    pub(crate) fn screen_from_world(&self, point: Vec2) -> Pos2 {
        // What lies far outside is drawn just as well from nearer, and stays finite.
        const FARTHEST_POINTS: Vec2 = Vec2::splat(1e5);
        let offset = self.camera.px_from_world(point) / self.px_per_point();
        let offset = offset.max(-FARTHEST_POINTS).min(FARTHEST_POINTS);
        self.rect.min + egui::vec2(offset.x, offset.y)
    }

    pub(crate) fn screen_rect_of(&self, bounds: crate::spatial::Aabb) -> Rect {
        Rect::from_min_max(
            self.screen_from_world(bounds.min),
            self.screen_from_world(bounds.max),
        )
    }
}
