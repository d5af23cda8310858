//! Moving things about, and the narrow phase for boxes and circles.

use glam::Vec2;

use crate::spatial::Aabb;

/// A disc, its edge included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// The middle of the circle.
    pub center: Vec2,
    /// The distance from the middle to the edge.
    pub radius: f32,
}

impl Circle {
    /// The box around the circle, for the broad phase.
    #[inline]
    pub fn bounds(self) -> Aabb {
        Aabb::around(self.center, Vec2::splat(self.radius))
    }

    /// Whether two circles share a point.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        self.center.distance_squared(other.center) <= (self.radius + other.radius).powi(2)
    }

    /// Whether the circle shares a point with a box.
    #[inline]
    pub fn touches_box(self, bounds: Aabb) -> bool {
        let nearest_point = self.center.max(bounds.min).min(bounds.max);
        self.touches(Self {
            center: nearest_point,
            radius: 0.0,
        })
    }
}

/// `velocity`, turned back inwards on each axis on which `bounds` has left `area`.
#[inline]
pub fn bounce_within(area: Aabb, bounds: Aabb, velocity: Vec2) -> Vec2 {
    let is_below_min = bounds.min.cmplt(area.min);
    let is_above_max = bounds.max.cmpgt(area.max);
    let turned_at_min = Vec2::select(is_below_min, velocity.abs(), velocity);
    Vec2::select(is_above_max, -velocity.abs(), turned_at_min)
}

/// The shortest move, along one axis, that takes `mover` out of `other`, which it overlaps.
#[inline]
pub fn separation(mover: Aabb, other: Aabb) -> Vec2 {
    let offset = mover.center() - other.center();
    let depth = (mover.size() + other.size()) / 2.0 - offset.abs();
    let shallower_axis = if depth.x < depth.y { Vec2::X } else { Vec2::Y };
    depth * offset.signum() * shallower_axis
}
