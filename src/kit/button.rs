//! A button that a game draws and tests for itself.

use glam::{Vec2, vec2};

use crate::draw::{Color, DrawList, Quad};
use crate::engine::Input;
use crate::spatial::Aabb;

/// A button in the game's own picture.
#[derive(Clone, Copy, Debug)]
pub struct Button {
    /// The text on the button.
    pub label: &'static str,
    /// The middle of the button, in world units.
    pub center: Vec2,
}

impl Button {
    const HALF_SIZE: Vec2 = vec2(84.0, 22.0);
    const CORNER_RADIUS: f32 = 9.0;

    /// Whether the button was clicked or touched in this tick.
    pub fn is_tapped(&self, input: &Input) -> bool {
        let bounds = Aabb::around(self.center, Self::HALF_SIZE);
        input.tap().is_some_and(|at| bounds.contains(at))
    }

    /// Draws the button with its shadow and its label.
    pub fn draw(&self, out: &mut DrawList) {
        let shadow_center = self.center + vec2(0.0, 4.0);
        let shadow = Quad::rect(shadow_center, Self::HALF_SIZE, Color::hex(0x8A4A12));
        out.add(shadow.rounded(Self::CORNER_RADIUS));

        let face = Quad::rect(self.center, Self::HALF_SIZE, Color::hex(0xF29A2E));
        out.add(face.rounded(Self::CORNER_RADIUS));

        let centered = Vec2::splat(0.5);
        out.arcade_text(self.label, self.center, centered, 17.5, Color::WHITE);
    }
}
