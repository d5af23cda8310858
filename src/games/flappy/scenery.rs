//! Draws the sky, and the strips of clouds, houses and turf that scroll by.

use super::{GROUND_Y, SIZE};
use crate::prelude::*;

/// The distance from one piece of a strip to the next.
const PIECE_SPACING: f32 = 120.0;
const PIECE_RADIUS: f32 = 64.0;
/// A strip has this many different pieces, which come in turn.
const PIECE_VARIANTS: i32 = 6;
/// Enough pieces to cover the screen, however far a strip has scrolled.
const PIECES_ON_SCREEN: i32 = 5;
/// After the ground has scrolled this far, even the slowest strip is where it began.
pub(super) const REPEAT_DISTANCE: f32 = CLOUDS.slowdown * PIECE_VARIANTS as f32 * PIECE_SPACING;

const GRASS: Color = Color::hex(0x5DB544);

/// A row of pieces of scenery, each of which is a sprite.
struct Strip {
    /// The sprite key of the first variant; the others follow it.
    first_key: u64,
    y: f32,
    /// How many times slower than the ground the strip scrolls.
    slowdown: f32,
    /// Draws one variant about the origin.
    draw_piece: fn(u32, &mut DrawList),
}

const CLOUDS: Strip = Strip {
    first_key: 0,
    y: 120.0,
    slowdown: 8.0,
    draw_piece: draw_cloud,
};
const HOUSES: Strip = Strip {
    first_key: 10,
    y: GROUND_Y - 60.0,
    slowdown: 4.0,
    draw_piece: draw_houses,
};
const TURF: Strip = Strip {
    first_key: 20,
    y: GROUND_Y + 56.0,
    slowdown: 1.0,
    draw_piece: draw_turf,
};

impl Strip {
    fn draw(&self, ground_scrolled: f32, out: &mut DrawList) {
        let scrolled = ground_scrolled / self.slowdown;
        let first = (scrolled / PIECE_SPACING).floor() as i32;
        for index in first..first + PIECES_ON_SCREEN {
            let variant = index.rem_euclid(PIECE_VARIANTS) as u32;
            let key = self.first_key + u64::from(variant);
            let center = vec2(index as f32 * PIECE_SPACING - scrolled, self.y);
            out.sprite(key, center, 0.0, PIECE_RADIUS, |out| {
                (self.draw_piece)(variant, out);
            });
        }
    }
}

/// Draws what lies behind the pipes: the sky, the clouds and the houses.
pub(super) fn draw_backdrop(scrolled: f32, out: &mut DrawList) {
    // The sky is a gradient of bands that overlap a little.
    out.extend((0..26).map(|band| {
        let top = band as f32 * 25.0;
        let color = Color::hex(0x4FB4E8).mixed(Color::hex(0xD8F3F5), band as f32 / 25.0);
        Quad::fill([0.0, top, SIZE.x, top + 26.0].into(), color)
    }));
    CLOUDS.draw(scrolled, out);
    HOUSES.draw(scrolled, out);
}

/// Draws the soil, the grass on it and the turf that scrolls over both.
pub(super) fn draw_ground(scrolled: f32, out: &mut DrawList) {
    let soil = [0.0, GROUND_Y, SIZE.x, SIZE.y + 1.0];
    let grass = [0.0, GROUND_Y, SIZE.x, GROUND_Y + 14.0];
    out.add(Quad::fill(soil.into(), Color::hex(0xDEC48A)));
    out.add(Quad::fill(grass.into(), GRASS));
    TURF.draw(scrolled, out);
}

fn draw_cloud(variant: u32, out: &mut DrawList) {
    let cloud_y = (noise(IVec2::X, variant) % 70) as f32 - 35.0;
    let puff = |x: f32, y: f32, radius: f32| {
        Quad::circle(vec2(x, cloud_y + y), radius, Color::hex(0xF4FBFF))
    };
    out.extend([
        puff(-24.0, 4.0, 13.0),
        puff(-6.0, -5.0, 19.0),
        puff(14.0, -1.0, 15.0),
        puff(29.0, 6.0, 10.0),
        puff(2.0, 7.0, 11.0),
    ]);
}

/// Draws three houses of random heights.
fn draw_houses(variant: u32, out: &mut DrawList) {
    for house in 0..3 {
        let left = house as f32 * 40.0 - 58.0;
        let floors = 5 + noise(IVec2::splat(house), variant) % 6;
        let wall = [left, 56.0 - floors as f32 * 11.0, left + 36.0, 62.0];
        out.add(Quad::fill(wall.into(), Color::hex(0x8FB8C9)));

        let salt = variant * 3 + house as u32;
        draw_windows(vec2(left + 6.0, 53.0), floors, salt, out);
    }
}

/// Draws four windows on each floor, about a quarter of them lit.
fn draw_windows(bottom_left: Vec2, floors: u32, salt: u32, out: &mut DrawList) {
    for floor in 0..floors as i32 {
        for column in 0..4 {
            let cell = IVec2::new(column, floor);
            let center = bottom_left + cell.as_vec2() * vec2(8.0, -11.0);
            let is_lit = noise(cell, salt).is_multiple_of(4);
            let color = Color::hex(if is_lit { 0xFFF0B8 } else { 0xB4D6E2 });
            out.add(Quad::rect(center, vec2(2.2, 3.0), color));
        }
    }
}

/// Draws scattered pebbles under a row of tufts of grass.
fn draw_turf(variant: u32, out: &mut DrawList) {
    for pebble in 0..40 {
        let bits = noise(IVec2::splat(pebble), variant);
        let center = vec2((bits % 116) as f32 - 58.0, (bits / 256 % 76) as f32 - 26.0);
        let radius = 1.5 + (bits % 3) as f32;
        out.add(Quad::circle(center, radius, Color::hex(0xC4A566)));
    }
    out.extend((0..10).map(|tuft| {
        let center = vec2(tuft as f32 * 12.0 - 54.0, -42.0);
        Quad::circle(center, 6.5, GRASS)
    }));
}
