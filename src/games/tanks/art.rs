//! What tiles, tanks and pickups look like. Tanks face right.

use std::f32::consts::FRAC_PI_4;

use super::entities::{Bonus, Model};
use super::terrain::{TILE, Terrain, Tile, cells};
use crate::prelude::*;

pub(super) const SHADOW: Color = Color([0, 0, 0, 80]);
/// How far a tree reaches from the centre of its tile.
pub(super) const TREE_RADIUS: f32 = 18.0;
/// The sprite key of the first kind of tree. Those of `draw` are all lower.
const FIRST_TREE_KEY: u64 = 100;
/// The colour of each kind of tree.
const LEAF_COLORS: [Color; 3] = [
    Color::hex(0x2F7A3D),
    Color::hex(0x3A8A45),
    Color::hex(0x2A6B3E),
];

const HALF_TILE: Vec2 = Vec2::splat(TILE / 2.0);
/// Open ground has a patch of dirt if its random byte is below this.
const DIRT_BELOW: u8 = 36;
/// Failing that, it has a tuft of grass if the byte is below this.
const GRASS_BELOW: u8 = 50;

fn tile_center(cell: IVec2) -> Vec2 {
    (cell.as_vec2() + 0.5) * TILE
}

/// Draws the arena's floor, and the tiles in `region` that lie under the tanks.
pub(super) fn ground(terrain: &Terrain, region: Aabb, out: &mut DrawList) {
    let arena = terrain.bounds();
    out.add(Quad::fill(arena.grown(6.0), Color::hex(0x596273)).rounded(6.0));
    out.add(Quad::fill(arena, Color::hex(0x2B3327)));

    let (first, last) = terrain.tiles_touching(region.intersection(arena.grown(-1.0)));
    for cell in cells(first, last) {
        ground_tile(terrain.tile(cell), cell, out);
    }
}

/// Draws one tile, with random details that depend only on its cell.
#[inline]
fn ground_tile(tile: Tile, cell: IVec2, out: &mut DrawList) {
    let center = tile_center(cell);
    let [random_x, random_y, shade, roll] = noise(cell, 0).to_le_bytes();
    let spot = center + (vec2(random_x.into(), random_y.into()) / 255.0 - 0.5) * 10.0;

    match tile {
        Tile::Ground | Tile::Trees if roll < DIRT_BELOW => {
            let radius = 2.0 + f32::from(shade % 4);
            out.add(Quad::circle(spot, radius, Color::hex(0x313A2B)));
        }
        Tile::Ground if roll < GRASS_BELOW => grass(spot, out),
        Tile::Ground | Tile::Trees | Tile::Base => {}
        Tile::Water => {
            out.add(Quad::rect(center, HALF_TILE, Color::hex(0x23598C)));
            out.add(Quad::rect(spot, vec2(4.5, 0.8), Color::hex(0x5795C9)).rounded(0.8));
        }
        Tile::Steel => steel(center, out),
        Tile::Brick => {
            out.add(Quad::rect(center, HALF_TILE, Color::hex(0x4A2E22)));
            for brick in bricks(center, shade) {
                out.add(brick);
            }
        }
        Tile::CrackedBrick => {
            out.add(Quad::rect(center, HALF_TILE, Color::hex(0x33261F)));
            for (index, brick) in bricks(center, shade).into_iter().enumerate() {
                let tilt = f32::from((random_x >> index) & 7) * 0.08 - 0.28;
                out.add(cracked(brick).turned(tilt));
            }
        }
    }
}

fn grass(spot: Vec2, out: &mut DrawList) {
    let blade = |lean: f32| {
        let root = spot + vec2(lean * 0.6, 2.0);
        let tip = spot + vec2(lean * 1.4, -2.5);
        Quad::line(root, tip, 0.9, Color::hex(0x4A5E38))
    };
    out.extend([blade(-2.0), blade(0.0), blade(2.0)]);
}

fn steel(center: Vec2, out: &mut DrawList) {
    out.add(Quad::rect(center, HALF_TILE, Color::hex(0x4E5663)));
    out.add(Quad::rect(center - 0.6, HALF_TILE - 1.4, Color::hex(0xAAB4C2)).rounded(1.5));
    out.add(Quad::rect(center, HALF_TILE - 5.0, Color::hex(0x818C9C)).rounded(1.0));
}

/// The bricks of a tile: a long one over two short ones. Each takes two bits of `shades`.
fn bricks(center: Vec2, shades: u8) -> [Quad; 3] {
    let brick = |offset: Vec2, half_width: f32, shade: u8| {
        let lightness = f32::from(shade & 3) / 4.0;
        let color = Color::hex(0xB4552F).mixed(Color::hex(0xD57F4A), lightness);
        Quad::rect(center + offset, vec2(half_width, 4.2), color).rounded(1.0)
    };
    [
        brick(vec2(0.0, -5.0), 9.2, shades),
        brick(vec2(-5.0, 5.0), 4.2, shades >> 2),
        brick(vec2(5.0, 5.0), 4.2, shades >> 4),
    ]
}

/// A brick made smaller and darker by a shell.
fn cracked(brick: Quad) -> Quad {
    Quad {
        half_size: brick.half_size * 0.72,
        color: brick.color.mixed(Color::BLACK, 0.25),
        ..brick
    }
}

/// Draws the trees that reach into `region`.
pub(super) fn canopy(terrain: &Terrain, region: Aabb, out: &mut DrawList) {
    let (first, last) = terrain.tiles_touching(region.grown(TREE_RADIUS));
    for cell in cells(first, last) {
        if terrain.tile(cell) == Tile::Trees {
            let kind = noise(cell, 1) % LEAF_COLORS.len() as u32;
            let key = FIRST_TREE_KEY + u64::from(kind);
            let center = tile_center(cell);
            out.sprite(key, center, 0.0, TREE_RADIUS, |out| tree(kind, out));
        }
    }
}

