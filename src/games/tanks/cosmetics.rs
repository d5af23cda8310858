//! The state behind the particles and the sound. Nothing here can reach the state hash.

use serde::Serialize;

use super::Tanks;
use super::audio::{VOICES, Voice};
use super::entities::Event;
use super::particles::{FULL_PARTICLE_CAP, Particle};
use crate::prelude::*;

/// The levels of the `effects` knob.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Effects {
    /// Sparks and chips alone.
    None,
    /// Also flashes, and the trails of shells.
    Light,
    /// Also smoke, glow and shadows.
    All,
}

/// The part of Tank Battle that changes only the picture and the sound.
#[derive(Clone)]
pub struct Cosmetics {
    /// The most particles alive, in an arena of the usual size.
    pub(super) particle_cap: u32,
    pub(super) effects: Effects,
    pub(super) particles: Pool<Particle>,
    /// The tick up to which the particles have moved.
    pub(super) particles_tick: u64,
    /// The loudest recent sounds.
    pub(super) voices: [Option<Voice>; VOICES],
    pub(super) rng: SimRng,
}

impl Default for Cosmetics {
    fn default() -> Self {
        Self {
            particle_cap: FULL_PARTICLE_CAP,
            effects: Effects::All,
            particles: Pool::default(),
            particles_tick: 0,
            voices: [None; VOICES],
            rng: SimRng::seed_from_u64(0),
        }
    }
}

/// The events since the calling system last ran.
pub(super) fn new_events<'a>(
    game: &'a Tanks,
    moment: &'a Moment<'_, Tanks>,
) -> impl Iterator<Item = &'a Event> {
    game.events.iter().filter(|event| moment.is_new(event.tick))
}
