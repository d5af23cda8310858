//! The sparks, chips, flashes and smoke that events throw out.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};

use super::Tanks;
use super::cosmetics::{Cosmetics, Effects, new_events};
use super::entities::EventKind;
use crate::prelude::*;

/// The cap under which every burst has its full count.
pub(super) const FULL_PARTICLE_CAP: u32 = 200;
/// No setting of the knobs allows more particles than this.
const MAX_PARTICLES: f32 = 4e6;
/// Under `debris`, particles are faster and smaller by this power of the knob.
const SPREAD_EXPONENT: f32 = 0.2;

/// The share of its speed that a particle keeps in each tick.
const DRAG_PER_TICK: f32 = 0.94;
/// What the wind adds to the velocity of smoke in each tick.
const WIND: Vec2 = vec2(0.012, -0.016);
/// The most that an eddy adds to the velocity of smoke in each tick.
const EDDY_STRENGTH: f32 = 0.035;
const EDDY_CYCLES_PER_UNIT: f32 = 0.007;
const EDDY_CYCLES_PER_TICK: f32 = 0.006;

/// What a particle is made of.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Substance {
    Spark,
    Chip,
    Flash,
    Smoke,
}

impl Substance {
    /// Every substance, in the order declared.
    const ALL: [Self; 4] = [Self::Spark, Self::Chip, Self::Flash, Self::Smoke];

    fn is_shown_at(self, effects: Effects) -> bool {
        match self {
            Self::Spark | Self::Chip => true,
            Self::Flash => effects >= Effects::Light,
            Self::Smoke => effects == Effects::All,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Particle {
    pub substance: Substance,
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    /// The ticks since it appeared.
    pub age: f32,
    /// The age at which it is gone.
    pub life: f32,
    pub color: Color,
}

impl Entity for Particle {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(self.radius * 2.0))
    }
}

/// Particles of one substance that an event throws out. Each varies at random from these figures.
struct Burst {
    substance: Substance,
    count: u32,
    speed: f32,
    radius: f32,
    life_ticks: f32,
    color: Color,
}

const SHOT_BURSTS: &[Burst] = &[
    Burst {
        substance: Substance::Flash,
        count: 1,
        speed: 0.0,
        radius: 13.0,
        life_ticks: 7.0,
        color: Color::hex(0xFFE2A0),
    },
    Burst {
        substance: Substance::Smoke,
        count: 2,
        speed: 0.5,
        radius: 5.0,
        life_ticks: 30.0,
        color: Color::hex(0xB8B2A6),
    },
];

const RICOCHET_BURSTS: &[Burst] = &[
    Burst {
        substance: Substance::Flash,
        count: 1,
        speed: 0.0,
        radius: 11.0,
        life_ticks: 7.0,
        color: Color::hex(0xFFF1C9),
    },
    Burst {
        substance: Substance::Spark,
        count: 7,
        speed: 3.2,
        radius: 1.3,
        life_ticks: 18.0,
        color: Color::hex(0xFFE08A),
    },
];

const RUBBLE_BURSTS: &[Burst] = &[
    Burst {
        substance: Substance::Chip,
        count: 10,
        speed: 2.2,
        radius: 2.2,
        life_ticks: 34.0,
        color: Color::hex(0xC2673F),
    },
    Burst {
        substance: Substance::Smoke,
        count: 5,
        speed: 0.7,
        radius: 8.0,
        life_ticks: 55.0,
        color: Color::hex(0xB5987E),
    },
];

const EXPLOSION_BURSTS: &[Burst] = &[
    Burst {
        substance: Substance::Flash,
        count: 1,
        speed: 0.0,
        radius: 52.0,
        life_ticks: 18.0,
        color: Color::hex(0xFFB45A),
    },
    Burst {
        substance: Substance::Spark,
        count: 34,
        speed: 4.6,
        radius: 1.9,
        life_ticks: 42.0,
        color: Color::hex(0xFF9A3C),
    },
    Burst {
        substance: Substance::Chip,
        count: 10,
        speed: 2.8,
        radius: 2.6,
        life_ticks: 60.0,
        color: Color::hex(0x3A3A3E),
    },
    Burst {
        substance: Substance::Smoke,
        count: 22,
        speed: 1.2,
        radius: 12.0,
        life_ticks: 100.0,
        color: Color::hex(0x55524F),
    },
];

const COLLECTED_BURSTS: &[Burst] = &[Burst {
    substance: Substance::Spark,
    count: 16,
    speed: 2.4,
    radius: 1.6,
    life_ticks: 30.0,
    color: Color::hex(0x9BF0FF),
}];

fn bursts_of(kind: EventKind) -> &'static [Burst] {
    match kind {
        EventKind::Shot => SHOT_BURSTS,
        EventKind::Ricochet => RICOCHET_BURSTS,
        EventKind::Rubble => RUBBLE_BURSTS,
        EventKind::Explosion => EXPLOSION_BURSTS,
        EventKind::Collected => COLLECTED_BURSTS,
    }
}

