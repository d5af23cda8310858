//! The map between the world and the pixels of a picture.

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::spatial::Aabb;

/// Maps the world to the pixels of a picture. x runs right and y down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    /// The picture's top left corner, in pixels from the world's origin. It is whole, so that
    /// cached tiles land exactly on pixels.
    pub origin_px: Vec2,
    /// The zoom, as the pixels that one unit of the world covers.
    pub px_per_unit: f32,
    /// The picture's size.
    pub size_px: UVec2,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            origin_px: Vec2::ZERO,
            px_per_unit: 1.0,
            size_px: UVec2::ONE,
        }
    }
}

impl Camera {
    /// A camera with `center` in the middle of the picture.
    pub fn looking_at(center: Vec2, px_per_unit: f32, size_px: UVec2) -> Self {
        let size_px = size_px.max(UVec2::ONE);
        Self {
            origin_px: (center * px_per_unit - size_px.as_vec2() / 2.0).round(),
            px_per_unit,
            size_px,
        }
    }

    /// Where a point of the world is in the picture.
    #[inline]
    pub fn px_from_world(&self, point: Vec2) -> Vec2 {
        point * self.px_per_unit - self.origin_px
    }

    /// What a point of the picture shows.
    pub fn world_from_px(&self, point_px: Vec2) -> Vec2 {
        (point_px + self.origin_px) / self.px_per_unit
    }

    /// The part of the world in the picture.
    pub fn view(&self) -> Aabb {
        Aabb::new(
            self.world_from_px(Vec2::ZERO),
            self.world_from_px(self.size_px.as_vec2()),
        )
    }
}
