//! What a path is filled with. A gradient is a small image, stretched over the path.

use std::sync::Arc;

use glam::{Affine2, Mat2, UVec2, Vec2};

use super::{Color, DrawList, Image};

const RAMP_TEXELS: u32 = 256;

/// A colour or a gradient. A gradient's colours are evenly spaced, and its ends go on for ever.
#[derive(Clone, Copy, Debug)]
pub enum Paint<'a> {
    /// One colour.
    Solid(Color),
    /// From one point to another.
    Linear(Vec2, Vec2, &'a [Color]),
    /// From a centre out to a radius.
    Radial(Vec2, f32, &'a [Color]),
}

impl From<Color> for Paint<'_> {
    fn from(color: Color) -> Self {
        Self::Solid(color)
    }
}

fn along(colors: &[Color], share: f32) -> Color {
    let Some(&last) = colors.last() else {
        return Color::default();
    };
    let place = share.min(1.0) * (colors.len() - 1) as f32;
    colors[place as usize].mixed(
        colors.get(place as usize + 1).copied().unwrap_or(last),
        place.fract(),
    )
}

impl DrawList {
    /// The image, the map to its texels, and the tint.
    pub(super) fn resolve(&mut self, paint: &Paint<'_>) -> (Option<Arc<Image>>, Affine2, Color) {
        let last = (RAMP_TEXELS - 1) as f32;
        let (image, texel_from_local) = match *paint {
            Paint::Solid(color) => return (None, Affine2::ZERO, color),
            Paint::Linear(from, to, colors) => {
                let ramp = || {
                    Image::from_fn(UVec2::new(RAMP_TEXELS, 1), |texel| {
                        along(colors, texel.x as f32 / last)
                    })
                };
                let slope = (to - from) / from.distance_squared(to).max(1e-12) * last;
                let map = Affine2::from_mat2_translation(
                    Mat2::from_cols_array(&[slope.x, 0.0, slope.y, 0.0]),
                    Vec2::new(0.5 - slope.dot(from), 0.5),
                );
                (self.made_images.get(("linear", colors), ramp), map)
            }
            Paint::Radial(center, radius, colors) => {
                let share = |texel: UVec2| (texel.as_vec2() / last * 2.0 - 1.0).length();
                let disc = || {
                    Image::from_fn(UVec2::splat(RAMP_TEXELS), |texel| {
                        along(colors, share(texel))
                    })
                };
                let scale = last / 2.0 / radius.max(1e-6);
                (
                    self.made_images.get(("radial", colors), disc),
                    Affine2::from_scale_angle_translation(
                        Vec2::splat(scale),
                        0.0,
                        RAMP_TEXELS as f32 / 2.0 - center * scale,
                    ),
                )
            }
        };
        (Some(image), texel_from_local, Color::WHITE)
    }
}