/// Draws a tree as two rings of clumps of leaves, and a highlight.
fn tree(kind: u32, out: &mut DrawList) {
    let leaves = LEAF_COLORS[kind as usize];
    let shaded = leaves.mixed(Color::BLACK, 0.3);
    let sunlit = leaves.mixed(Color::hex(0xD8F5A0), 0.3);

    let turn = kind as f32;
    out.extend(ring(6, 8.5, turn).map(|at| Quad::circle(at, 7.0, shaded)));
    out.extend(ring(4, 4.5, turn).map(|at| Quad::circle(at - 1.0, 6.0, leaves)));
    out.add(Quad::circle(Vec2::splat(-3.0), 3.6, sunlit));
}

/// `count` points spread round a circle about the origin.
fn ring(count: u8, radius: f32, first_angle: f32) -> impl Iterator<Item = Vec2> {
    const ABOUT_A_TURN: f32 = 6.3;
    (0..count).map(move |index| {
        let angle = f32::from(index) * ABOUT_A_TURN / f32::from(count) + first_angle;
        Vec2::from_angle(angle) * radius
    })
}

pub(super) fn tank_color(model: Model) -> Color {
    match model {
        Model::Player => Color::hex(0xF2C14E),
        Model::Ally => Color::hex(0x5BB0E8),
        Model::Raider => Color::hex(0xD9574A),
        Model::Scout => Color::hex(0xE08BD0),
        Model::Heavy => Color::hex(0x9AA3B2),
    }
}

/// Draws a tank around the origin. `track_frame` is one of three frames of the tracks' motion.
pub(super) fn tank(model: Model, track_frame: u8, out: &mut DrawList) {
    let color = tank_color(model);
    let dark = color.mixed(Color::BLACK, 0.42);
    let light = color.mixed(Color::WHITE, 0.28);
    let bulk = match model {
        Model::Heavy => 1.2,
        Model::Scout => 0.85,
        _ => 1.0,
    };

    track(-11.0, track_frame, out);
    track(11.0, track_frame, out);

    // The hull.
    out.add(Quad::rect(Vec2::ZERO, vec2(13.0, 9.0 * bulk), dark).rounded(3.5));
    out.add(Quad::rect(vec2(0.5, 0.0), vec2(11.0, 7.2 * bulk), color).rounded(2.5));
    out.add(Quad::rect(vec2(-9.0, 0.0), vec2(1.0, 4.5), dark));

    // The barrel and its muzzle.
    out.add(Quad::rect(vec2(11.0, 0.0), vec2(9.5, 2.0 * bulk), Color::hex(0x22252B)).rounded(1.0));
    out.add(Quad::rect(vec2(19.0, 0.0), vec2(2.0, 2.9 * bulk), dark).rounded(1.0));

    let turret = vec2(-1.0, 0.0);
    out.extend([
        Quad::circle(turret, 7.0 * bulk, dark),
        Quad::circle(turret, 5.6 * bulk, light),
        Quad::circle(turret, 2.2 * bulk, dark),
    ]);
}

/// Draws one track of a tank, with its links.
fn track(y: f32, frame: u8, out: &mut DrawList) {
    out.add(Quad::rect(vec2(0.0, y), vec2(15.0, 4.0), Color::hex(0x16181C)).rounded(2.5));
    out.extend((0..5).map(|link| {
        let x = -12.5 + link as f32 * 5.4 + f32::from(frame) * 1.8;
        Quad::rect(vec2(x, y), vec2(0.9, 3.2), Color::hex(0x5A606B))
    }));
}

/// Draws the base around the origin: a star, which is grey once the base has fallen.
pub(super) fn base(is_standing: bool, out: &mut DrawList) {
    let color = Color::hex(if is_standing { 0xF2C14E } else { 0x4A4540 });
    let plate = Color::hex(0x1B2130);
    let square = Quad::rect(Vec2::ZERO, Vec2::splat(10.5), color);

    out.add(Quad::rect(Vec2::ZERO, Vec2::splat(19.0), plate).rounded(5.0));
    out.extend([square, square.turned(FRAC_PI_4)]);
    out.add(Quad::circle(Vec2::ZERO, 7.0, plate));
    out.add(Quad::circle(Vec2::ZERO, 4.0, color));
}

/// Draws a pickup around the origin: a frame, and in it a cross, three shells or a shield.
pub(super) fn pickup(bonus: Bonus, out: &mut DrawList) {
    let color = match bonus {
        Bonus::Repair => Color::hex(0x6FE08A),
        Bonus::RapidFire => Color::hex(0xFFB347),
        Bonus::Shield => Color::hex(0x7FD8FF),
    };
    out.add(Quad::rect(Vec2::ZERO, Vec2::splat(11.0), color).rounded(4.0));
    out.add(Quad::rect(Vec2::ZERO, Vec2::splat(9.0), Color::hex(0x151A22)).rounded(3.0));

    match bonus {
        Bonus::Repair => out.extend([
            Quad::rect(Vec2::ZERO, vec2(6.0, 2.0), color),
            Quad::rect(Vec2::ZERO, vec2(2.0, 6.0), color),
        ]),
        Bonus::RapidFire => {
            let shell = |x: f32| Quad::rect(vec2(x, 0.0), vec2(1.4, 5.5), color).rounded(1.4);
            out.extend([shell(-4.5), shell(0.0), shell(4.5)]);
        }
        Bonus::Shield => out.extend([
            Quad::circle(vec2(0.0, 1.0), 5.5, color),
            Quad::rect(vec2(0.0, -2.5), vec2(5.5, 3.5), color),
        ]),
    }
}
