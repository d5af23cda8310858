//! Puts the battle on its layers.

use super::audio::VOICE_TICKS;
use super::cosmetics::Effects;
use super::entities::{SHELL_RADIUS, Shell, TANK_HALF_SIZE, Tank};
use super::particles::{Particle, Substance};
use super::{LAST_WAVE, Phase, Tanks, VIEW, art};
use crate::prelude::*;

const TERRAIN: Layer = Layer::new("terrain", 0);
const SHADOWS: Layer = Layer::new("shadows", 1);
const ACTORS: Layer = Layer::new("actors", 2);
const MARKS: Layer = Layer::new("marks", 3);
const CANOPY: Layer = Layer::new("canopy", 4);
const EFFECTS: Layer = Layer::new("effects", 5);
const HUD: Layer = Layer::new("hud", 6);

// Sprite keys. Those of tanks count from 0, with one for each model and frame of the tracks.
const FIRST_BASE_KEY: u64 = 50;
const FIRST_PICKUP_KEY: u64 = 60;

const TRACK_FRAMES: i32 = 3;
/// The distance that a tank drives in one frame of its tracks.
const UNITS_PER_TRACK_FRAME: i32 = 2;
/// A pickup blinks for this long before it goes.
const PICKUP_BLINK_TICKS: u32 = 120;
const BLINK_PERIOD_TICKS: u64 = 16;
const BLINK_ON_TICKS: u64 = 10;
const WAVE_BANNER_TICKS: u32 = 80;

/// With no opacity of its own, a colour adds its light to what is under it. That lets fire
/// and smoke share one batch.
fn additive(color: Color) -> Color {
    let Color([red, green, blue, _]) = color;
    Color([red, green, blue, 0])
}

impl Tanks {
    pub(super) fn draw_battle(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.background = Color::hex(0x0E1116);
        self.draw_terrain(scene, out);
        self.draw_base_and_tanks(scene, out);
        self.draw_shells(scene, out);
        self.draw_pickups(scene, out);
        draw_particles(scene, out);
        self.draw_hud(scene, out);
    }

    fn draw_terrain(&self, scene: &Scene<'_, Self>, out: &mut DrawList) {
        let terrain = &self.terrain;
        let drawn_bounds = terrain.bounds().grown(art::TREE_RADIUS);
        let region = scene.region.intersection(drawn_bounds);

        // An arena of another size is another arena, so its size is part of each version.
        let blocks = terrain.blocks();
        let size_key = ((blocks.x as u64) << 48) ^ ((blocks.y as u64) << 32);
        out.static_layer(
            TERRAIN,
            region,
            |region| terrain.version(region) ^ size_key,
            |out, region| art::ground(terrain, region, out),
        );
        out.static_layer(
            CANOPY,
            region,
            |_| size_key,
            |out, region| art::canopy(terrain, region, out),
        );
    }

    fn draw_base_and_tanks(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        let lag = scene.lag;
        let effects = scene.cosmetic.effects;
        let tanks = scene
            .visible_of(&self.tanks, Tank::bounds)
            .filter(|tank| tank.health > 0);

        if effects == Effects::All {
            out.layer(SHADOWS);
            out.extend(tanks.clone().map(|tank| tank_shadow(tank, lag)));
        }

        out.layer(ACTORS);
        self.draw_base(out);
        for tank in tanks.clone() {
            draw_tank(tank, lag, out);
        }

        out.layer(MARKS);
        for tank in tanks {
            draw_shield_and_health(tank, lag, out);
        }
    }

    fn draw_base(&self, out: &mut DrawList) {
        let is_standing = self.base_health > 0;
        let key = FIRST_BASE_KEY + u64::from(is_standing);
        let center = self.terrain.base_center();
        out.sprite(key, center, 0.0, 20.0, |out| art::base(is_standing, out));
    }

    fn draw_shells(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.layer(MARKS);
        for shell in self.shells.iter() {
            if !shell.spent && scene.sees(shell.bounds()) {
                draw_shell(shell, scene.lag, scene.cosmetic.effects, out);
            }
        }
    }

    fn draw_pickups(&self, scene: &mut Scene<'_, Self>, out: &mut DrawList) {
        out.layer(ACTORS);
        let blink_is_on = scene.tick % BLINK_PERIOD_TICKS < BLINK_ON_TICKS;
        for pickup in self.pickups.iter() {
            let is_shown = pickup.ticks_left > PICKUP_BLINK_TICKS || blink_is_on;
            if scene.sees(pickup.bounds()) && is_shown {
                let bonus = pickup.bonus;
                let key = FIRST_PICKUP_KEY + bonus as u64;
                out.sprite(key, pickup.position, 0.0, 12.0, |out| {
                    art::pickup(bonus, out);
                });
            }
        }
    }

    fn draw_hud(&self, scene: &Scene<'_, Self>, out: &mut DrawList) {
        out.layer(HUD);
        let view = scene.camera.view();
        // The HUD keeps its size on screen at any zoom.
        let scale = (view.size() / VIEW).min_element();

        draw_off_screen_sounds(scene, view, scale, out);
        self.draw_status_bar(view, scale, out);
        self.draw_banner(view, scale, out);
    }

    fn draw_status_bar(&self, view: Aabb, scale: f32, out: &mut DrawList) {
        let bar = Aabb::new(view.min, vec2(view.max.x, view.min.y + 26.0 * scale));
        out.add(Quad::fill(bar, Color::BLACK.faded(0.6)));

        let status = format!(
            "score {}   wave {}/{LAST_WAVE}   to go {}   lives {}   base {}",
            self.score, self.wave, self.kills_to_go, self.lives, self.base_health
        );
        let centered = Vec2::splat(0.5);
        let color = Color::hex(0xE8E4D8);
        out.arcade_text(&status, bar.center(), centered, 14.0 * scale, color);
    }

