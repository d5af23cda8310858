use std::f32::consts::TAU;

use super::{Kind, LAND, PROP_RADIUS, Prop};
use crate::prelude::*;

const PLOT: f32 = 62.5;
const TREE_RADIUS: f32 = 24.0;
const SHADOW: Color = Color([0, 0, 0, 60]);
const SAILS_KEY: u64 = 100;
const FIRST_TREE_KEY: u64 = 200;

/// The meadow and the trees that touch `region`.
pub(super) fn forest(seed: u32, region: Aabb, out: &mut DrawList) {
    out.add(Quad::fill(LAND, Color::hex(0x5C8A4A)));
    let region = region.grown(TREE_RADIUS).intersection(LAND.grown(-1.0));
    let (first, last) = (
        (region.min / PLOT).as_ivec2(),
        (region.max / PLOT).as_ivec2(),
    );
    for plot in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y))) {
        let [x, y, variety, luck] = noise(plot, seed).to_le_bytes();
        // Coarser noise gathers the trees into woods and clearings.
        let density =
            (noise(plot / 5, seed + 1) % 140 + noise((plot + 3) / 7, seed + 2) % 140) as u16;
        if u16::from(luck) < density {
            let at = (plot.as_vec2() + vec2(x.into(), y.into()) / 256.0) * PLOT;
            out.sprite(
                FIRST_TREE_KEY + u64::from(variety % 4),
                at,
                0.0,
                TREE_RADIUS,
                |out| tree(variety % 4, out),
            );
        }
    }
}

fn ring(count: u8, radius: f32) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |step| Vec2::from_angle(f32::from(step) * TAU / f32::from(count)) * radius)
}

fn tree(variety: u8, out: &mut DrawList) {
    let leaves = Color::hex([0x2F6B3A, 0x3B7A3C, 0x27593A, 0x6B7F2E][usize::from(variety)]);
    let size = 1.0 - f32::from(variety) * 0.08;
    out.add(Quad::circle(vec2(3.0, 4.0), 19.0 * size, SHADOW));
    out.extend(
        ring(6 + variety, 11.0 * size)
            .map(|at| Quad::circle(at, 8.5 * size, leaves.mixed(Color::BLACK, 0.18))),
    );
    out.extend(ring(5, 6.0 * size).map(|at| Quad::circle(at - 1.5, 7.0 * size, leaves)));
    out.add(Quad::circle(
        Vec2::splat(-4.0),
        5.5 * size,
        leaves.mixed(Color::hex(0xE8F5B0), 0.22),
    ));
}

pub(super) fn prop(prop: &Prop, wind: f32, out: &mut DrawList) {
    out.sprite(
        prop.kind as u64,
        prop.position,
        prop.angle,
        PROP_RADIUS,
        |out| body(prop.kind, out),
    );
    if matches!(prop.kind, Kind::Windmill) {
        out.sprite(
            SAILS_KEY,
            prop.position,
            prop.angle * 9.0 + wind,
            PROP_RADIUS,
            |out| {
                for tip in ring(4, 23.0) {
                    out.add(Quad::line(
                        tip * 0.3 + tip.perp() * 0.13,
                        tip + tip.perp() * 0.13,
                        6.0,
                        Color::hex(0xF3EBD8),
                    ));
                    out.add(Quad::line(Vec2::ZERO, tip, 1.6, Color::hex(0x5A3E28)));
                }
                out.add(Quad::circle(Vec2::ZERO, 2.8, Color::hex(0x3E2A1A)));
            },
        );
    }
}

fn body(kind: Kind, out: &mut DrawList) {
    match kind {
        Kind::Cottage => {
            out.add(Quad::rect(vec2(3.0, 4.0), vec2(20.0, 14.0), SHADOW).rounded(3.0));
            out.add(Quad::rect(Vec2::ZERO, vec2(20.0, 14.0), Color::hex(0xA8452F)).rounded(2.0));
            out.add(
                Quad::rect(vec2(0.0, -7.0), vec2(20.0, 7.0), Color::hex(0xCC6244)).rounded(2.0),
            );
            out.extend(
                [-9.0, -4.5, 4.5, 9.0].map(|y| Quad::rect(vec2(0.0, y), vec2(19.0, 0.5), SHADOW)),
            );
            out.add(Quad::rect(
                vec2(11.0, -5.0),
                Vec2::splat(3.2),
                Color::hex(0x6E6A66),
            ));
            out.add(Quad::rect(
                vec2(11.0, -5.0),
                Vec2::splat(1.6),
                Color::hex(0x25221F),
            ));
        }
        Kind::Windmill => {
            out.add(Quad::circle(vec2(3.0, 4.0), 13.0, SHADOW));
            out.extend(
                [(12.0, 0xCDBFA5), (8.0, 0x8A6A4A)]
                    .map(|(radius, rgb)| Quad::circle(Vec2::ZERO, radius, Color::hex(rgb))),
            );
        }
        Kind::Pond => {
            for (radius, rgb) in [(16.0, 0xB9AE7C), (13.5, 0x3F86B8), (8.5, 0x58A3D2)] {
                out.extend(
                    [vec2(-8.0, 2.0), vec2(7.0, -3.0)]
                        .map(|at| Quad::circle(at, radius, Color::hex(rgb))),
                );
            }
            out.extend(
                [vec2(-11.0, 6.0), vec2(10.0, 2.0)]
                    .map(|at| Quad::circle(at, 2.6, Color::hex(0x6FBF5C))),
            );
        }
        Kind::Rocks => {
            for (at, radius) in [
                (vec2(-6.0, 0.0), 9.0),
                (vec2(8.0, 5.0), 6.0),
                (vec2(5.0, -8.0), 4.5),
            ] {
                let stone = |offset: f32, scale: f32, color| {
                    Quad::rect(at + offset, Vec2::splat(radius * scale), color)
                        .rounded(radius * 0.5)
                        .turned(radius)
                };
                out.extend([
                    stone(2.0, 1.0, SHADOW),
                    stone(0.0, 1.0, Color::hex(0x858B90)),
                    stone(-1.2, 0.6, Color::hex(0xA9AFB3)),
                ]);
            }
        }
        Kind::Flowers => {
            for (at, rgb) in ring(5, 12.0).zip([0xF7F2E8, 0xF58FB4, 0xB79BF2, 0xF58FB4, 0xFFD9A0]) {
                out.extend(
                    ring(5, 2.8).map(|petal| Quad::circle(at + petal, 2.1, Color::hex(rgb))),
                );
                out.add(Quad::circle(at, 1.6, Color::hex(0xF2B632)));
            }
        }
        Kind::Haystack => {
            out.add(Quad::circle(vec2(2.0, 3.0), 11.0, SHADOW));
            out.add(Quad::circle(Vec2::ZERO, 11.0, Color::hex(0xD9B24C)));
            out.extend(
                ring(9, 10.0).map(|tip| Quad::line(tip * 0.3, tip, 0.9, Color::hex(0xA9852F))),
            );
        }
    }
}
