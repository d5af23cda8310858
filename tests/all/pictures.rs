//! These need a GPU driver, if only a software one, and fail without it.

use framelab::draw::Camera;
use framelab::engine::RendererKind;
use framelab::experiment::Pictures;
use framelab::prelude::*;
use framelab::render::{Compositor, DebugView, Gpu, Picture, Renderer};
use framelab::session::Runner;
use image::RgbaImage;

use crate::support::{report, scenario};

pub const RENDERERS: [RendererKind; 3] = [
    RendererKind::Painter,
    RendererKind::Mesh,
    RendererKind::Instanced,
];

pub fn compositor() -> Compositor {
    Compositor::new(Gpu::headless().unwrap())
}

/// The last of many frames, so that a stale cache would show.
fn shot(compositor: &mut Compositor, preset: &str, assignments: &[&str], frames: u32) -> RgbaImage {
    let mut runner = Runner::start(
        &scenario(preset, assignments),
        puffin::now_ns,
        Default::default(),
    )
    .unwrap();
    runner.viewport.size_px = UVec2::new(800, 600);
    for _ in 0..frames {
        runner.frame(40, 0.0).unwrap();
        compositor.draw(&runner.picture, DebugView::default());
    }
    compositor
        .photograph(&runner.picture, DebugView::default())
        .unwrap()
}

#[test]
fn renderers_culling_and_caches_give_the_same_picture() {
    let compositor = &mut compositor();
    let renderers = ["renderer=painter", "renderer=mesh"];
    let all = [
        &renderers[..],
        &["culling=false", "layer_cache=false", "sprite_cache=false"],
    ]
    .concat();
    for (preset, base, variants, frames) in [
        ("tanks", "crowding=3", &all[..], 10),
        ("world", "entities=10000", &all, 2),
        ("swarm", "entities=1000", &all[..3], 1),
        ("particles", "entities=3000", &renderers, 1),
        ("flappy", "entities=1", &all[4..], 8),
        ("bouncers", "entities=14", &all[4..], 1),
        ("scene", "entities=40", &all[2..3], 1),
        (
            "shapes",
            "entities=1000",
            &["batching=one-by-one", "batching=one-path"],
            1,
        ),
    ] {
        let expected = shot(compositor, preset, &[base], frames);
        assert!(
            expected
                .pixels()
                .collect::<std::collections::HashSet<_>>()
                .len()
                > 100,
            "{preset} is blank"
        );
        for variant in variants {
            let pictures = Pictures::between(
                expected.clone(),
                shot(compositor, preset, &[base, variant], frames),
            );
            // The tolerances of docs/techniques.md. Only smoothed edges may differ.
            let (differing, mean) = if *variant == "renderer=painter"
                || *variant == "sprite_cache=false"
                || preset == "shapes"
            {
                (0.01, 1.5)
            } else {
                (0.0002, 0.3)
            };
            assert!(
                pictures.differing <= differing && pictures.mean_difference <= mean,
                "{preset} with {variant}: {}",
                pictures.sentence()
            );
        }
    }
}

#[test]
fn each_quality_knob_changes_the_picture() {
    let compositor = &mut compositor();
    let high = shot(compositor, "tanks", &["crowding=4"], 8);
    for lowered in ["particles=50", "effects=light", "effects=none"] {
        assert!(
            Pictures::between(
                high.clone(),
                shot(compositor, "tanks", &["crowding=4", lowered], 8)
            )
            .differing
                > 0.0001,
            "{lowered}"
        );
    }
    assert_eq!(
        shot(compositor, "tanks", &["render_scale=0.8"], 1).dimensions(),
        (640, 480)
    );
}

pub fn scene(kind: RendererKind, draw: impl FnOnce(&mut DrawList)) -> Picture {
    let (mut list, mut picture) = (DrawList::default(), Picture::default());
    list.begin(
        Camera {
            size_px: UVec2::splat(64),
            ..Camera::default()
        },
        false,
        false,
    );
    draw(&mut list);
    Renderer::default().render(kind, &mut list, &mut picture);
    picture
}

