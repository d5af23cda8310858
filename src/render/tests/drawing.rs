//! Paths, gradients, text, images and transforms, on pixels and under every renderer.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2, vec2};
use image::RgbaImage;

use super::support::{RENDERERS, compositor, photograph, small_camera, small_picture};
use crate::draw::{Color, DrawList, Image, Layer, Paint, Path, Quad};
use crate::engine::RendererKind;
use crate::render::{Picture, Renderer};

const RED: Color = Color::hex(0xFF0000);
const GREEN: Color = Color::hex(0x00FF00);
const BLUE: Color = Color::hex(0x0000FF);

/// The pixels that each renderer makes of a drawing.
fn under_every_renderer(draw: impl Fn(&mut DrawList)) -> [(RendererKind, RgbaImage); 3] {
    let mut compositor = compositor();
    RENDERERS.map(|kind| {
        let picture = small_picture(kind, &draw);
        (kind, photograph(&mut compositor, &picture))
    })
}

/// How much red an image holds, in pixels of full red.
fn red_area_px(image: &RgbaImage) -> f32 {
    image
        .pixels()
        .map(|pixel| f32::from(pixel[0]) / 255.0)
        .sum()
}

/// Asserts that the filled `path` covers `expected_px` pixels, to within a hundredth.
#[track_caller]
fn assert_fill_covers(path: &Path, expected_px: f32) {
    for (kind, image) in under_every_renderer(|out| out.fill(path, RED)) {
        let area_px = red_area_px(&image);
        assert!(
            (area_px - expected_px).abs() <= expected_px * 0.01,
            "{kind:?} covers {area_px} pixels for {expected_px}"
        );
    }
}

#[test]
fn a_square_with_a_notch_covers_its_area() {
    let notched = Path::named("notched").polygon([
        vec2(8.0, 8.0),
        vec2(56.0, 8.0),
        vec2(32.0, 32.0),
        vec2(56.0, 56.0),
        vec2(8.0, 56.0),
    ]);
    assert_fill_covers(&notched, 48.0 * 48.0 * 0.75);
}

#[test]
fn a_ring_covers_its_area() {
    let ring = Path::named("ring")
        .arc(Vec2::splat(32.0), 28.0, 0.0, TAU)
        .close()
        .arc(Vec2::splat(32.0), 14.0, 0.0, -TAU);
    assert_fill_covers(&ring, PI * (28.0 * 28.0 - 14.0 * 14.0));
}

#[test]
fn a_parabola_covers_its_area() {
    let parabola = Path::named("parabola")
        .move_to(vec2(2.0, 60.0))
        .quadratic_to(vec2(32.0, -40.0), vec2(62.0, 60.0));
    assert_fill_covers(&parabola, 60.0 * 50.0 * 2.0 / 3.0);
}

#[test]
fn a_path_through_a_nan_covers_nothing() {
    let broken = Path::named("broken").polygon([Vec2::ZERO, vec2(f32::NAN, 9.0), vec2(50.0, 50.0)]);
    assert_fill_covers(&broken, 0.0);
}

#[test]
fn a_stroke_covers_its_length_and_its_round_caps() {
    let line = Path::named("line")
        .move_to(vec2(12.0, 12.0))
        .line_to(vec2(42.0, 52.0));
    // The line is 50 long and 10 wide, and its two caps make one circle.
    let expected_px = 50.0 * 10.0 + PI * 5.0 * 5.0;

    for (kind, image) in under_every_renderer(|out| out.stroke(&line, 10.0, RED)) {
        let area_px = red_area_px(&image);
        assert!((area_px - expected_px).abs() < 8.0, "{kind:?}: {area_px}");
    }
}

fn rect(corners: [f32; 4]) -> Path {
    Path::named("rect").rect(corners.into())
}

fn draw_gradients(out: &mut DrawList) {
    let linear = Paint::Linear(vec2(16.0, 0.0), vec2(48.0, 0.0), &[Color::BLACK, RED]);
    out.fill(&rect([0.0, 0.0, 64.0, 8.0]), linear);

    let radial = Paint::Radial(vec2(16.5, 24.5), 16.0, &[RED, Color::BLACK]);
    out.fill(&rect([0.0, 8.0, 32.0, 40.0]), radial);
}

