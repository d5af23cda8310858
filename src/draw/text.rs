//! Text in an outline font. A line is drawn to an image at the size that it has on screen.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId, ScaleFont};
use glam::{UVec2, Vec2};

use super::{Color, DrawList, Image};
use crate::spatial::Aabb;

static FONT: LazyLock<FontRef<'static>> = LazyLock::new(|| {
    FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the embedded font is valid")
});

/// Taller text is stretched from this height.
const MAX_HEIGHT_PX: f32 = 256.0;
/// Room for glyphs that reach past their line.
const MARGIN_PX: f32 = 2.0;

/// Each glyph with its start, then the end of the line, for a line 1 tall.
fn layout(text: &str) -> impl Iterator<Item = (GlyphId, f32)> {
    let (font, glyphs) = (
        FONT.as_scaled(1.0),
        text.chars()
            .chain([' '])
            .map(|character| FONT.glyph_id(character)),
    );
    glyphs.scan((None, 0.0), move |(last, pen), glyph| {
        let start = *pen
            + last
                .replace(glyph)
                .map_or(0.0, |last| font.kern(last, glyph));
        *pen = start + font.h_advance(glyph);
        Some((glyph, start))
    })
}

fn rasterise(text: &str, width: f32, height_px: f32) -> Image {
    let size_px = (Vec2::new(width, 1.0) * height_px + MARGIN_PX * 2.0)
        .ceil()
        .as_uvec2()
        .min(UVec2::splat(Image::MAX_SIDE_PX));
    let mut coverage = vec![0.0_f32; size_px.element_product() as usize];
    let baseline_px = (FONT.as_scaled(height_px).ascent() + MARGIN_PX).round();
    for outline in layout(text).filter_map(|(glyph, start)| {
        FONT.outline_glyph(
            glyph.with_scale_and_position(height_px, (start * height_px + MARGIN_PX, baseline_px)),
        )
    }) {
        let corner = outline.px_bounds().min;
        outline.draw(|x, y, covered| {
            let at = UVec2::new(
                x.wrapping_add_signed(corner.x as i32),
                y.wrapping_add_signed(corner.y as i32),
            );
            if at.cmplt(size_px).all() {
                coverage[(at.y * size_px.x + at.x) as usize] += covered;
            }
        });
    }
    // Blending is in gamma space, which would leave thin strokes too faint.
    Image::from_fn(size_px, |at| {
        Color::WHITE.faded(coverage[(at.y * size_px.x + at.x) as usize].powf(0.7))
    })
}

impl DrawList {
    /// Writes one line `height` tall. `anchor` says which point of it lies `at`: (0, 0) is its
    /// top left corner and (1, 1) its bottom right.
    pub fn text(&mut self, text: &str, at: Vec2, anchor: Vec2, height: f32, color: Color) {
        let width = layout(text).last().map_or(0.0, |(_, end)| end);
        let tallest_px = MAX_HEIGHT_PX.min((Image::MAX_SIDE_PX as f32 - MARGIN_PX * 2.0) / width);
        let height_px = (height * self.px_per_local_unit())
            .round()
            .min(tallest_px)
            .max(1.0);
        let (image, unit) = (
            self.made_images.get((text, height_px.to_bits()), || {
                rasterise(text, width, height_px)
            }),
            height / height_px,
        );
        let corner = at - anchor * Vec2::new(width, 1.0) * height - MARGIN_PX * unit;
        self.image_slice(
            &image,
            image.cell(UVec2::ONE, 0),
            Aabb::new(corner, corner + image.size_px().as_vec2() * unit),
            color,
        );
    }
}
