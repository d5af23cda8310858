//! Puts the battle on its layers.

use super::cosmetics::{CUE_TICKS, Effects, Substance};
use super::entities::{SHELL_RADIUS, Tank};
use super::terrain::block_center;
use super::{LAST_WAVE, Phase, Tanks, VIEW, art};
use crate::prelude::*;

const TERRAIN: Layer = Layer::new("terrain", 0);
const SHADOWS: Layer = Layer::new("shadows", 1);
const ACTORS: Layer = Layer::new("actors", 2);
const MARKS: Layer = Layer::new("marks", 3);
const CANOPY: Layer = Layer::new("canopy", 4);
const EFFECTS: Layer = Layer::new("effects", 5);
const HUD: Layer = Layer::new("hud", 6);

const BASE_KEY: u64 = 50;
const FIRST_PICKUP_KEY: u64 = 60;

/// With no opacity of its own, a colour adds its light to what is under it. That lets fire
/// and smoke share one batch.
fn light(color: Color) -> Color {
    Color([color.0[0], color.0[1], color.0[2], 0])
}

impl Tanks {
    pub(super) fn draw_battle(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.background = Color::hex(0x0E1116);
        let (region, size) = (
            scene.region.intersection(self.terrain.bounds().grown(18.0)),
            self.terrain.blocks().x as u64,
        );
        out.static_layer(
            TERRAIN,
            region,
            |region| self.terrain.version(region) ^ size << 48,
            |out, region| art::ground(&self.terrain, region, out),
        );
        out.static_layer(
            CANOPY,
            region,
            |_| size,
            |out, region| art::canopy(&self.terrain, region, out),
        );
        self.draw_actors(scene, out);
        draw_particles(scene, out);
        self.draw_hud(scene, out);
    }

    fn draw_actors(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        let (lag, effects, tick) = (scene.lag, scene.cosmetic.effects, scene.tick);
        let place = |tank: &Tank| tank.position - tank.moved * lag;
        let tanks = scene
            .visible_of(&self.tanks, Tank::bounds)
            .filter(|tank| tank.health > 0);
        if effects == Effects::All {
            out.layer(SHADOWS);
            out.extend(tanks.clone().map(|tank| {
                Quad::rect(place(tank) + vec2(3.0, 4.0), Vec2::splat(15.0), art::SHADOW)
                    .rounded(5.0)
            }));
        }
        out.layer(ACTORS);
        let is_standing = self.base_health > 0;
        out.sprite(
            BASE_KEY + u64::from(is_standing),
            block_center(self.terrain.base_block()),
            0.0,
            20.0,
            |out| art::base(is_standing, out),
        );
        for tank in tanks.clone() {
            let tread = (tank.position.dot(tank.heading.vector()) as i32 / 2).rem_euclid(3) as u8;
            out.sprite(
                tank.model as u64 * 3 + u64::from(tread),
                place(tank),
                tank.heading.angle(),
                22.0,
                |out| art::tank(tank.model, tread, out),
            );
        }
        out.layer(MARKS);
        for tank in tanks {
            if tank.shield_ticks > 0 {
                out.add(Quad::circle(
                    place(tank),
                    24.0,
                    Color::hex(0x9BE4FF).faded(0.16 + 0.1 * (tank.shield_ticks as f32 * 0.3).sin()),
                ));
            }
            if tank.health < tank.model.full_health() {
                out.extend((0..tank.health).map(|pip| {
                    Quad::rect(
                        place(tank) + vec2(f32::from(pip) * 8.0 - 8.0, -21.0),
                        vec2(3.2, 1.5),
                        art::tank_color(tank.model),
                    )
                }));
            }
        }
        for shell in self
            .shells
            .iter()
            .filter(|shell| !shell.spent && scene.sees(shell.bounds()))
        {
            let (at, color) = (
                shell.position - shell.velocity * lag,
                art::tank_color(shell.gunner_model),
            );
            if effects == Effects::All {
                out.add(Quad::glow(at, 13.0, light(color.faded(0.55))));
            }
            if effects >= Effects::Light {
                out.add(Quad::line(
                    at - shell.velocity.clamp_length_max(6.0) * 2.5,
                    at,
                    2.4,
                    color.faded(0.5),
                ));
            }
            out.add(Quad::circle(
                at,
                SHELL_RADIUS,
                color.mixed(Color::WHITE, 0.7),
            ));
        }
        out.layer(ACTORS);
        // A pickup blinks before it goes.
        for pickup in self.pickups.iter().filter(|pickup| {
            scene.sees(pickup.bounds()) && (pickup.ticks_left > 120 || tick % 16 < 10)
        }) {
            out.sprite(
                FIRST_PICKUP_KEY + pickup.bonus as u64,
                pickup.position,
                0.0,
                12.0,
                |out| art::pickup(pickup.bonus, out),
            );
        }
    }

