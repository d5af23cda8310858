//! Draws the forest and the objects that stand in it, all seen from above.

use std::f32::consts::TAU;

use super::{Kind, LAND, PROP_RADIUS, Prop};
use crate::prelude::*;

/// The land is a grid of plots this wide, with at most one tree in each.
const PLOT_SIZE: f32 = 62.5;
const TREE_RADIUS: f32 = 24.0;
/// The colour of the leaves of each variety of tree.
const LEAF_COLORS: [u32; 4] = [0x2F6B3A, 0x3B7A3C, 0x27593A, 0x6B7F2E];
const SHADOW: Color = Color([0, 0, 0, 60]);
/// A windmill's sails start at this many times its own angle, so that they are out of step.
const SAIL_ANGLE_SPREAD: f32 = 9.0;

// Sprite keys. A prop's key is the number of its kind, which is below these.
const SAILS_KEY: u64 = 100;
const FIRST_TREE_KEY: u64 = 200;

/// Draws the meadow, and the trees that touch `region`.
pub(super) fn draw_forest(seed: u32, region: Aabb, out: &mut DrawList) {
    out.add(Quad::fill(LAND, Color::hex(0x5C8A4A)));

    let region = region.grown(TREE_RADIUS).intersection(LAND.grown(-1.0));
    let first = (region.min / PLOT_SIZE).as_ivec2();
    let last = (region.max / PLOT_SIZE).as_ivec2();
    for row in first.y..=last.y {
        for column in first.x..=last.x {
            draw_plot(seed, IVec2::new(column, row), out);
        }
    }
}

/// Draws the tree of one plot, if it has one.
fn draw_plot(seed: u32, plot: IVec2, out: &mut DrawList) {
    let [x, y, variety, roll] = noise(plot, seed).to_le_bytes();
    if u32::from(roll) >= tree_chance(seed, plot) {
        return;
    }

    let within_plot = vec2(x.into(), y.into()) / 256.0;
    let center = (plot.as_vec2() + within_plot) * PLOT_SIZE;
    let variety = variety % LEAF_COLORS.len() as u8;
    let key = FIRST_TREE_KEY + u64::from(variety);
    out.sprite(key, center, 0.0, TREE_RADIUS, |out| draw_tree(variety, out));
}

/// The chance, out of 256, that a plot has a tree. It is the sum of two noises over blocks of
/// plots, which gathers the trees into woods and clearings.
fn tree_chance(seed: u32, plot: IVec2) -> u32 {
    const CHANCE_PER_NOISE: u32 = 140;
    let small_block = plot / 5;
    let large_block = (plot + 3) / 7;
    noise(small_block, seed.wrapping_add(1)) % CHANCE_PER_NOISE
        + noise(large_block, seed.wrapping_add(2)) % CHANCE_PER_NOISE
}

/// `count` points, evenly spaced on a circle about the origin.
fn ring(count: u8, radius: f32) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |step| Vec2::from_angle(f32::from(step) * TAU / f32::from(count)) * radius)
}

fn draw_tree(variety: u8, out: &mut DrawList) {
    let leaves = Color::hex(LEAF_COLORS[usize::from(variety)]);
    let shaded_leaves = leaves.mixed(Color::BLACK, 0.18);
    let sunlit_leaves = leaves.mixed(Color::hex(0xE8F5B0), 0.22);
    let scale = 1.0 - f32::from(variety) * 0.08;

    out.add(Quad::circle(vec2(3.0, 4.0), 19.0 * scale, SHADOW));
    let outer_ring = ring(6 + variety, 11.0 * scale);
    out.extend(outer_ring.map(|at| Quad::circle(at, 8.5 * scale, shaded_leaves)));
    let inner_ring = ring(5, 6.0 * scale);
    out.extend(inner_ring.map(|at| Quad::circle(at - 1.5, 7.0 * scale, leaves)));
    out.add(Quad::circle(Vec2::splat(-4.0), 5.5 * scale, sunlit_leaves));
}

/// Draws a prop as a sprite. A windmill's sails are a second one, turned by `sail_angle`.
#[inline]
pub(super) fn draw_prop(prop: &Prop, sail_angle: f32, out: &mut DrawList) {
    let key = prop.kind as u64;
    out.sprite(key, prop.position, prop.angle, PROP_RADIUS, |out| {
        draw_kind(prop.kind, out);
    });

    if matches!(prop.kind, Kind::Windmill) {
        let angle = prop.angle * SAIL_ANGLE_SPREAD + sail_angle;
        out.sprite(SAILS_KEY, prop.position, angle, PROP_RADIUS, draw_sails);
    }
}

