//! A running game with its type erased, so that nothing after it is generic.

use std::sync::Arc;

use super::declare::PoolAccess;
use super::running::Saved;
use super::{
    Counters, Cue, Declare, EngineSettings, Framing, Game, Input, Inspect, KnobValues, Knobs,
    Space, Value,
};
use crate::assets::Assets;
use crate::draw::{Camera, DrawList};
use crate::instrument::{Cancel, Inbox};
use crate::spatial::Aabb;

/// Why a tick did not finish. The world is then unusable until restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// The cancel token was raised.
    #[error("cancelled")]
    Cancelled,
    /// The tick would have needed more than a stated limit.
    #[error("{0}")]
    Refused(String),
    /// The game's code panicked.
    #[error("the game panicked: {0}")]
    Panicked(String),
}

type Start = Box<dyn Fn(u64, &KnobValues) -> Box<dyn SavedWorld> + Send + Sync>;

/// All that is known of a game before it runs.
#[allow(missing_docs, reason = "each is the `Game` constant of its name")]
pub struct GameKind {
    pub name: &'static str,
    pub about: &'static str,
    pub controls: &'static str,
    pub tick_rate: f64,
    pub uses_pointer: bool,
    /// Its knobs, the engine's included.
    pub knobs: Knobs,
    /// Its systems in running order.
    pub systems: Vec<&'static str>,
    /// Its pools, each with whether it is part of the state.
    pub pools: Vec<(&'static str, bool)>,
    /// Its images, sounds and data.
    pub assets: Assets,
    start: Start,
}

impl GameKind {
    /// Reads `G`'s declaration.
    pub fn of<G: Game>() -> Self {
        let declared = Arc::new(Declare::<G>::of_game());
        Self {
            name: G::NAME,
            about: G::ABOUT,
            controls: G::CONTROLS,
            tick_rate: G::TICK_RATE,
            uses_pointer: G::USES_POINTER,
            knobs: declared.knobs.clone(),
            assets: declared.assets.clone(),
            systems: declared.systems.iter().map(|system| system.name).collect(),
            pools: declared
                .pools
                .iter()
                .map(|(name, pool)| (*name, matches!(pool, PoolAccess::State(_))))
                .collect(),
            start: Box::new(move |seed, settings| Box::new(Saved::new(&declared, seed, settings))),
        }
    }

    /// The game before its first tick. `settings` holds every knob.
    pub fn start(&self, seed: u64, settings: &KnobValues) -> Box<dyn SavedWorld> {
        (self.start)(seed, settings)
    }
}

/// A snapshot: state, cosmetics and settings, without scratch.
pub trait SavedWorld: Send + Sync {
    /// Another of the same.
    fn duplicate(&self) -> Box<dyn SavedWorld>;
    /// Makes it run, with its workers reporting to `inbox`.
    fn resume(self: Box<Self>, inbox: Inbox, cancel: Cancel) -> Box<dyn World>;
}

/// A running game.
pub trait World: Send {
    /// A snapshot of it.
    fn save(&self) -> Box<dyn SavedWorld>;
    /// Sets the knob at this position to a checked value, and says whether the game had to restart for it.
    fn set(&mut self, knob: usize, value: &Value) -> bool;
    /// See [`Game::ticks_left`].
    fn ticks_left(&self) -> Option<u64>;
    /// The engine's own knobs.
    fn engine(&self) -> &EngineSettings;
    /// How often each system runs now; `None` where it is off.
    fn periods(&self) -> Vec<Option<u32>>;
    /// Runs tick `number`, on autopilot if there is no input.
    fn tick(
        &mut self,
        number: u64,
        input: Option<Input>,
        counters: &mut Counters,
    ) -> Result<(), Halt>;
    /// Fills `out`, and returns how many entities are visible and the region drawn.
    fn draw(&mut self, tick: u64, lag: f32, camera: Camera, out: &mut DrawList) -> (usize, Aabb);
    /// Where the game wants the camera.
    fn framing(&self, lag: f32) -> Framing;
    /// The game's lines for the HUD.
    fn hud(&self) -> Vec<(&'static str, String)>;
    /// The state hash, and the bytes that went into it.
    fn hash(&self) -> (u64, usize);
    /// The whole state, for naming a difference.
    fn state(&self) -> serde_json::Value;
    /// The pool at this position of [`GameKind::pools`].
    fn pool(&mut self, index: usize) -> &mut dyn Inspect;
    /// The broad phase as the last tick left it.
    fn space(&mut self) -> &mut Space;
    /// While this is `Some`, each system that runs adds its name and the state hash after it.
    fn trace(&mut self) -> &mut Option<Vec<(&'static str, u64)>>;
    /// The sounds that its ticks have asked for since this was last emptied.
    fn cues(&mut self) -> &mut Vec<Cue>;
    /// Says that a pool was edited from outside.
    fn edited(&mut self);
}