    fn draw_hud(&self, scene: &Scene<'_, Self>, out: &mut DrawList) {
        out.layer(HUD);
        let view = scene.camera.view();
        let unit = (view.size() / VIEW).min_element();
        for cue in scene
            .cosmetic
            .voices
            .iter()
            .flatten()
            .filter(|cue| !view.contains(cue.event.position))
        {
            // A sound from off screen shows as a glow at the edge that it comes from.
            let fade = 1.0 - scene.tick.saturating_sub(cue.event.tick) as f32 / CUE_TICKS as f32;
            out.add(Quad::glow(
                cue.event.position.max(view.min).min(view.max),
                34.0 * unit,
                light(Color::hex(0xFF9A3C).faded(cue.loudness * fade)),
            ));
        }
        let strip = Aabb::new(view.min, vec2(view.max.x, view.min.y + 26.0 * unit));
        out.add(Quad::fill(strip, Color::BLACK.faded(0.6)));
        let status = format!(
            "score {}   wave {}/{LAST_WAVE}   to go {}   lives {}   base {}",
            self.score, self.wave, self.kills_to_go, self.lives, self.base_health
        );
        out.arcade_text(
            &status,
            strip.center(),
            Vec2::splat(0.5),
            14.0 * unit,
            Color::hex(0xE8E4D8),
        );
        let (headline, hint) = match self.phase {
            Phase::Won => ("victory!".into(), "enter to play again"),
            Phase::Lost => ("game over".into(), "enter to play again"),
            Phase::Fighting if self.phase_ticks < 80 => {
                (format!("wave {}", self.wave), "defend the base")
            }
            Phase::Fighting => return,
        };
        banner(
            out,
            view.center() - vec2(0.0, 110.0 * unit),
            unit,
            &headline,
            hint,
        );
    }
}

fn draw_particles(scene: &mut Scene<'_, Tanks>, out: &mut DrawList) {
    out.layer(EFFECTS);
    let cosmetics = scene.cosmetic;
    // They may be time-sliced, so they are carried on from where they were last moved.
    let since = scene.tick.saturating_sub(cosmetics.particles_tick) as f32 - scene.lag;
    for particle in cosmetics
        .particles
        .iter()
        .filter(|particle| scene.sees(particle.bounds()))
    {
        let (at, spent) = (
            particle.position + particle.velocity * since,
            (particle.age + since) / particle.life,
        );
        let color = particle.color.faded(1.0 - spent * spent);
        match particle.substance {
            Substance::Chip => out.add(
                Quad::rect(at, Vec2::splat(particle.radius), color)
                    .turned(particle.life + spent * 5.0),
            ),
            Substance::Flash => out.add(Quad::glow(
                at,
                particle.radius * (1.0 + spent),
                light(color),
            )),
            Substance::Smoke => out.add(Quad::glow(
                at,
                particle.radius * (1.0 + spent * 1.5),
                color.faded(0.55),
            )),
            Substance::Spark => {
                if cosmetics.effects == Effects::All {
                    out.add(Quad::glow(
                        at,
                        particle.radius * 4.0,
                        light(color.faded(0.4)),
                    ));
                }
                out.add(Quad::circle(at, particle.radius, color));
            }
        }
    }
}
