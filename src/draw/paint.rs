//! What a path is filled with. A gradient is a small image, stretched over the path.

use std::sync::Arc;

use glam::{Affine2, Mat2, UVec2, Vec2};

use super::{Color, DrawList, Image};

/// The width of a gradient's image.
const GRADIENT_TEXELS: u32 = 256;
/// The distance from the centre of a gradient's first texel to that of its last.
const GRADIENT_SPAN_TEXELS: f32 = (GRADIENT_TEXELS - 1) as f32;
/// A shorter gradient counts as this long, so that nothing is divided by zero.
const MIN_LENGTH: f32 = 1e-6;
const MIN_LENGTH_SQUARED: f32 = 1e-12;

/// A colour or a gradient. A gradient's colours are evenly spaced, and its ends go on for ever.
#[derive(Clone, Copy, Debug)]
pub enum Paint<'a> {
    /// One colour.
    Solid(Color),
    /// A gradient from the first point to the second.
    Linear(Vec2, Vec2, &'a [Color]),
    /// A gradient from a centre out to a radius.
    Radial(Vec2, f32, &'a [Color]),
}

impl From<Color> for Paint<'_> {
    fn from(color: Color) -> Self {
        Self::Solid(color)
    }
}

/// A paint in the form that vertices need.
pub(super) struct ResolvedPaint {
    /// The image of a gradient. A solid paint has none.
    pub image: Option<Arc<Image>>,
    pub texel_from_local: Affine2,
    /// The colour of a solid paint, or the tint of the image.
    pub color: Color,
}

impl ResolvedPaint {
    fn gradient(image: Arc<Image>, texel_from_local: Affine2) -> Self {
        Self {
            image: Some(image),
            texel_from_local,
            color: Color::WHITE,
        }
    }
}

impl DrawList {
    /// Finds or makes the image of a gradient, and works out how it lies over the path.
    pub(super) fn resolve_paint(&mut self, paint: &Paint<'_>) -> ResolvedPaint {
        let images = &mut self.generated_images;
        match *paint {
            Paint::Solid(color) => ResolvedPaint {
                image: None,
                texel_from_local: Affine2::ZERO,
                color,
            },
            Paint::Linear(from, to, colors) => {
                let image = images.get_or_make(("linear", colors), || linear_image(colors));
                ResolvedPaint::gradient(image, linear_mapping(from, to))
            }
            Paint::Radial(center, radius, colors) => {
                let image = images.get_or_make(("radial", colors), || radial_image(colors));
                ResolvedPaint::gradient(image, radial_mapping(center, radius))
            }
        }
    }
}

/// The colour `share` of the way along a gradient through `colors`.
fn gradient_color(colors: &[Color], share: f32) -> Color {
    let Some(&last) = colors.last() else {
        return Color::default();
    };
    let position = share.min(1.0) * (colors.len() - 1) as f32;
    let index = position as usize;
    let next = colors.get(index + 1).copied().unwrap_or(last);
    colors[index].mixed(next, position.fract())
}

/// A gradient from left to right, one texel tall.
fn linear_image(colors: &[Color]) -> Image {
    Image::from_fn(UVec2::new(GRADIENT_TEXELS, 1), |texel| {
        gradient_color(colors, texel.x as f32 / GRADIENT_SPAN_TEXELS)
    })
}

/// Maps `from` and `to` to the centres of the first and last texels of a [`linear_image`].
fn linear_mapping(from: Vec2, to: Vec2) -> Affine2 {
    let length_squared = from.distance_squared(to).max(MIN_LENGTH_SQUARED);
    let texels_per_unit = (to - from) / length_squared * GRADIENT_SPAN_TEXELS;
    let projection = Mat2::from_cols_array(&[texels_per_unit.x, 0.0, texels_per_unit.y, 0.0]);
    let offset = Vec2::new(0.5 - texels_per_unit.dot(from), 0.5);
    Affine2::from_mat2_translation(projection, offset)
}

/// A gradient from the middle of a square out to its sides.
fn radial_image(colors: &[Color]) -> Image {
    Image::from_fn(UVec2::splat(GRADIENT_TEXELS), |texel| {
        let from_middle = texel.as_vec2() / GRADIENT_SPAN_TEXELS * 2.0 - 1.0;
        gradient_color(colors, from_middle.length())
    })
}

/// Maps a circle to the one that a [`radial_image`] holds.
fn radial_mapping(center: Vec2, radius: f32) -> Affine2 {
    let texels_per_unit = GRADIENT_SPAN_TEXELS / 2.0 / radius.max(MIN_LENGTH);
    let offset = GRADIENT_TEXELS as f32 / 2.0 - center * texels_per_unit;
    Affine2::from_scale_angle_translation(Vec2::splat(texels_per_unit), 0.0, offset)
}
