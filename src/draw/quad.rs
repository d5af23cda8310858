//! The quad: a rectangle that also serves as a circle, a line, a glow or a stamp.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Color;
use crate::spatial::Aabb;

/// One item of a draw list. It is also the instance that the GPU reads, so listing it is
/// all the work that the `instanced` renderer needs.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Quad {
    /// The middle of the quad, in world units.
    pub center: Vec2,
    /// Half the quad's width and height.
    pub half_size: Vec2,
    /// How far the quad is turned, in radians clockwise on screen.
    pub angle: f32,
    /// The colour that fills the quad, or that tints its texture.
    pub color: Color,
    /// The quad's corner radius, its glow, or its place in a texture.
    pub form: Form,
}

/// How a quad is filled: a corner radius, a glow, or in a textured run a place in the texture.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
pub struct Form(u32);

impl Form {
    /// An untextured form holds the bits of its corner radius, and a negative one marks a glow.
    const GLOW: Self = Self((-1.0_f32).to_bits());

    /// The form of a textured quad that has the texel `center_px` under its centre.
    pub(super) fn stamp(center_px: UVec2) -> Self {
        Self(center_px.x | (center_px.y << 16))
    }

    /// The texel under a textured quad's centre.
    pub(crate) fn texel(self) -> Vec2 {
        UVec2::new(self.0 & 0xFFFF, self.0 >> 16).as_vec2()
    }

    /// The corner radius of an untextured quad, or `None` for a glow.
    pub(crate) fn corner_radius(self) -> Option<f32> {
        if self == Self::GLOW {
            None
        } else {
            Some(f32::from_bits(self.0))
        }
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

    /// A filled rectangle that covers `bounds`.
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
        let half_size = Vec2::new(from.distance(to), width) * 0.5;
        let angle = (to - from).to_angle();
        Self::rect(from.midpoint(to), half_size, color).turned(angle)
    }

    /// The quad with its corners rounded to `radius`.
    #[inline]
    #[must_use]
    pub fn rounded(self, radius: f32) -> Self {
        Self {
            form: Form(radius.max(0.0).to_bits()),
            ..self
        }
    }

    /// The quad turned about its centre by `angle` more radians.
    #[inline]
    #[must_use]
    pub fn turned(self, angle: f32) -> Self {
        Self {
            angle: self.angle + angle,
            ..self
        }
    }
}