    /// Announces the start of a wave, or the end of the battle.
    fn draw_banner(&self, view: Aabb, scale: f32, out: &mut DrawList) {
        let center = view.center() - vec2(0.0, 110.0 * scale);
        match self.phase {
            Phase::Won => banner(out, center, scale, "victory!", "enter to play again"),
            Phase::Lost => banner(out, center, scale, "game over", "enter to play again"),
            Phase::Fighting if self.phase_ticks < WAVE_BANNER_TICKS => {
                let headline = format!("wave {}", self.wave);
                banner(out, center, scale, &headline, "defend the base");
            }
            Phase::Fighting => {}
        }
    }
}

#[inline]
fn tank_shadow(tank: &Tank, lag: f32) -> Quad {
    let center = tank.drawn_position(lag) + vec2(3.0, 4.0);
    Quad::rect(center, Vec2::splat(TANK_HALF_SIZE), art::SHADOW).rounded(5.0)
}

#[inline]
fn draw_tank(tank: &Tank, lag: f32, out: &mut DrawList) {
    let along_heading = tank.position.dot(tank.heading.vector()) as i32;
    let track_frame = (along_heading / UNITS_PER_TRACK_FRAME).rem_euclid(TRACK_FRAMES) as u8;
    let key = tank.model as u64 * TRACK_FRAMES as u64 + u64::from(track_frame);

    let center = tank.drawn_position(lag);
    out.sprite(key, center, tank.heading.angle(), 22.0, |out| {
        art::tank(tank.model, track_frame, out);
    });
}

/// Draws a pulsing disc over a shielded tank, and pips of health over a damaged one.
#[inline]
fn draw_shield_and_health(tank: &Tank, lag: f32, out: &mut DrawList) {
    let center = tank.drawn_position(lag);
    if tank.shield_ticks > 0 {
        let opacity = 0.16 + 0.1 * (tank.shield_ticks as f32 * 0.3).sin();
        let color = Color::hex(0x9BE4FF).faded(opacity);
        out.add(Quad::circle(center, 24.0, color));
    }

    if tank.health < tank.model.full_health() {
        let color = art::tank_color(tank.model);
        out.extend((0..tank.health).map(|pip| {
            let offset = vec2(f32::from(pip) * 8.0 - 8.0, -21.0);
            Quad::rect(center + offset, vec2(3.2, 1.5), color)
        }));
    }
}

#[inline]
fn draw_shell(shell: &Shell, lag: f32, effects: Effects, out: &mut DrawList) {
    let center = shell.position - shell.velocity * lag;
    let color = art::tank_color(shell.gunner_model);

    if effects == Effects::All {
        out.add(Quad::glow(center, 13.0, additive(color.faded(0.55))));
    }
    if effects >= Effects::Light {
        let trail_start = center - shell.velocity.clamp_length_max(6.0) * 2.5;
        out.add(Quad::line(trail_start, center, 2.4, color.faded(0.5)));
    }
    let core_color = color.mixed(Color::WHITE, 0.7);
    out.add(Quad::circle(center, SHELL_RADIUS, core_color));
}

fn draw_particles(scene: &mut Scene<'_, Tanks>, out: &mut DrawList) {
    out.layer(EFFECTS);
    let cosmetics = scene.cosmetic;
    // They may be time-sliced, so they are carried on from where they were last moved.
    let ticks_ahead = scene.tick.saturating_sub(cosmetics.particles_tick) as f32 - scene.lag;
    for particle in cosmetics.particles.iter() {
        if scene.sees(particle.bounds()) {
            draw_particle(particle, ticks_ahead, cosmetics.effects, out);
        }
    }
}

/// Draws a particle as it will be `ticks_ahead` ticks after it was last moved.
#[inline]
fn draw_particle(particle: &Particle, ticks_ahead: f32, effects: Effects, out: &mut DrawList) {
    let center = particle.position + particle.velocity * ticks_ahead;
    let radius = particle.radius;
    let life_spent = (particle.age + ticks_ahead) / particle.life;
    let color = particle.color.faded(1.0 - life_spent * life_spent);

    match particle.substance {
        Substance::Chip => {
            // Its life is random, so it serves as the angle from which it spins.
            let angle = particle.life + life_spent * 5.0;
            out.add(Quad::rect(center, Vec2::splat(radius), color).turned(angle));
        }
        Substance::Flash => {
            let grown_radius = radius * (1.0 + life_spent);
            out.add(Quad::glow(center, grown_radius, additive(color)));
        }
        Substance::Smoke => {
            let grown_radius = radius * (1.0 + life_spent * 1.5);
            out.add(Quad::glow(center, grown_radius, color.faded(0.55)));
        }
        Substance::Spark => {
            if effects == Effects::All {
                out.add(Quad::glow(center, radius * 4.0, additive(color.faded(0.4))));
            }
            out.add(Quad::circle(center, radius, color));
        }
    }
}

/// Shows each sound from off screen as a glow at the edge that it comes from.
fn draw_off_screen_sounds(scene: &Scene<'_, Tanks>, view: Aabb, scale: f32, out: &mut DrawList) {
    for voice in scene.cosmetic.voices.iter().flatten() {
        let source = voice.event.position;
        if view.contains(source) {
            continue;
        }

        let age_ticks = scene.tick.saturating_sub(voice.event.tick);
        let fade = 1.0 - age_ticks as f32 / VOICE_TICKS as f32;
        let color = Color::hex(0xFF9A3C).faded(voice.loudness * fade);
        let at_edge = source.max(view.min).min(view.max);
        out.add(Quad::glow(at_edge, 34.0 * scale, additive(color)));
    }
}
