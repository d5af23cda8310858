//! Draws the stars, the nodes of the graph and the score.

use super::parts::{LAYERS, Look, Part};
use super::{Orbits, VIEW};
use crate::prelude::*;

const STARS: Layer = Layer::new("stars", 0);
const HUD: Layer = Layer::new("hud", 5);
/// The sky is a grid of cells this wide, with one star in each.
const STAR_CELL_SIZE: f32 = 60.0;
/// Once this much of the world is in view, the stars are left out.
const STARLESS_VIEW_SIZE: f32 = 4.0 * VIEW.x;
/// A moon's tether reaches past the moon's own bounds, so culling allows this much more.
const TETHER_MARGIN: f32 = 20.0;
/// A shielded ship blinks once in this time.
const BLINK_PERIOD_TICKS: u32 = 20;

impl Orbits {
    pub(super) fn draw_all(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        let view = scene.camera.view();
        out.background = Color::hex(0x090C16);
        out.layer(STARS);
        out.add(Quad::fill(self.world, Color::hex(0x10162A)));
        let shown = view.intersection(self.world);
        if shown.size().max_element() < STARLESS_VIEW_SIZE {
            draw_stars(shown, out);
        }

        let ship_color = self.ship_color();
        self.graph.draw(
            &LAYERS,
            out,
            |bounds| scene.sees(bounds.grown(TETHER_MARGIN)),
            |node, out| draw_node(node, ship_color, out),
        );

        out.layer(HUD);
        self.draw_status(view, out);
    }

    /// The ship's colour, which blinks red while the shield is up.
    fn ship_color(&self) -> Color {
        if self.shield_ticks % BLINK_PERIOD_TICKS >= BLINK_PERIOD_TICKS / 2 {
            Color::hex(0xFF8080)
        } else {
            Color::hex(0x7CF2D8)
        }
    }

    /// Writes the score at the top of `view`, at the same size on screen for any zoom.
    fn draw_status(&self, view: Aabb, out: &mut DrawList) {
        let status = format!("gems {}   hits {}", self.score, self.hits);
        let scale = (view.size() / VIEW).min_element();
        out.arcade_text(
            &status,
            vec2(view.center().x, view.min.y + 22.0 * scale),
            Vec2::splat(0.5),
            17.5 * scale,
            Color::hex(0xE8E4D8),
        );
    }
}

fn draw_stars(area: Aabb, out: &mut DrawList) {
    let first = (area.min / STAR_CELL_SIZE).as_ivec2();
    let end = (area.max / STAR_CELL_SIZE).ceil().as_ivec2();
    for row in first.y..end.y {
        for column in first.x..end.x {
            let cell = IVec2::new(column, row);
            let random_bytes = noise(cell, 1).to_le_bytes();
            let [x, y, brightness, _] = random_bytes.map(|byte| f32::from(byte) / 256.0);
            let center = (cell.as_vec2() + vec2(x, y)) * STAR_CELL_SIZE;
            let color = Color::WHITE.faded(brightness * 0.5);
            out.add(Quad::circle(center, 1.3, color));
        }
    }
}

/// Draws a node in its own space.
#[inline]
fn draw_node(node: &Node<Part>, ship_color: Color, out: &mut DrawList) {
    let radius = node.radius;
    match node.data.look {
        Look::Ship => draw_ship(ship_color, out),
        Look::Flame => out.add(Quad::glow(Vec2::ZERO, radius, Color([255, 170, 70, 60]))),
        Look::Gem => draw_gem(radius, out),
        Look::Hub => draw_hub(radius, out),
        Look::Moon => draw_moon(node, out),
    }
}

fn draw_ship(color: Color, out: &mut DrawList) {
    let hull = Path::named("ship").polygon([
        vec2(18.0, 0.0),
        vec2(-13.0, 13.0),
        vec2(-6.0, 0.0),
        vec2(-13.0, -13.0),
    ]);
    out.fill(&hull, color);
}

fn draw_gem(radius: f32, out: &mut DrawList) {
    out.extend([
        Quad::glow(Vec2::ZERO, radius * 2.4, Color::hex(0xFFD75E).faded(0.5)),
        Quad::rect(Vec2::ZERO, Vec2::splat(radius * 0.7), Color::hex(0xFFE38A)).rounded(2.0),
    ]);
}

/// Draws a star of two squares, an eighth of a turn apart, with an eye in the middle.
fn draw_hub(radius: f32, out: &mut DrawList) {
    let half_size = Vec2::splat(radius * 0.75);
    let square = Quad::rect(Vec2::ZERO, half_size, Color::hex(0xE8506E)).rounded(3.0);
    out.extend([
        square,
        square.turned(0.785),
        Quad::circle(Vec2::ZERO, radius * 0.55, Color::hex(0x2A1424)),
        Quad::circle(vec2(radius * 0.2, 0.0), radius * 0.22, Color::WHITE),
    ]);
}

/// Draws a moon, with a tether towards its parent.
fn draw_moon(node: &Node<Part>, out: &mut DrawList) {
    let radius = node.radius;
    let parent_origin = Vec2::from_angle(-node.rotation).rotate(-node.position) / node.scale;
    let tether_color = Color::hex(0x8FA3D9).faded(0.35);
    let crater_center = vec2(radius * 0.35, 0.0);
    out.extend([
        Quad::line(parent_origin * 0.6, Vec2::ZERO, 1.5, tether_color),
        Quad::circle(Vec2::ZERO, radius, Color::hex(0xA98BFF)),
        Quad::circle(crater_center, radius * 0.35, Color::hex(0x4B3A8C)),
    ]);
}