/// Draws the blue cell of a sheet of two, and a red quad over the left of it.
fn draw_slice_under_quad(out: &mut DrawList, sheet: &Arc<Image>) {
    // The index wraps round to the second cell.
    let blue_cell = sheet.cell(UVec2::new(2, 1), 3);
    let bounds = [40.0, 10.0, 60.0, 30.0].into();
    out.image_slice(sheet, blue_cell, bounds, Color::WHITE);
    out.add(Quad::fill([40.0, 10.0, 45.0, 30.0].into(), RED));
}

/// Draws a faded bar and a square, at twice their size and turned by a quarter.
fn draw_transformed(out: &mut DrawList) {
    let transform =
        Affine2::from_scale_angle_translation(Vec2::splat(2.0), FRAC_PI_2, vec2(50.0, 44.0));
    let bar = Quad::rect(Vec2::ZERO, vec2(4.0, 1.0), RED);

    out.transformed(transform, |out| {
        out.placed(vec2(4.0, 0.0), 0.0, |out| {
            out.faded(0.5, |out| out.add(bar));
        });
        out.fill(&rect([0.0, 10.0, 4.0, 14.0]), RED);
    });
}

#[test]
fn gradients_slices_transforms_and_alpha_give_the_right_pixels_in_order() {
    let green_then_blue = |at: UVec2| if at.x < 8 { GREEN } else { BLUE };
    let sheet = Arc::new(Image::from_fn(UVec2::new(16, 8), green_then_blue));
    let images = under_every_renderer(|out| {
        draw_gradients(out);
        draw_slice_under_quad(out, &sheet);
        draw_transformed(out);
    });

    let expected_reds = [
        ("before the linear gradient", (4, 4), 0),
        ("halfway along the linear gradient", (31, 4), 124),
        ("after the linear gradient", (60, 4), 255),
        ("at the centre of the radial gradient", (16, 24), 255),
        ("halfway out of the radial gradient", (24, 24), 127),
        ("on the quad over the slice", (42, 20), 255),
        ("on the faded bar", (50, 58), 127),
        ("beside the faded bar", (55, 52), 0),
        ("on the transformed square", (26, 48), 255),
    ];
    for (kind, image) in images {
        for (place, at, expected) in expected_reds {
            let [red, ..] = image[at].0;
            assert!(red.abs_diff(expected) <= 3, "{kind:?}, {place}: {red}");
        }
        assert_eq!(image[(52, 20)].0, [0, 0, 255, 255], "{kind:?}, the slice");
    }
}

#[test]
fn text_keeps_to_its_anchor_and_size() {
    let rows = 22..42;
    for (anchor_x, columns) in [(0.0, 32..64), (1.0, 0..33)] {
        let anchor = vec2(anchor_x, 0.5);
        let images =
            under_every_renderer(|out| out.text("HH", vec2(32.0, 32.0), anchor, 20.0, RED));

        for (kind, image) in images {
            assert!(red_area_px(&image) > 40.0, "{kind:?}");
            for (x, y, pixel) in image.enumerate_pixels() {
                if pixel[0] > 0 {
                    assert!(columns.contains(&x), "{kind:?} draws in column {x}");
                    assert!(rows.contains(&y), "{kind:?} draws in row {y}");
                }
            }
        }
    }
}

#[test]
fn two_static_parts_of_one_layer_are_both_cached() {
    let camera = small_camera();
    let unchanging_version = |_| 0;
    let mut list = DrawList::default();
    let mut picture = Picture::default();

    // The first picture fills the caches, and the second is made from them.
    for _ in 0..2 {
        list.begin(camera, true, true);
        for left in [0.0, 20.0] {
            let square = Quad::fill([left, 0.0, left + 10.0, 10.0].into(), RED);
            let draw = |out: &mut DrawList, _| out.add(square);
            list.static_layer(Layer::default(), camera.view(), unchanging_version, draw);
        }
        Renderer::default().render(RendererKind::Instanced, &mut list, &mut picture);
    }

    let image = photograph(&mut compositor(), &picture);
    assert_eq!(red_area_px(&image), 200.0);
}