/// Draws a prop of one kind about the origin.
fn draw_kind(kind: Kind, out: &mut DrawList) {
    match kind {
        Kind::Cottage => draw_cottage(out),
        Kind::Windmill => draw_windmill_tower(out),
        Kind::Pond => draw_pond(out),
        Kind::Rocks => draw_rocks(out),
        Kind::Flowers => draw_flowers(out),
        Kind::Haystack => draw_haystack(out),
    }
}

fn draw_cottage(out: &mut DrawList) {
    let shadow = Quad::rect(vec2(3.0, 4.0), vec2(20.0, 14.0), SHADOW);
    let roof = Quad::rect(Vec2::ZERO, vec2(20.0, 14.0), Color::hex(0xA8452F));
    let sunlit_slope = Quad::rect(vec2(0.0, -7.0), vec2(20.0, 7.0), Color::hex(0xCC6244));
    out.extend([
        shadow.rounded(3.0),
        roof.rounded(2.0),
        sunlit_slope.rounded(2.0),
    ]);

    let tile_rows = [-9.0, -4.5, 4.5, 9.0];
    out.extend(tile_rows.map(|y| Quad::rect(vec2(0.0, y), vec2(19.0, 0.5), SHADOW)));

    let chimney = vec2(11.0, -5.0);
    out.extend([
        Quad::rect(chimney, Vec2::splat(3.2), Color::hex(0x6E6A66)),
        Quad::rect(chimney, Vec2::splat(1.6), Color::hex(0x25221F)),
    ]);
}

fn draw_windmill_tower(out: &mut DrawList) {
    out.extend([
        Quad::circle(vec2(3.0, 4.0), 13.0, SHADOW),
        Quad::circle(Vec2::ZERO, 12.0, Color::hex(0xCDBFA5)),
        Quad::circle(Vec2::ZERO, 8.0, Color::hex(0x8A6A4A)),
    ]);
}

fn draw_sails(out: &mut DrawList) {
    for tip in ring(4, 23.0) {
        let aside = tip.perp() * 0.13;
        let cloth = Quad::line(tip * 0.3 + aside, tip + aside, 6.0, Color::hex(0xF3EBD8));
        let spar = Quad::line(Vec2::ZERO, tip, 1.6, Color::hex(0x5A3E28));
        out.extend([cloth, spar]);
    }
    out.add(Quad::circle(Vec2::ZERO, 2.8, Color::hex(0x3E2A1A)));
}

fn draw_pond(out: &mut DrawList) {
    // The bank, the water and its lighter middle are each two circles that overlap.
    let centers = [vec2(-8.0, 2.0), vec2(7.0, -3.0)];
    for (radius, rgb) in [(16.0, 0xB9AE7C), (13.5, 0x3F86B8), (8.5, 0x58A3D2)] {
        out.extend(centers.map(|at| Quad::circle(at, radius, Color::hex(rgb))));
    }

    let lily_pads = [vec2(-11.0, 6.0), vec2(10.0, 2.0)];
    out.extend(lily_pads.map(|at| Quad::circle(at, 2.6, Color::hex(0x6FBF5C))));
}

fn draw_rocks(out: &mut DrawList) {
    draw_rock(vec2(-6.0, 0.0), 9.0, out);
    draw_rock(vec2(8.0, 5.0), 6.0, out);
    draw_rock(vec2(5.0, -8.0), 4.5, out);
}

fn draw_rock(center: Vec2, radius: f32, out: &mut DrawList) {
    // The radius doubles as an arbitrary angle, so that no two rocks lie alike.
    let shape = |offset: f32, scale: f32, color: Color| {
        Quad::rect(center + offset, Vec2::splat(radius * scale), color)
            .rounded(radius * 0.5)
            .turned(radius)
    };
    out.extend([
        shape(2.0, 1.0, SHADOW),
        shape(0.0, 1.0, Color::hex(0x858B90)),
        shape(-1.2, 0.6, Color::hex(0xA9AFB3)),
    ]);
}

fn draw_flowers(out: &mut DrawList) {
    let petal_colors = [0xF7F2E8, 0xF58FB4, 0xB79BF2, 0xF58FB4, 0xFFD9A0];
    for (center, rgb) in ring(5, 12.0).zip(petal_colors) {
        out.extend(ring(5, 2.8).map(|petal| Quad::circle(center + petal, 2.1, Color::hex(rgb))));
        out.add(Quad::circle(center, 1.6, Color::hex(0xF2B632)));
    }
}

fn draw_haystack(out: &mut DrawList) {
    out.add(Quad::circle(vec2(2.0, 3.0), 11.0, SHADOW));
    out.add(Quad::circle(Vec2::ZERO, 11.0, Color::hex(0xD9B24C)));
    out.extend(ring(9, 10.0).map(|tip| Quad::line(tip * 0.3, tip, 0.9, Color::hex(0xA9852F))));
}
