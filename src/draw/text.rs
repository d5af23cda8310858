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
/// Blending is in gamma space, which would leave thin strokes too faint without this.
const COVERAGE_EXPONENT: f32 = 0.7;

/// A glyph of a line.
struct PlacedGlyph {
    id: GlyphId,
    /// How far along the line it starts, in heights of the line.
    start: f32,
}

/// Places the glyphs of a line, and after them a space, which starts where the line ends.
fn layout(text: &str) -> impl Iterator<Item = PlacedGlyph> {
    let font = FONT.as_scaled(1.0);
    let mut previous = None;
    let mut pen = 0.0;

    text.chars().chain([' ']).map(move |character| {
        let id = FONT.glyph_id(character);
        let kerning = previous.map_or(0.0, |previous| font.kern(previous, id));
        let start = pen + kerning;
        pen = start + font.h_advance(id);
        previous = Some(id);
        PlacedGlyph { id, start }
    })
}

/// Draws a line in white, with a margin round it. `aspect` is its width over its height.
fn rasterise(text: &str, aspect: f32, height_px: f32) -> Image {
    let exact_size_px = Vec2::new(aspect, 1.0) * height_px + MARGIN_PX * 2.0;
    let max_size_px = UVec2::splat(Image::MAX_SIDE_PX);
    let size_px = exact_size_px.ceil().as_uvec2().min(max_size_px);
    let index_of = |at: UVec2| (at.y * size_px.x + at.x) as usize;

    let mut coverage = vec![0.0_f32; size_px.element_product() as usize];
    let baseline_px = (FONT.as_scaled(height_px).ascent() + MARGIN_PX).round();
    for PlacedGlyph { id, start } in layout(text) {
        let position_px = (start * height_px + MARGIN_PX, baseline_px);
        let glyph = id.with_scale_and_position(height_px, position_px);
        let Some(outline) = FONT.outline_glyph(glyph) else {
            continue;
        };

        let corner_px = outline.px_bounds().min;
        outline.draw(|x, y, covered| {
            // A pixel left of or above the image wraps to a huge coordinate, and so is left out too.
            let at = UVec2::new(
                x.wrapping_add_signed(corner_px.x as i32),
                y.wrapping_add_signed(corner_px.y as i32),
            );
            if at.cmplt(size_px).all() {
                coverage[index_of(at)] += covered;
            }
        });
    }

    Image::from_fn(size_px, |at| {
        Color::WHITE.faded(coverage[index_of(at)].powf(COVERAGE_EXPONENT))
    })
}

impl DrawList {
    /// Writes one line `height` tall. `anchor` says which point of it lies `at`: (0, 0) is its
    /// top left corner and (1, 1) its bottom right.
    pub fn text(&mut self, text: &str, at: Vec2, anchor: Vec2, height: f32, color: Color) {
        let aspect = layout(text).last().map_or(0.0, |space| space.start);
        let max_width_px = Image::MAX_SIDE_PX as f32 - MARGIN_PX * 2.0;
        let max_height_px = MAX_HEIGHT_PX.min(max_width_px / aspect);
        let on_screen_px = (height * self.px_per_local_unit()).round();
        let height_px = on_screen_px.min(max_height_px).max(1.0);

        let key = (text, height_px.to_bits());
        let make_image = || rasterise(text, aspect, height_px);
        let image = self.generated_images.get_or_make(key, make_image);

        let units_per_px = height / height_px;
        let corner = at - anchor * Vec2::new(aspect, 1.0) * height - MARGIN_PX * units_per_px;
        let bounds = Aabb::new(corner, corner + image.size_px().as_vec2() * units_per_px);
        self.image_slice(&image, image.bounds_px(), bounds, color);
    }
}
