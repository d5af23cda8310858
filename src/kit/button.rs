use glam::{Vec2, vec2};

use crate::draw::{Color, DrawList, Quad};
use crate::engine::Input;
use crate::spatial::Aabb;

/// A button in the game's own picture.
#[derive(Clone, Copy, Debug)]
pub struct Button {
    /// Its text.
    pub label: &'static str,
    /// Its middle.
    pub center: Vec2,
}

impl Button {
    const HALF_SIZE: Vec2 = vec2(84.0, 22.0);

    /// Whether it was clicked or touched in this tick.
    pub fn is_tapped(&self, input: &Input) -> bool {
        input
            .tap()
            .is_some_and(|at| Aabb::around(self.center, Self::HALF_SIZE).contains(at))
    }

    /// Draws it.
    pub fn draw(&self, out: &mut DrawList) {
        out.add(
            Quad::rect(
                self.center + vec2(0.0, 4.0),
                Self::HALF_SIZE,
                Color::hex(0x8A4A12),
            )
            .rounded(9.0),
        );
        out.add(Quad::rect(self.center, Self::HALF_SIZE, Color::hex(0xF29A2E)).rounded(9.0));
        out.arcade_text(
            self.label,
            self.center,
            Vec2::splat(0.5),
            17.5,
            Color::WHITE,
        );
    }
}

/// Covers all of `view` that is outside `field`, where things come and go unseen.
pub fn letterbox(out: &mut DrawList, view: Aabb, field: Aabb, color: Color) {
    let Aabb { min, max } = view.union(field).grown(1.0);
    let edges = [
        [min.x, min.y, field.min.x, max.y],
        [field.max.x, min.y, max.x, max.y],
        [min.x, min.y, max.x, field.min.y],
        [min.x, field.max.y, max.x, max.y],
    ];
    out.extend(edges.map(|edge| Quad::fill(edge.into(), color)));
}

/// A headline with a hint under it, on a dark card; at a `scale` of 1 it is 380 wide.
pub fn banner(out: &mut DrawList, center: Vec2, scale: f32, headline: &str, hint: &str) {
    out.add(
        Quad::rect(center, vec2(190.0, 52.0) * scale, Color::BLACK.faded(0.65))
            .rounded(10.0 * scale),
    );
    out.arcade_text(
        headline,
        center - vec2(0.0, 13.0 * scale),
        Vec2::splat(0.5),
        42.0 * scale,
        Color::hex(0xF2C14E),
    );
    out.arcade_text(
        hint,
        center + vec2(0.0, 30.0 * scale),
        Vec2::splat(0.5),
        14.0 * scale,
        Color::hex(0xE8E4D8),
    );
}
