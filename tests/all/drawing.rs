//! Paths, gradients, text, images and transforms, on pixels and under every renderer.

use std::sync::Arc;

use framelab::draw::Image;
use framelab::experiment::Pictures;
use framelab::prelude::*;
use framelab::render::DebugView;
use framelab::session::{Catalog, still};
use image::RgbaImage;

use crate::pictures::{RENDERERS, compositor, scene};

const RED: Color = Color::hex(0xFF0000);

fn under_every_renderer(draw: impl Fn(&mut DrawList), check: impl Fn(&RgbaImage)) {
    let mut compositor = compositor();
    RENDERERS.into_iter().for_each(|kind| {
        check(
            &compositor
                .photograph(&scene(kind, &draw), DebugView::default())
                .unwrap(),
        )
    });
}

/// In pixels' worth of full red.
fn red_area(image: &RgbaImage) -> f32 {
    image
        .pixels()
        .map(|pixel| f32::from(pixel[0]) / 255.0)
        .sum()
}

#[test]
fn paths_cover_the_areas_that_geometry_gives() {
    use std::f32::consts::{PI, TAU};
    let notched = Path::named("").polygon([
        vec2(8.0, 8.0),
        vec2(56.0, 8.0),
        vec2(32.0, 32.0),
        vec2(56.0, 56.0),
        vec2(8.0, 56.0),
    ]);
    let ring = Path::named("")
        .arc(Vec2::splat(32.0), 28.0, 0.0, TAU)
        .close()
        .arc(Vec2::splat(32.0), 14.0, 0.0, -TAU);
    let parabola = Path::named("")
        .move_to(vec2(2.0, 60.0))
        .quadratic_to(vec2(32.0, -40.0), vec2(62.0, 60.0));
    let broken = Path::named("").polygon([Vec2::ZERO, vec2(f32::NAN, 9.0), vec2(50.0, 50.0)]);
    for (path, area) in [
        (notched, 48.0 * 48.0 * 0.75),
        (ring, PI * (28.0 * 28.0 - 14.0 * 14.0)),
        (parabola, 60.0 * 50.0 * 2.0 / 3.0),
        (broken, 0.0),
    ] {
        under_every_renderer(
            |out| out.fill(&path, RED),
            |image| {
                assert!(
                    (red_area(image) - area).abs() <= area * 0.01,
                    "{} for {area}",
                    red_area(image)
                )
            },
        );
    }
    let line = Path::named("")
        .move_to(vec2(12.0, 12.0))
        .line_to(vec2(42.0, 52.0));
    under_every_renderer(
        |out| out.stroke(&line, 10.0, RED),
        |image| assert!((red_area(image) - 500.0 - PI * 25.0).abs() < 8.0),
    );
}

#[test]
fn gradients_slices_transforms_and_alpha_give_the_right_pixels_in_order() {
    let sheet = Arc::new(Image::from_fn(UVec2::new(16, 8), |at| {
        Color::hex(if at.x < 8 { 0x00FF00 } else { 0x0000FF })
    }));
    let draw = |out: &mut DrawList| {
        out.fill(
            &Path::named("").rect([0.0, 0.0, 64.0, 8.0].into()),
            Paint::Linear(vec2(16.0, 0.0), vec2(48.0, 0.0), &[Color::BLACK, RED]),
        );
        out.fill(
            &Path::named("").rect([0.0, 8.0, 32.0, 40.0].into()),
            Paint::Radial(vec2(16.5, 24.5), 16.0, &[RED, Color::BLACK]),
        );
        out.image_slice(
            &sheet,
            sheet.cell(UVec2::new(2, 1), 3),
            [40.0, 10.0, 60.0, 30.0].into(),
            Color::WHITE,
        );
        out.add(Quad::fill([40.0, 10.0, 45.0, 30.0].into(), RED));
        out.transformed(
            Affine2::from_scale_angle_translation(
                Vec2::splat(2.0),
                std::f32::consts::FRAC_PI_2,
                vec2(50.0, 44.0),
            ),
            |out| {
                out.placed(vec2(4.0, 0.0), 0.0, |out| {
                    out.faded(0.5, |out| {
                        out.add(Quad::rect(Vec2::ZERO, vec2(4.0, 1.0), RED))
                    })
                });
                out.fill(&Path::named("").rect([0.0, 10.0, 4.0, 14.0].into()), RED);
            },
        );
    };
    let expected = [
        ((4, 4), 0),
        ((31, 4), 124),
        ((60, 4), 255),
        ((16, 24), 255),
        ((24, 24), 127),
        ((42, 20), 255),
        ((50, 58), 127),
        ((55, 52), 0),
        ((26, 48), 255),
    ];
    under_every_renderer(draw, |image| {
        expected.iter().for_each(|&(at, red)| {
            assert!(image[at][0].abs_diff(red) <= 3, "{at:?} is {:?}", image[at])
        });
        assert_eq!(image[(52, 20)].0, [0, 0, 255, 255]);
    });
}

