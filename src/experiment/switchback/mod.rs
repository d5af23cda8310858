//! Experiments on a game that cannot be run twice: its knobs are switched back and forth as it
//! plays. docs/link.md gives the method and the reasons for it.

mod compare;
mod player;
mod shape;
mod summary;
#[cfg(test)]
mod tests;
mod tune;

use crate::engine::Halt;
use crate::knobs::{KnobValues, Knobs};
use crate::link::Block;
use crate::profile::Profile;
pub(crate) use compare::compare_playing;
pub(super) use player::{Player, total_cost};
pub(super) use shape::{Pilot, Shape};
pub use summary::Switching;
pub(super) use summary::{ALL_THREADS, WHAT_IS_MEASURED};
pub(crate) use tune::tune_playing;

/// A game that is playing, and that takes blocks of frames to play under other settings.
pub(crate) trait PlayingGame {
    fn setup(&self) -> Setup;

    /// Has these blocks played one after another, once those given earlier have been.
    fn play(&mut self, blocks: Vec<Block>);

    /// Waits a moment, and returns the frames that have ended since the last call.
    fn next_frames(&mut self) -> Result<Profile, Halt>;

    /// Drops the blocks that are still to come, so that every knob has its own value again.
    fn restore(&mut self);

    /// The seconds since some earlier moment.
    fn now_s(&self) -> f64;
}

/// A playing game's knobs, as they are.
pub(crate) struct Setup {
    pub(crate) name: String,
    pub(crate) knobs: Knobs,
    pub(crate) settings: KnobValues,
    pub(crate) budget_ms: f64,
}
