//! Moving things about, and the narrow phase for boxes and circles.

use glam::Vec2;

use crate::spatial::Aabb;

/// A disc, its edge included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    /// Its middle.
    pub center: Vec2,
    /// Its radius.
    pub radius: f32,
}

impl Circle {
    /// The box around it, for the broad phase.
    #[inline]
    pub fn bounds(self) -> Aabb {
        Aabb::around(self.center, Vec2::splat(self.radius))
    }

    /// Whether two circles share a point.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        self.center.distance_squared(other.center) <= (self.radius + other.radius).powi(2)
    }

    /// Whether it shares a point with a box.
    #[inline]
    pub fn touches_box(self, bounds: Aabb) -> bool {
        self.touches(Self {
            center: self.center.max(bounds.min).min(bounds.max),
            radius: 0.0,
        })
    }
}

/// `velocity`, turned back inwards on each axis on which `bounds` has left `area`.
#[inline]
pub fn bounce_within(area: Aabb, bounds: Aabb, velocity: Vec2) -> Vec2 {
    Vec2::select(
        bounds.max.cmpgt(area.max),
        -velocity.abs(),
        Vec2::select(bounds.min.cmplt(area.min), velocity.abs(), velocity),
    )
}

/// The shortest move, along one axis, that takes `mover` out of `other`, which it overlaps.
#[inline]
pub fn separation(mover: Aabb, other: Aabb) -> Vec2 {
    let offset = mover.center() - other.center();
    let depth = (mover.size() + other.size()) / 2.0 - offset.abs();
    depth * offset.signum() * if depth.x < depth.y { Vec2::X } else { Vec2::Y }
}