#[test]
fn text_keeps_to_its_anchor_and_size_and_the_costliest_path_is_named() {
    for (anchor, columns) in [(0.0, 32..64), (1.0, 0..33)] {
        under_every_renderer(
            |out| out.text("HH", vec2(32.0, 32.0), vec2(anchor, 0.5), 20.0, RED),
            |image| {
                assert!(
                    red_area(image) > 40.0
                        && image.enumerate_pixels().all(|(x, y, pixel)| pixel[0] == 0
                            || columns.contains(&x) && (22..42).contains(&y))
                )
            },
        );
    }
    let mut list = DrawList::default();
    list.fill(
        &Path::named("square").rect([0.0, 0.0, 9.0, 9.0].into()),
        RED,
    );
    list.fill(
        &Path::named("heptagon")
            .polygon((0..7).map(|corner| Vec2::from_angle(corner as f32 * 0.9) * 9.0)),
        RED,
    );
    assert_eq!(
        list.costliest_paths()
            .iter()
            .map(|cost| (cost.name, cost.triangles))
            .collect::<Vec<_>>(),
        [("heptagon", 5), ("square", 2)]
    );
}

#[test]
fn two_static_parts_of_one_layer_are_both_cached() {
    let (mut list, mut picture, camera) = (
        DrawList::default(),
        Default::default(),
        framelab::draw::Camera {
            size_px: UVec2::splat(64),
            ..Default::default()
        },
    );
    for _ in 0..2 {
        list.begin(camera, true, true);
        for left in [0.0, 20.0] {
            list.static_layer(
                Layer::default(),
                camera.view(),
                |_| 0,
                |out, _| out.add(Quad::fill([left, 0.0, left + 10.0, 10.0].into(), RED)),
            );
        }
        framelab::render::Renderer::default().render(RENDERERS[2], &mut list, &mut picture);
    }
    assert_eq!(
        red_area(
            &compositor()
                .photograph(&picture, DebugView::default())
                .unwrap()
        ),
        200.0
    );
}

/// `UPDATE_SNAPSHOTS=1` writes them anew. Look at what it wrote.
#[test]
fn each_game_looks_as_it_did_under_every_renderer() {
    let (catalog, mut compositor) = (Catalog::built_in(), compositor());
    for game in catalog.games() {
        let path = format!(
            "{}/tests/snapshots/{}.png",
            env!("CARGO_MANIFEST_DIR"),
            game.name
        );
        for renderer in ["instanced", "mesh", "painter"] {
            let scenario = catalog
                .load(game.name)
                .unwrap()
                .with(&[format!("renderer={renderer}")])
                .unwrap();
            let (image, _) = still(
                scenario.into(),
                330,
                UVec2::new(800, 600),
                &mut compositor,
                &Default::default(),
            )
            .unwrap();
            let image = image::imageops::thumbnail(&image, 400, 300);
            if renderer == "instanced" && std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
                image.save(&path).unwrap();
            }
            let pictures = Pictures::between(image::open(&path).unwrap().into_rgba8(), image);
            assert!(
                pictures.differing < 0.005 && pictures.mean_difference < 1.5,
                "{} under {renderer}: {}",
                game.name,
                pictures.sentence()
            );
        }
    }
}
