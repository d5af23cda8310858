use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use super::Color;
use crate::spatial::Aabb;

/// One item of a draw list. It is also the instance that the GPU reads, so listing it is
/// all the work that the `instanced` renderer needs.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Quad {
    /// Its middle, in world units.
    pub center: Vec2,
    /// Half its width and height.
    pub half_size: Vec2,
    /// Radians, clockwise on screen.
    pub angle: f32,
    /// Its fill.
    pub color: Color,
    /// Its outline.
    pub form: Form,
}

/// How a quad is filled: a corner radius, a glow, or in a textured run a place in the texture.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Form(u32);

impl Form {
    const GLOW: Self = Self((-1.0_f32).to_bits());

    pub(super) fn stamp(center_px: UVec2) -> Self {
        Self(center_px.x | center_px.y << 16)
    }

    /// The texel under a textured quad's centre.
    pub fn texel(self) -> Vec2 {
        UVec2::new(self.0 & 0xFFFF, self.0 >> 16).as_vec2()
    }

    /// The corner radius of an untextured quad, or `None` for a glow.
    pub fn corner_radius(self) -> Option<f32> {
        (self != Self::GLOW).then_some(f32::from_bits(self.0))
    }
}

impl Quad {
    /// A filled rectangle.
    #[inline]
    pub fn rect(center: Vec2, half_size: Vec2, color: Color) -> Self {
        Self {
            center,
            half_size,
            angle: 0.0,
            color,
            form: Form(0),
        }
    }

    /// A filled box.
    #[inline]
    pub fn fill(bounds: Aabb, color: Color) -> Self {
        Self::rect(bounds.center(), bounds.size() * 0.5, color)
    }

    /// A filled circle.
    #[inline]
    pub fn circle(center: Vec2, radius: f32, color: Color) -> Self {
        Self::rect(center, Vec2::splat(radius), color).rounded(radius)
    }

    /// A disc that fades evenly from `color` to nothing.
    #[inline]
    pub fn glow(center: Vec2, radius: f32, color: Color) -> Self {
        Self {
            form: Form::GLOW,
            ..Self::rect(center, Vec2::splat(radius), color)
        }
    }

    /// A straight line with square ends.
    pub fn line(from: Vec2, to: Vec2, width: f32, color: Color) -> Self {
        Self::rect(
            from.midpoint(to),
            Vec2::new(from.distance(to), width) * 0.5,
            color,
        )
        .turned((to - from).to_angle())
    }

    /// With corners of this radius.
    #[inline]
    #[must_use]
    pub fn rounded(self, radius: f32) -> Self {
        Self {
            form: Form(radius.max(0.0).to_bits()),
            ..self
        }
    }

    /// Turned about its centre by `angle` more radians.
    #[inline]
    #[must_use]
    pub fn turned(self, angle: f32) -> Self {
        Self {
            angle: self.angle + angle,
            ..self
        }
    }
}
