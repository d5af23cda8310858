//! The built-in games' pictures, and what each knob may do to them.

use std::collections::HashSet;

use glam::UVec2;
use image::{RgbaImage, imageops};

use super::support::{compositor, photograph};
use crate::experiment::Pictures;
use crate::instrument::Cancel;
use crate::render::{Compositor, DebugView};
use crate::session::{Catalog, Fork, picture_at};
use crate::testing::{capture, report, runner, scenario};

const SIZE_PX: UVec2 = UVec2::new(800, 600);
const TICKS_PER_FRAME: u32 = 40;

/// Draws every frame and photographs the last, so that a stale cache would show.
fn last_frame(
    compositor: &mut Compositor,
    preset: &str,
    assignments: &[&str],
    frames: u32,
) -> RgbaImage {
    let mut runner = runner(&scenario(preset, assignments));
    runner.viewport.size_px = SIZE_PX;
    for _ in 0..frames {
        runner.frame(TICKS_PER_FRAME, 0.0).unwrap();
        compositor.draw(&runner.picture, DebugView::default());
    }
    photograph(compositor, &runner.picture)
}

/// A technique that should leave the picture as it is, and the most that it may change it by.
/// The tolerances are those of docs/techniques.md.
#[derive(Clone, Copy)]
struct Variant {
    assignment: &'static str,
    /// The share of pixels that may differ visibly.
    max_differing: f64,
    /// The largest mean difference of a channel, out of 255.
    max_mean_difference: f64,
}

impl Variant {
    const fn with_same_edges(assignment: &'static str) -> Self {
        Self {
            assignment,
            max_differing: 0.0002,
            max_mean_difference: 0.3,
        }
    }

    /// A variant that smooths edges in another way.
    const fn with_other_edges(assignment: &'static str) -> Self {
        Self {
            assignment,
            max_differing: 0.01,
            max_mean_difference: 1.5,
        }
    }
}

const PAINTER: Variant = Variant::with_other_edges("renderer=painter");
const MESH: Variant = Variant::with_same_edges("renderer=mesh");
const NO_CULLING: Variant = Variant::with_same_edges("culling=false");
const NO_LAYER_CACHE: Variant = Variant::with_same_edges("layer_cache=false");
const NO_SPRITE_CACHE: Variant = Variant::with_other_edges("sprite_cache=false");
const ONE_BY_ONE: Variant = Variant::with_other_edges("batching=one-by-one");
const ONE_PATH: Variant = Variant::with_other_edges("batching=one-path");

/// Asserts that a preset under the assignment `load` looks the same under each of the variants.
fn assert_same_picture(
    compositor: &mut Compositor,
    preset: &str,
    load: &str,
    frames: u32,
    variants: &[Variant],
) {
    let expected = last_frame(compositor, preset, &[load], frames);
    let colours: HashSet<_> = expected.pixels().collect();
    assert!(colours.len() > 100, "{preset} is blank");

    for variant in variants {
        let assignment = variant.assignment;
        let image = last_frame(compositor, preset, &[load, assignment], frames);
        let pictures = Pictures::between(expected.clone(), image);

        let context = format!("{preset} with {assignment}: {}", pictures.sentence());
        assert!(pictures.differing <= variant.max_differing, "{context}");
        assert!(
            pictures.mean_difference <= variant.max_mean_difference,
            "{context}"
        );
    }
}

#[test]
fn renderers_culling_and_caches_give_the_same_picture() {
    let all = [PAINTER, MESH, NO_CULLING, NO_LAYER_CACHE, NO_SPRITE_CACHE];
    let cases: [(_, _, _, &[Variant]); _] = [
        ("tanks", "crowding=3", 10, &all),
        ("world", "entities=10000", 2, &all),
        ("swarm", "entities=1000", 1, &[PAINTER, MESH, NO_CULLING]),
        ("particles", "entities=3000", 1, &[PAINTER, MESH]),
        ("flappy", "entities=1", 8, &[NO_SPRITE_CACHE]),
        ("bouncers", "entities=14", 1, &[NO_SPRITE_CACHE]),
        ("scene", "entities=40", 1, &[NO_CULLING]),
        ("shapes", "entities=1000", 1, &[ONE_BY_ONE, ONE_PATH]),
    ];

    let mut compositor = compositor();
    for (preset, load, frames, variants) in cases {
        assert_same_picture(&mut compositor, preset, load, frames, variants);
    }
}

#[test]
fn each_quality_knob_changes_the_picture() {
    let mut compositor = compositor();
    let high = last_frame(&mut compositor, "tanks", &["crowding=4"], 8);

    for assignment in ["particles=50", "effects=light", "effects=none"] {
        let lowered = last_frame(&mut compositor, "tanks", &["crowding=4", assignment], 8);
        let pictures = Pictures::between(high.clone(), lowered);
        assert!(pictures.differing > 0.0001, "{assignment}");
    }

    let scaled = last_frame(&mut compositor, "tanks", &["render_scale=0.8"], 1);
    assert_eq!(scaled.dimensions(), (640, 480));
}

#[test]
fn a_cached_layer_that_does_not_change_is_drawn_once() {
    let counters = report("tanks", &["logic.enabled=false"], 50).counters;
    let misses = &counters["layer_cache_misses"];
    assert_eq!(misses.last, 0.0);
    // Every tile missed in the first frame.
    assert_eq!(counters["layer_cache_hits"].last, misses.max);
}

#[test]
fn a_cached_layer_is_redrawn_only_where_it_changes() {
    let mut battle = capture(&scenario("tanks", &[]), 900);
    // The first frame draws every tile.
    battle.profile = battle.profile.slice(1..900);

    let most_misses = battle.report().counters["layer_cache_misses"].max;
    assert!((1.0..=8.0).contains(&most_misses), "{most_misses}");
}

/// A game after 330 ticks, at the size of its snapshot.
fn thumbnail(compositor: &mut Compositor, game: &str, renderer: &str) -> RgbaImage {
    let fork = Fork::from(scenario(game, &[&format!("renderer={renderer}")]));
    let (image, _) = picture_at(fork, 330, SIZE_PX, compositor, &Cancel::default()).unwrap();
    imageops::thumbnail(&image, 400, 300)
}

/// `UPDATE_SNAPSHOTS=1` writes the snapshots anew. Look at what it wrote.
#[test]
fn each_game_looks_as_it_did_under_every_renderer() {
    let is_updating = std::env::var_os("UPDATE_SNAPSHOTS").is_some();
    let mut compositor = compositor();

    for kind in Catalog::built_in().games() {
        let game = kind.name;
        let path = format!("{}/tests/snapshots/{game}.png", env!("CARGO_MANIFEST_DIR"));

        for renderer in ["instanced", "mesh", "painter"] {
            let image = thumbnail(&mut compositor, game, renderer);
            if is_updating && renderer == "instanced" {
                image.save(&path).unwrap();
            }

            let snapshot = image::open(&path).unwrap().into_rgba8();
            let pictures = Pictures::between(snapshot, image);
            let context = format!("{game} under {renderer}: {}", pictures.sentence());
            assert!(pictures.differing < 0.005, "{context}");
            assert!(pictures.mean_difference < 1.5, "{context}");
        }
    }
}
