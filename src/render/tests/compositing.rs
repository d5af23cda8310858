//! The compositor's blend modes, debug views and timing.

use glam::Vec2;

use super::support::{RENDERERS, compositor, photograph, small_picture};
use crate::draw::{Blend, Color, DrawList, Layer, Quad};
use crate::engine::RendererKind;
use crate::render::DebugView;

/// Three bars that start at x = 10, 20 and 30, on two layers given out of order. They are red,
/// green and blue, and all end at x = 60.
fn staircase(out: &mut DrawList) {
    let bar = |left: f32, rgb| Quad::fill([left, 8.0, 60.0, 56.0].into(), Color::hex(rgb));
    out.layer(Layer::new("top", 2));
    out.add(bar(30.0, 0x0000FF));
    out.layer(Layer::new("bottom", 1));
    out.extend([bar(10.0, 0xFF0000), bar(20.0, 0x00FF00)]);
}

#[test]
fn overdraw_counts_the_items_over_each_pixel() {
    let mut compositor = compositor();
    let overdraw = DebugView {
        overdraw: true,
        batches: None,
    };
    let [_, green_per_item, _] = DebugView::ONE_LAYER;

    for kind in RENDERERS {
        let picture = small_picture(kind, staircase);
        let image = compositor.photograph(&picture, overdraw).unwrap();
        for (x, items) in [(5, 0), (15, 1), (25, 2), (35, 3)] {
            let [_, green, _, _] = image[(x, 32)].0;
            assert_eq!(green, items * green_per_item, "{kind:?} at x = {x}");
        }
    }
}

#[test]
fn batches_follow_the_order_of_layers_and_can_be_stepped() {
    let mut compositor = compositor();
    let first_batch_only = DebugView {
        overdraw: false,
        batches: Some(1),
    };
    let under_all_bars = (35, 32);

    for kind in RENDERERS {
        let picture = small_picture(kind, staircase);
        let items_by_layer: Vec<_> = picture
            .batches()
            .iter()
            .map(|batch| (batch.layer.as_ref(), batch.items))
            .collect();
        assert_eq!(items_by_layer, [("bottom", 2), ("top", 1)], "{kind:?}");

        let bottom = compositor.photograph(&picture, first_batch_only).unwrap();
        assert_eq!(bottom[under_all_bars].0, [0, 255, 0, 255], "{kind:?}");

        let whole = photograph(&mut compositor, &picture);
        assert_eq!(whole[under_all_bars].0, [0, 0, 255, 255], "{kind:?}");
    }
}

#[test]
fn blend_modes_follow_their_formulas() {
    // The greys 0x666666 and 0xCCCCCC, from 0 to 1.
    let under = 0.4_f32;
    let over = 0.8;
    let formulas = [
        (Blend::Normal, over),
        (Blend::Add, 1.0),
        (Blend::Multiply, under * over),
        (Blend::Screen, 1.0 - (1.0 - under) * (1.0 - over)),
        (Blend::Erase, 0.0),
        (Blend::Behind, under),
    ];

    let mut compositor = compositor();
    for kind in RENDERERS {
        for (blend, expected) in formulas {
            let picture = small_picture(kind, |out| {
                out.background = Color::hex(0x666666);
                out.blend(blend);
                out.add(Quad::circle(Vec2::splat(32.0), 20.0, Color::hex(0xCCCCCC)));
            });
            let [red, ..] = photograph(&mut compositor, &picture)[(32, 32)].0;
            let error = f32::from(red) - expected * 255.0;
            assert!(error.abs() <= 1.0, "{kind:?} {blend:?}: {red}");
        }
    }
}

#[test]
fn every_adapter_gives_a_gpu_time_in_the_window_and_without_one() {
    let mut compositor = compositor();
    let picture = small_picture(RendererKind::Instanced, staircase);

    // The window draws without waiting.
    compositor.draw(&picture, DebugView::default());
    assert!(compositor.gpu_time().is_some());

    let (upload, gpu_time) = compositor.draw_and_wait(&picture).unwrap();
    let gpu_time = gpu_time.unwrap();
    assert!(!upload.is_zero());
    assert!(gpu_time.ms > 0.0);
    if compositor.gpu().is_software {
        assert!(
            !gpu_time.is_timestamped,
            "a software driver's timestamps are not used"
        );
    }
}
