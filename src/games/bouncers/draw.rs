//! Draws the room, the balls and the enemies.

use super::Bouncers;
use super::entities::{Breed, ENEMY_HALF_SIZE, Enemy};
use crate::prelude::*;

const ENEMIES: Layer = Layer::new("enemies", 1);
const HEALTH: Layer = Layer::new("health", 2);
const TRAIL: Layer = Layer::new("trail", 3);
const DARK: Color = Color::hex(0x161A28);

impl Bouncers {
    pub(super) fn draw_all(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        let lag = scene.lag;
        out.background = Color::hex(0x0E1116);
        out.add(Quad::fill(self.room, Color::hex(0x1B2133)).rounded(8.0));
        out.extend(self.balls.iter().map(|ball| {
            Quad::circle(ball.position - ball.velocity * lag, ball.radius, ball.color)
        }));

        out.layer(ENEMIES);
        for enemy in self.enemies.iter() {
            let key = enemy.breed as u64;
            let center = enemy.position - enemy.velocity * lag;
            out.sprite(key, center, 0.0, ENEMY_HALF_SIZE.y, |out| {
                draw_enemy(enemy.breed, out);
            });
        }

        out.layer(HEALTH);
        for enemy in self.enemies.iter() {
            draw_health_bar(enemy, lag, out);
        }

        out.layer(TRAIL);
        scene.cosmetic.draw(lag, out);
        scene.visible += self.enemies.len() + self.balls.len();
    }
}

#[inline]
fn draw_health_bar(enemy: &Enemy, lag: f32, out: &mut DrawList) {
    let corner = enemy.position - enemy.velocity * lag - vec2(18.0, 31.0);
    let health_share = (enemy.health as f32 / enemy.breed.stats().full_health as f32).min(1.0);
    let bar = |share: f32| Aabb::new(corner, corner + vec2(36.0 * share, 3.5));
    out.extend([
        Quad::fill(bar(1.0), Color::hex(0x3A4058)),
        Quad::fill(bar(health_share), Color::hex(0x8CFF98)),
    ]);
}

/// Draws an enemy about the origin. A stronger breed has more teeth.
fn draw_enemy(breed: Breed, out: &mut DrawList) {
    let color = breed.stats().color;
    let outline = Quad::rect(Vec2::ZERO, ENEMY_HALF_SIZE, color.mixed(DARK, 0.4)).rounded(9.0);
    let face = Quad::rect(vec2(0.0, -2.0), ENEMY_HALF_SIZE - vec2(2.0, 4.0), color).rounded(8.0);
    out.extend([outline, face]);

    for side in [-1.0, 1.0] {
        let eye_center = vec2(side * 8.5, -7.0);
        let eye = Quad::circle(eye_center, 6.0, Color::WHITE);
        let pupil = Quad::circle(eye_center + vec2(-side, 1.0), 2.8, DARK);
        let brow = Quad::line(vec2(side * 14.0, -17.0), vec2(side * 3.0, -12.0), 2.5, DARK);
        out.extend([eye, pupil, brow]);
    }

    let mouth = Quad::rect(vec2(0.0, 9.0), vec2(11.0, 4.5), DARK).rounded(4.0);
    out.add(mouth);

    let teeth = breed as u32 + 2;
    let middle_tooth = (teeth - 1) as f32 / 2.0;
    out.extend((0..teeth).map(|tooth| {
        let x = (tooth as f32 - middle_tooth) * 5.0;
        Quad::rect(vec2(x, 6.5), vec2(1.6, 2.0), Color::WHITE)
    }));
}
