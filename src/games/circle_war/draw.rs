use super::{AGAIN, Act, Body, CircleWar, FULL_HEALTH, GUN, INTRO_TICKS, LAST_LEVEL};
use crate::prelude::*;

const FIELD: Layer = Layer::new("field", 0);
const BODIES: Layer = Layer::new("bodies", 1);
const HUD: Layer = Layer::new("hud", 2);
const BACKGROUND: Color = Color::hex(0x0A0D18);
const TEAL: Color = Color::hex(0x53E0C8);

pub(super) fn color_of(enemy: &Body) -> Color {
    Color::hex([0xFF5D73, 0xFFB347, 0xC77DFF, 0xFF8FD0][enemy.id as usize % 4])
}

impl CircleWar {
    pub(super) fn draw_all(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        let (field, act, scale) = (self.field(), self.stage.scene(), self.scale);
        let lag = if act == Act::Fighting { scene.lag } else { 0.0 };
        out.background = BACKGROUND;
        out.layer(FIELD);
        out.add(Quad::fill(field, Color::hex(0x111830)));
        out.extend((1..=4).map(|ring| {
            Quad::circle(
                Vec2::ZERO,
                ring as f32 * 72.0 * scale,
                Color::hex(0x5878FF).faded(0.05),
            )
        }));
        out.layer(BODIES);
        for enemy in self
            .enemies
            .iter()
            .filter(|enemy| enemy.is_alive() && scene.sees(enemy.bounds()))
        {
            let (at, color) = (enemy.position - enemy.velocity * lag, color_of(enemy));
            out.add(Quad::glow(at, enemy.radius * 2.0, color.faded(0.45)));
            // A ring for each hit that it can still take.
            for ring in 0..enemy.health.min(4) {
                let radius = enemy.radius - ring as f32 * 6.0;
                out.extend([
                    Quad::circle(at, radius, color),
                    Quad::circle(at, radius - 3.0, color.mixed(BACKGROUND, 0.7)),
                ]);
            }
        }
        for bullet in self
            .bullets
            .iter()
            .filter(|bullet| bullet.is_alive() && scene.sees(bullet.bounds()))
        {
            let at = bullet.position - bullet.velocity * lag;
            out.extend([
                Quad::glow(at, 13.0, TEAL.faded(0.6)),
                Quad::circle(at, bullet.radius, Color::WHITE),
            ]);
        }
        let muzzle = self.aim * (42.0 - self.cooldown_ticks as f32 * 0.8);
        out.extend([
            Quad::glow(Vec2::ZERO, 70.0, TEAL.faded(0.35)),
            Quad::line(Vec2::ZERO, muzzle, 11.0, TEAL).rounded(3.0),
        ]);
        out.extend([
            Quad::circle(Vec2::ZERO, GUN.radius, TEAL),
            Quad::circle(Vec2::ZERO, GUN.radius - 4.0, Color::hex(0x12303A)),
        ]);
        for pip in 0..self.health {
            out.add(Quad::circle(
                Vec2::from_angle(pip as f32 * std::f32::consts::TAU / FULL_HEALTH as f32) * 11.0,
                4.0,
                Color::WHITE,
            ));
        }
        scene.cosmetic.draw(scene.lag, out);
        out.layer(HUD);
        letterbox(out, scene.camera.view(), field, BACKGROUND);
        let status = format!(
            "score {}   level {}/{LAST_LEVEL}   to go {}",
            self.score, self.level, self.kills_to_go
        );
        out.arcade_text(
            &status,
            vec2(0.0, field.min.y + 18.0 * scale),
            Vec2::splat(0.5),
            14.0 * scale,
            Color::hex(0xE8E4D8),
        );
        let card = vec2(0.0, -150.0 * scale);
        match act {
            Act::Fighting if self.stage.ticks < INTRO_TICKS => banner(
                out,
                card,
                scale,
                &format!("level {}", self.level),
                "hold the centre",
            ),
            Act::Fighting => {}
            Act::Paused => banner(out, card, scale, "paused", "p to play on"),
            Act::Won | Act::Lost => {
                banner(
                    out,
                    card,
                    scale,
                    if act == Act::Won {
                        "you win!"
                    } else {
                        "game over"
                    },
                    "enter to play again",
                );
                AGAIN.draw(out);
            }
        }
    }
}