/// The `effects` system: moves the particles, and adds those of new events.
pub(super) fn update_effects(game: &Tanks, cosmetics: &mut Cosmetics, moment: &Moment<'_, Tanks>) {
    let debris = moment.settings.debris;
    let cap_per_arena = (cosmetics.particle_cap * debris) as f32;
    let cap = (cap_per_arena * moment.settings.arenas()).min(MAX_PARTICLES) as usize;
    cosmetics.particles.set_limit(cap);
    cosmetics.particles.truncate(cap);

    cosmetics.move_particles(moment.elapsed as f32);
    for event in new_events(game, moment) {
        for burst in bursts_of(event.what) {
            if burst.substance.is_shown_at(cosmetics.effects) {
                cosmetics.spawn_burst(burst, event.position, debris);
            }
        }
    }
    cosmetics.particles_tick = moment.number + 1;
}

impl Cosmetics {
    /// Moves the particles on, and removes those that are too old or no longer shown.
    fn move_particles(&mut self, ticks: f32) {
        let drag = DRAG_PER_TICK.powf(ticks);
        // A table, and a multiplication by zero, are cheaper than branches on a substance that
        // is as good as random.
        let is_shown = Substance::ALL.map(|substance| substance.is_shown_at(self.effects));

        self.particles.retain(|particle| {
            particle.position += particle.velocity * ticks;

            let ticks_in_wind = f32::from(particle.substance == Substance::Smoke) * ticks;
            let eddy_phase = particle.position.perp() * EDDY_CYCLES_PER_UNIT
                + particle.age * EDDY_CYCLES_PER_TICK;
            let push = triangle_wave(eddy_phase) * EDDY_STRENGTH + WIND;
            particle.velocity = particle.velocity * drag + push * ticks_in_wind;

            particle.age += ticks;
            (particle.age < particle.life) & is_shown[particle.substance as usize]
        });
    }

    /// Adds the particles of a burst at `position`, for as long as the pool has room.
    fn spawn_burst(&mut self, burst: &Burst, position: Vec2, debris: u32) {
        let mut count = burst.count;
        let mut spread = 1.0;
        if burst.substance != Substance::Flash {
            // A lower cap thins every burst, instead of starving the later ones.
            count = (count * debris * self.particle_cap).div_ceil(FULL_PARTICLE_CAP);
            spread = (debris as f32).powf(SPREAD_EXPONENT);
        }

        for _ in 0..count {
            let direction = Vec2::from_angle(self.rng.random_range(0.0..TAU));
            let speed_factor: f32 = self.rng.random_range(0.2..1.0);
            let radius_factor: f32 = self.rng.random_range(0.7..1.2);
            let life_factor: f32 = self.rng.random_range(0.6..1.2);
            let particle = Particle {
                substance: burst.substance,
                position,
                velocity: direction * burst.speed * spread * speed_factor,
                radius: burst.radius / spread * radius_factor,
                age: 0.0,
                life: burst.life_ticks * life_factor,
                color: burst.color,
            };
            if self.particles.spawn(particle).is_none() {
                break;
            }
        }
    }
}

/// A wave from -1 to 1 with a period of 1, at a fraction of the cost of a sine.
#[inline]
fn triangle_wave(phase: Vec2) -> Vec2 {
    /// An `f32` as large as this, 1.5 × 2²³, has no bits left for a fraction.
    const ROUNDER: f32 = 12_582_912.0;

    let nearest_whole = phase + ROUNDER - ROUNDER;
    (phase - nearest_whole).abs() * 4.0 - 1.0
}
