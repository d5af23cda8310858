//! What tiles, tanks and pickups look like. Tanks face right.

use super::entities::{Bonus, Model};
use super::terrain::{TILE, Terrain, Tile, cells};
use crate::prelude::*;

pub(super) const SHADOW: Color = Color([0, 0, 0, 80]);
const FIRST_TREE_KEY: u64 = 100;

fn tile_center(cell: IVec2) -> Vec2 {
    (cell.as_vec2() + 0.5) * TILE
}

pub(super) fn ground(terrain: &Terrain, region: Aabb, out: &mut DrawList) {
    out.add(Quad::fill(terrain.bounds().grown(6.0), Color::hex(0x596273)).rounded(6.0));
    out.add(Quad::fill(terrain.bounds(), Color::hex(0x2B3327)));
    let (first, last) = terrain.span(region.intersection(terrain.bounds().grown(-1.0)));
    let half = Vec2::splat(TILE / 2.0);
    for cell in cells(first, last) {
        let (center, [x, y, shade, luck]) = (tile_center(cell), noise(cell, 0).to_le_bytes());
        let spot = center + (vec2(x.into(), y.into()) / 255.0 - 0.5) * 10.0;
        match terrain.tile(cell) {
            Tile::Ground | Tile::Trees if luck < 36 => out.add(Quad::circle(
                spot,
                2.0 + f32::from(shade % 4),
                Color::hex(0x313A2B),
            )),
            Tile::Ground if luck < 50 => out.extend([-2.0, 0.0, 2.0].map(|lean| {
                Quad::line(
                    spot + vec2(lean * 0.6, 2.0),
                    spot + vec2(lean * 1.4, -2.5),
                    0.9,
                    Color::hex(0x4A5E38),
                )
            })),
            Tile::Ground | Tile::Trees | Tile::Base => {}
            Tile::Water => {
                out.add(Quad::rect(center, half, Color::hex(0x23598C)));
                out.add(Quad::rect(spot, vec2(4.5, 0.8), Color::hex(0x5795C9)).rounded(0.8));
            }
            Tile::Steel => {
                out.add(Quad::rect(center, half, Color::hex(0x4E5663)));
                out.add(Quad::rect(center - 0.6, half - 1.4, Color::hex(0xAAB4C2)).rounded(1.5));
                out.add(Quad::rect(center, half - 5.0, Color::hex(0x818C9C)).rounded(1.0));
            }
            tile @ (Tile::Brick | Tile::CrackedBrick) => {
                let is_cracked = tile == Tile::CrackedBrick;
                out.add(Quad::rect(
                    center,
                    half,
                    Color::hex(if is_cracked { 0x33261F } else { 0x4A2E22 }),
                ));
                for (index, (offset, half_width)) in [
                    (vec2(0.0, -5.0), 9.2),
                    (vec2(-5.0, 5.0), 4.2),
                    (vec2(5.0, 5.0), 4.2),
                ]
                .into_iter()
                .enumerate()
                {
                    let color = Color::hex(0xB4552F).mixed(
                        Color::hex(0xD57F4A),
                        f32::from(shade >> (index * 2) & 3) / 4.0,
                    );
                    let brick =
                        Quad::rect(center + offset, vec2(half_width, 4.2), color).rounded(1.0);
                    let broken = Quad {
                        half_size: brick.half_size * 0.72,
                        color: color.mixed(Color::BLACK, 0.25),
                        ..brick
                    };
                    out.add(if is_cracked {
                        broken.turned(f32::from(x >> index & 7) * 0.08 - 0.28)
                    } else {
                        brick
                    });
                }
            }
        }
    }
}

pub(super) fn canopy(terrain: &Terrain, region: Aabb, out: &mut DrawList) {
    const RADIUS: f32 = 18.0;
    let (first, last) = terrain.span(region.grown(RADIUS));
    for cell in cells(first, last).filter(|&cell| terrain.tile(cell) == Tile::Trees) {
        let variety = noise(cell, 1) % 3;
        out.sprite(
            FIRST_TREE_KEY + u64::from(variety),
            tile_center(cell),
            0.0,
            RADIUS,
            |out| {
                let leaves = Color::hex([0x2F7A3D, 0x3A8A45, 0x2A6B3E][variety as usize]);
                let clumps = |count: u8, reach: f32| {
                    (0..count).map(move |clump| {
                        Vec2::from_angle(f32::from(clump) * 6.3 / f32::from(count) + variety as f32)
                            * reach
                    })
                };
                out.extend(
                    clumps(6, 8.5).map(|at| Quad::circle(at, 7.0, leaves.mixed(Color::BLACK, 0.3))),
                );
                out.extend(clumps(4, 4.5).map(|at| Quad::circle(at - 1.0, 6.0, leaves)));
                out.add(Quad::circle(
                    Vec2::splat(-3.0),
                    3.6,
                    leaves.mixed(Color::hex(0xD8F5A0), 0.3),
                ));
            },
        );
    }
}

