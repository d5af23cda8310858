//! Particles and sound cues. Nothing here can reach the state hash.

use serde::{Deserialize, Serialize};

use super::entities::{Event, Happening};
use super::{Tanks, VIEW};
use crate::games::sounds::{EXPLOSION, HIT, POINT, SHOT};
use crate::prelude::*;

const WIND: Vec2 = vec2(0.012, -0.016);
const VOICES: usize = 6;
pub(super) const CUE_TICKS: u64 = 30;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Effects {
    None,
    Light,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Substance {
    Spark,
    Chip,
    Flash,
    Smoke,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Particle {
    pub substance: Substance,
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub age: f32,
    pub life: f32,
    pub color: Color,
}

impl Entity for Particle {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(self.radius * 2.0))
    }
}

/// A sound as the player would hear it.
#[derive(Clone, Copy)]
pub(super) struct Cue {
    pub event: Event,
    pub loudness: f32,
}

/// What only changes the picture and the sound.
#[derive(Clone)]
pub struct Cosmetics {
    pub(super) particle_cap: u32,
    pub(super) effects: Effects,
    pub(super) particles: Pool<Particle>,
    /// The tick up to which the particles have moved.
    pub(super) particles_tick: u64,
    /// The loudest recent sounds.
    pub(super) voices: [Option<Cue>; VOICES],
    rng: SimRng,
}

impl Default for Cosmetics {
    fn default() -> Self {
        Self {
            particle_cap: 200,
            effects: Effects::All,
            particles: Pool::default(),
            particles_tick: 0,
            voices: [None; VOICES],
            rng: SimRng::seed_from_u64(0),
        }
    }
}

/// How many of what an event throws, how fast, how large, for how long and in which colour.
struct Spray(Substance, u32, f32, f32, f32, u32);

fn sprays(what: Happening) -> &'static [Spray] {
    use Substance::{Chip, Flash, Smoke, Spark};
    match what {
        Happening::Shot => &[
            Spray(Flash, 1, 0.0, 13.0, 7.0, 0xFFE2A0),
            Spray(Smoke, 2, 0.5, 5.0, 30.0, 0xB8B2A6),
        ],
        Happening::Ricochet => &[
            Spray(Flash, 1, 0.0, 11.0, 7.0, 0xFFF1C9),
            Spray(Spark, 7, 3.2, 1.3, 18.0, 0xFFE08A),
        ],
        Happening::Rubble => &[
            Spray(Chip, 10, 2.2, 2.2, 34.0, 0xC2673F),
            Spray(Smoke, 5, 0.7, 8.0, 55.0, 0xB5987E),
        ],
        Happening::Explosion => &[
            Spray(Flash, 1, 0.0, 52.0, 18.0, 0xFFB45A),
            Spray(Spark, 34, 4.6, 1.9, 42.0, 0xFF9A3C),
            Spray(Chip, 10, 2.8, 2.6, 60.0, 0x3A3A3E),
            Spray(Smoke, 22, 1.2, 12.0, 100.0, 0x55524F),
        ],
        Happening::Collected => &[Spray(Spark, 16, 2.4, 1.6, 30.0, 0x9BF0FF)],
    }
}

/// A wave from -1 to 1 with a period of 1, at a fraction of the cost of a sine.
#[inline]
fn zigzag(phase: Vec2) -> Vec2 {
    const ROUNDER: f32 = 12_582_912.0;
    (phase - (phase + ROUNDER - ROUNDER)).abs() * 4.0 - 1.0
}

fn new_events<'a>(
    game: &'a Tanks,
    moment: &'a Moment<'_, Tanks>,
) -> impl Iterator<Item = &'a Event> {
    game.events.iter().filter(|event| moment.is_new(event.tick))
}

pub(super) fn update_effects(game: &Tanks, cosmetics: &mut Cosmetics, moment: &Moment<'_, Tanks>) {
    let Cosmetics {
        particles,
        rng,
        effects,
        ..
    } = cosmetics;
    let (ticks, debris) = (moment.elapsed as f32, moment.settings.debris);
    let cap =
        ((cosmetics.particle_cap * debris) as f32 * moment.settings.arenas()).min(4e6) as usize;
    particles.set_limit(cap);
    particles.truncate(cap);
    let shown = [
        true,
        true,
        *effects >= Effects::Light,
        *effects == Effects::All,
    ];
    let drag = 0.94_f32.powf(ticks);
    particles.retain(|particle| {
        particle.position += particle.velocity * ticks;
        // Multiplying by zero is cheaper than a branch on a substance that is as good as random.
        let lift = f32::from(particle.substance == Substance::Smoke) * ticks;
        let eddy = particle.position.perp() * 0.007 + particle.age * 0.006;
        particle.velocity = particle.velocity * drag + (zigzag(eddy) * 0.035 + WIND) * lift;
        particle.age += ticks;
        (particle.age < particle.life) & shown[particle.substance as usize]
    });
    for event in new_events(game, moment) {
        for &Spray(substance, count, speed, radius, life, rgb) in sprays(event.what)
            .iter()
            .filter(|spray| shown[spray.0 as usize])
        {
            // A lower cap thins every burst, instead of starving the later ones.
            let (count, spread) = match substance {
                Substance::Flash => (count, 1.0),
                _ => (
                    (count * debris * cosmetics.particle_cap).div_ceil(200),
                    (debris as f32).powf(0.2),
                ),
            };
            for _ in 0..count {
                let velocity = Vec2::from_angle(rng.random_range(0.0..std::f32::consts::TAU))
                    * speed
                    * spread
                    * rng.random_range(0.2..1.0);
                let (radius, life) = (
                    radius / spread * rng.random_range(0.7..1.2),
                    life * rng.random_range(0.6..1.2),
                );
                if particles
                    .spawn(Particle {
                        substance,
                        position: event.position,
                        velocity,
                        radius,
                        age: 0.0,
                        life,
                        color: Color::hex(rgb),
                    })
                    .is_none()
                {
                    break;
                }
            }
        }
    }
    cosmetics.particles_tick = moment.number + 1;
}

/// Gives the few voices to the loudest sounds at the player's position.
pub(super) fn update_audio(game: &Tanks, cosmetics: &mut Cosmetics, moment: &Moment<'_, Tanks>) {
    for voice in &mut cosmetics.voices {
        voice.take_if(|cue| cue.event.tick + CUE_TICKS <= moment.number);
    }
    let loudness_of = |voice: &Option<Cue>| voice.map_or(0.0, |cue| cue.loudness);
    for &event in new_events(game, moment) {
        let power = if event.what == Happening::Explosion {
            1.0
        } else {
            0.35
        };
        let loudness = power * (1.0 - event.position.distance(game.focus) / (VIEW.x * 1.5));
        let quietest = cosmetics
            .voices
            .iter_mut()
            .min_by(|a, b| loudness_of(a).total_cmp(&loudness_of(b)));
        if let Some(voice) = quietest.filter(|voice| loudness > loudness_of(voice)) {
            *voice = Some(Cue { event, loudness });
            let sound = match event.what {
                Happening::Shot => &SHOT,
                Happening::Ricochet | Happening::Rubble => &HIT,
                Happening::Explosion => &EXPLOSION,
                Happening::Collected => &POINT,
            };
            moment.play(sound, loudness, (event.position.x - game.focus.x) / VIEW.x);
        }
    }
}
