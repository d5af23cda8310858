//! Draws the field, the bodies, the gun and the banners.

use std::f32::consts::TAU;

use super::{AGAIN, Act, Body, CircleWar, FULL_HEALTH, GUN, INTRO_TICKS, LAST_LEVEL};
use crate::prelude::*;

const FIELD: Layer = Layer::new("field", 0);
const BODIES: Layer = Layer::new("bodies", 1);
const HUD: Layer = Layer::new("hud", 2);
const BACKGROUND: Color = Color::hex(0x0A0D18);
const TEAL: Color = Color::hex(0x53E0C8);
const ENEMY_COLORS: [u32; 4] = [0xFF5D73, 0xFFB347, 0xC77DFF, 0xFF8FD0];
const MAX_ENEMY_RINGS: u32 = 4;

pub(super) fn enemy_color(enemy: &Body) -> Color {
    Color::hex(ENEMY_COLORS[enemy.id as usize % ENEMY_COLORS.len()])
}

impl CircleWar {
    pub(super) fn draw_all(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.background = BACKGROUND;
        out.layer(FIELD);
        self.draw_field(out);

        out.layer(BODIES);
        self.draw_bodies(scene, out);
        self.draw_gun(out);
        scene.cosmetic.draw(scene.lag, out);

        out.layer(HUD);
        letterbox(out, scene.camera.view(), self.field(), BACKGROUND);
        self.draw_status(out);
        self.draw_banner(out);
    }

    fn draw_field(&self, out: &mut DrawList) {
        out.add(Quad::fill(self.field(), Color::hex(0x111830)));
        let ring_color = Color::hex(0x5878FF).faded(0.05);
        for ring in 1..=4 {
            let radius = ring as f32 * 72.0 * self.scale;
            out.add(Quad::circle(Vec2::ZERO, radius, ring_color));
        }
    }

    fn draw_bodies(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        // Bodies stand still outside a fight, so there is no motion to smooth.
        let is_fighting = self.stage.scene() == Act::Fighting;
        let lag = if is_fighting { scene.lag } else { 0.0 };

        for enemy in self.enemies.iter() {
            if enemy.is_alive() && scene.sees(enemy.bounds()) {
                draw_enemy(enemy, lag, out);
            }
        }
        for bullet in self.bullets.iter() {
            if bullet.is_alive() && scene.sees(bullet.bounds()) {
                draw_bullet(bullet, lag, out);
            }
        }
    }

    /// Draws the gun, with a dot for each of the player's health.
    fn draw_gun(&self, out: &mut DrawList) {
        let recoil = self.cooldown_ticks as f32 * 0.8;
        let muzzle = self.aim * (42.0 - recoil);
        out.extend([
            Quad::glow(Vec2::ZERO, 70.0, TEAL.faded(0.35)),
            Quad::line(Vec2::ZERO, muzzle, 11.0, TEAL).rounded(3.0),
            Quad::circle(Vec2::ZERO, GUN.radius, TEAL),
            Quad::circle(Vec2::ZERO, GUN.radius - 4.0, Color::hex(0x12303A)),
        ]);

        for dot in 0..self.health {
            let direction = Vec2::from_angle(dot as f32 * TAU / FULL_HEALTH as f32);
            out.add(Quad::circle(direction * 11.0, 4.0, Color::WHITE));
        }
    }

    fn draw_status(&self, out: &mut DrawList) {
        let status = format!(
            "score {}   level {}/{LAST_LEVEL}   to go {}",
            self.score, self.level, self.kills_to_go
        );
        out.arcade_text(
            &status,
            vec2(0.0, self.field().min.y + 18.0 * self.scale),
            Vec2::splat(0.5),
            14.0 * self.scale,
            Color::hex(0xE8E4D8),
        );
    }

    /// Draws the banner of the scene that is on, if it has one.
    fn draw_banner(&self, out: &mut DrawList) {
        let scale = self.scale;
        let center = vec2(0.0, -150.0 * scale);
        match self.stage.scene() {
            Act::Fighting => {
                if self.stage.ticks < INTRO_TICKS {
                    let headline = format!("level {}", self.level);
                    banner(out, center, scale, &headline, "hold the centre");
                }
            }
            Act::Paused => banner(out, center, scale, "paused", "p to play on"),
            Act::Won => self.draw_ending(center, "you win!", out),
            Act::Lost => self.draw_ending(center, "game over", out),
        }
    }

    fn draw_ending(&self, center: Vec2, headline: &str, out: &mut DrawList) {
        banner(out, center, self.scale, headline, "enter to play again");
        AGAIN.draw(out);
    }
}

/// Draws an enemy, with a ring for each hit that it can still take.
#[inline]
fn draw_enemy(enemy: &Body, lag: f32, out: &mut DrawList) {
    let center = enemy.position - enemy.velocity * lag;
    let color = enemy_color(enemy);
    out.add(Quad::glow(center, enemy.radius * 2.0, color.faded(0.45)));

    for ring in 0..enemy.health.min(MAX_ENEMY_RINGS) {
        let radius = enemy.radius - ring as f32 * 6.0;
        out.extend([
            Quad::circle(center, radius, color),
            Quad::circle(center, radius - 3.0, color.mixed(BACKGROUND, 0.7)),
        ]);
    }
}

#[inline]
fn draw_bullet(bullet: &Body, lag: f32, out: &mut DrawList) {
    let center = bullet.position - bullet.velocity * lag;
    out.extend([
        Quad::glow(center, 13.0, TEAL.faded(0.6)),
        Quad::circle(center, bullet.radius, Color::WHITE),
    ]);
}