pub(super) fn tank_color(model: Model) -> Color {
    Color::hex([0xF2C14E, 0x5BB0E8, 0xD9574A, 0xE08BD0, 0x9AA3B2][model as usize])
}

/// `tread` is one of three frames of the tracks' motion.
pub(super) fn tank(model: Model, tread: u8, out: &mut DrawList) {
    let (color, bulk) = (
        tank_color(model),
        if model == Model::Heavy {
            1.2
        } else if model == Model::Scout {
            0.85
        } else {
            1.0
        },
    );
    let (dark, light) = (
        color.mixed(Color::BLACK, 0.42),
        color.mixed(Color::WHITE, 0.28),
    );
    for y in [-11.0, 11.0] {
        out.add(Quad::rect(vec2(0.0, y), vec2(15.0, 4.0), Color::hex(0x16181C)).rounded(2.5));
        out.extend((0..5).map(|link| {
            Quad::rect(
                vec2(-12.5 + link as f32 * 5.4 + f32::from(tread) * 1.8, y),
                vec2(0.9, 3.2),
                Color::hex(0x5A606B),
            )
        }));
    }
    out.add(Quad::rect(Vec2::ZERO, vec2(13.0, 9.0 * bulk), dark).rounded(3.5));
    out.add(Quad::rect(vec2(0.5, 0.0), vec2(11.0, 7.2 * bulk), color).rounded(2.5));
    out.add(Quad::rect(vec2(-9.0, 0.0), vec2(1.0, 4.5), dark));
    out.add(Quad::rect(vec2(11.0, 0.0), vec2(9.5, 2.0 * bulk), Color::hex(0x22252B)).rounded(1.0));
    out.add(Quad::rect(vec2(19.0, 0.0), vec2(2.0, 2.9 * bulk), dark).rounded(1.0));
    out.extend(
        [(7.0, dark), (5.6, light), (2.2, dark)]
            .map(|(radius, color)| Quad::circle(vec2(-1.0, 0.0), radius * bulk, color)),
    );
}

pub(super) fn base(is_standing: bool, out: &mut DrawList) {
    let color = Color::hex(if is_standing { 0xF2C14E } else { 0x4A4540 });
    out.add(Quad::rect(Vec2::ZERO, Vec2::splat(19.0), Color::hex(0x1B2130)).rounded(5.0));
    out.extend(
        [0.0, std::f32::consts::FRAC_PI_4]
            .map(|angle| Quad::rect(Vec2::ZERO, Vec2::splat(10.5), color).turned(angle)),
    );
    out.add(Quad::circle(Vec2::ZERO, 7.0, Color::hex(0x1B2130)));
    out.add(Quad::circle(Vec2::ZERO, 4.0, color));
}

pub(super) fn pickup(bonus: Bonus, out: &mut DrawList) {
    let color = Color::hex([0x6FE08A, 0xFFB347, 0x7FD8FF][bonus as usize]);
    out.add(Quad::rect(Vec2::ZERO, Vec2::splat(11.0), color).rounded(4.0));
    out.add(Quad::rect(Vec2::ZERO, Vec2::splat(9.0), Color::hex(0x151A22)).rounded(3.0));
    match bonus {
        Bonus::Repair => out.extend(
            [vec2(6.0, 2.0), vec2(2.0, 6.0)]
                .map(|half_size| Quad::rect(Vec2::ZERO, half_size, color)),
        ),
        Bonus::RapidFire => out.extend(
            [-4.5, 0.0, 4.5].map(|x| Quad::rect(vec2(x, 0.0), vec2(1.4, 5.5), color).rounded(1.4)),
        ),
        Bonus::Shield => out.extend([
            Quad::circle(vec2(0.0, 1.0), 5.5, color),
            Quad::rect(vec2(0.0, -2.5), vec2(5.5, 3.5), color),
        ]),
    }
}