/// Three bars that start at x = 10, 20 and 30, on two layers given out of order.
fn staircase(out: &mut DrawList) {
    let bar = |left: f32, rgb| Quad::fill([left, 8.0, 60.0, 56.0].into(), Color::hex(rgb));
    out.layer(Layer::new("top", 2));
    out.add(bar(30.0, 0x0000FF));
    out.layer(Layer::new("bottom", 1));
    out.extend([bar(10.0, 0xFF0000), bar(20.0, 0x00FF00)]);
}

#[test]
fn overdraw_counts_the_items_over_each_pixel_and_batches_can_be_stepped() {
    let compositor = &mut compositor();
    for kind in RENDERERS {
        let picture = scene(kind, staircase);
        let mut row = |debug| {
            compositor
                .photograph(&picture, debug)
                .map(|image| [5, 15, 25, 35].map(|x| image[(x, 32)].0))
                .unwrap()
        };
        assert_eq!(
            row(DebugView {
                overdraw: true,
                batches: None
            })
            .map(|pixel| pixel[1]),
            [0, 1, 2, 3].map(|layers| layers * DebugView::ONE_LAYER[1])
        );
        assert_eq!(
            picture
                .batches()
                .iter()
                .map(|batch| (batch.layer, batch.items))
                .collect::<Vec<_>>(),
            [("bottom", 2), ("top", 1)]
        );
        assert_eq!(
            row(DebugView {
                overdraw: false,
                batches: Some(1)
            })[3],
            [0, 255, 0, 255]
        );
        assert_eq!(row(DebugView::default())[3], [0, 0, 255, 255]);
    }
}

#[test]
fn blend_modes_follow_their_formulas() {
    let (compositor, under, over) = (&mut compositor(), 0.4_f32, 0.8);
    let formulas = [
        (Blend::Normal, over),
        (Blend::Add, 1.0),
        (Blend::Multiply, under * over),
        (Blend::Screen, 1.0 - (1.0 - under) * (1.0 - over)),
        (Blend::Erase, 0.0),
        (Blend::Behind, under),
    ];
    for (kind, (blend, expected)) in RENDERERS
        .into_iter()
        .flat_map(|kind| formulas.map(|formula| (kind, formula)))
    {
        let picture = scene(kind, |out| {
            out.background = Color::hex(0x666666);
            out.blend(blend);
            out.add(Quad::circle(Vec2::splat(32.0), 20.0, Color::hex(0xCCCCCC)));
        });
        let red = compositor
            .photograph(&picture, DebugView::default())
            .unwrap()[(32, 32)][0];
        assert!(
            (f32::from(red) - expected * 255.0).abs() <= 1.0,
            "{kind:?} {blend:?}: {red}"
        );
    }
}

#[test]
fn every_adapter_gives_a_gpu_time_in_the_window_and_without_one() {
    let mut compositor = compositor();
    let picture = scene(RendererKind::Instanced, staircase);
    compositor.draw(&picture, DebugView::default());
    assert!(compositor.gpu_time().is_some());
    let (upload, time) = compositor.draw_and_wait(&picture).unwrap();
    let time = time.unwrap();
    assert!(time.ms > 0.0 && !upload.is_zero());
    assert!(
        !(time.is_timestamped && compositor.gpu().is_software),
        "a software driver's timestamps are not used"
    );
}

#[test]
fn a_cached_layer_is_redrawn_only_where_it_changes() {
    let still = report("tanks", &["logic.enabled=false"], 50).counters;
    assert_eq!(
        (
            still["layer_cache_misses"].last,
            still["layer_cache_hits"].last
        ),
        (0.0, still["layer_cache_misses"].max)
    );
    let mut fought = crate::support::capture(&scenario("tanks", &[]), 900);
    fought.profile = fought.profile.slice(1..900);
    assert!((1.0..=8.0).contains(&fought.report().counters["layer_cache_misses"].max));
}

/// GL is what a machine without Vulkan gets.
#[test]
#[cfg(target_os = "linux")]
fn the_pictures_are_right_on_gl_too() {
    let ran = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["pictures::", "drawing::", "--skip", "on_gl_too"])
        .env("WGPU_BACKEND", "gl")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&ran.stdout);
    assert!(
        ran.status.success() && said.contains("under_every_renderer ... ok"),
        "{said}"
    );
}
