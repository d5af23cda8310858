//! What a game draws over its field: a letterbox around it, and a banner on it.

use glam::{Vec2, vec2};

use crate::draw::{Color, DrawList, Quad};
use crate::spatial::Aabb;

/// Covers all of `view` that is outside `field`, where things come and go unseen.
pub fn letterbox(out: &mut DrawList, view: Aabb, field: Aabb, color: Color) {
    let Aabb { min, max } = view.union(field).grown(1.0);
    let left = [min.x, min.y, field.min.x, max.y];
    let right = [field.max.x, min.y, max.x, max.y];
    let top = [min.x, min.y, max.x, field.min.y];
    let bottom = [min.x, field.max.y, max.x, max.y];
    for bar in [left, right, top, bottom] {
        out.add(Quad::fill(bar.into(), color));
    }
}

/// Draws a headline with a hint under it, on a dark card. At a `scale` of 1 the card is 380 wide.
pub fn banner(out: &mut DrawList, center: Vec2, scale: f32, headline: &str, hint: &str) {
    let card = Quad::rect(center, vec2(190.0, 52.0) * scale, Color::BLACK.faded(0.65));
    out.add(card.rounded(10.0 * scale));

    let centered = Vec2::splat(0.5);
    out.arcade_text(
        headline,
        center - vec2(0.0, 13.0 * scale),
        centered,
        42.0 * scale,
        Color::hex(0xF2C14E),
    );
    out.arcade_text(
        hint,
        center + vec2(0.0, 30.0 * scale),
        centered,
        14.0 * scale,
        Color::hex(0xE8E4D8),
    );
}
