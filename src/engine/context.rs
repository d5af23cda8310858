//! What a system is handed when it runs.

use std::cell::RefCell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Channel, Counters, Game, Input, Notes, Space};
use crate::assets::{Asset, Sound};

/// What a system that changes state can use.
pub struct Tick<'a, G: Game> {
    /// How many ticks came before this one.
    pub number: u64,
    /// Ticks since this system last ran: 1 unless it is time-sliced.
    pub elapsed: u32,
    /// The player's input, or the autopilot's.
    pub input: Input,
    /// What the game's knobs are set to.
    pub settings: &'a G::Settings,
    /// The game's reusable buffers.
    pub scratch: &'a mut G::Scratch,
    /// The chosen broad phase.
    pub space: &'a mut Space,
    /// Figures to plot and export.
    pub counters: &'a mut Counters,
    pub(super) notes: &'a Notes,
}

impl<'a, G: Game> Tick<'a, G> {
    /// The [declared](super::Declare::channel) channel of debug shapes, while it is switched on.
    #[inline]
    pub fn channel(&self, name: &str) -> Option<Channel<'a>> {
        self.notes.channel(name)
    }
}

/// What a cosmetic system can use.
pub struct Moment<'a, G: Game> {
    /// How many ticks came before this one.
    pub number: u64,
    /// Ticks since this system last ran: 1 unless it is time-sliced.
    pub elapsed: u32,
    /// What the game's knobs are set to.
    pub settings: &'a G::Settings,
    pub(super) cues: &'a RefCell<Vec<Cue>>,
    pub(super) notes: &'a Notes,
}

impl<G: Game> Moment<'_, G> {
    /// The [declared](super::Declare::channel) channel of debug shapes, while it is switched on.
    #[inline]
    pub fn channel(&self, name: &str) -> Option<Channel<'_>> {
        self.notes.channel(name)
    }
    /// Plays a sound, if it has loaded and someone is playing live. See [`Cue`] for the ranges.
    pub fn play(&self, sound: &Asset, loudness: f32, pan: f32) {
        let mut cues = self.cues.borrow_mut();
        if cues.len() < Cue::MAX_PER_FRAME
            && let Some(sound) = sound.sound()
        {
            cues.push(Cue {
                sound,
                loudness,
                pan,
            });
        }
    }

    /// Whether tick `number` is one that this system has not yet seen, this one included.
    pub fn is_new(&self, number: u64) -> bool {
        number <= self.number && number + u64::from(self.elapsed) > self.number
    }
}

/// A request to start a sound now.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cue {
    /// The sound to play.
    pub sound: Arc<Sound>,
    /// How loud to play it, from 0 to 1.
    pub loudness: f32,
    /// Where it comes from, from -1 on the left to 1 on the right.
    pub pan: f32,
}

impl Cue {
    /// No frame starts more sounds than this; the rest could not be told apart.
    pub(super) const MAX_PER_FRAME: usize = 16;
}
