//! A running game with its type erased, so that nothing after it is generic.

use std::ops::ControlFlow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::declare::SystemFn;
use super::hash::{Digest, FieldHasher, FieldHashes, MapOrder};
use super::saved::Saved;
use super::{
    Counters, Cue, Declare, EngineSettings, Framing, Game, Handle, Input, Inspect, Notes, Space,
};
use crate::assets::Assets;
use crate::draw::{Camera, DrawList};
use crate::instrument::{Cancel, Inbox};
use crate::knobs::KnobId;
use crate::knobs::{KnobValues, Knobs, Value};
use crate::spatial::Aabb;
use crate::state::Source;

/// Why a tick did not finish. The world is then unusable until restored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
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

/// Makes a game's first snapshot from a seed and a value for every knob.
type StartFn = Box<dyn Fn(u64, &KnobValues) -> Box<dyn SavedWorld> + Send + Sync>;

/// Identifies one of a game's pools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct PoolId(usize);

impl PoolId {
    /// The pool at this position in the order of declaration.
    pub(crate) fn new(index: usize) -> Self {
        Self(index)
    }

    pub(crate) fn index(self) -> usize {
        self.0
    }
}

/// One of a game's pools, as it was declared.
pub(crate) struct PoolInfo {
    pub(crate) id: PoolId,
    pub(crate) name: &'static str,
    /// False for a pool of cosmetics.
    pub(crate) is_state: bool,
}

/// What drawing a game found.
#[derive(Clone, Copy)]
pub(crate) struct Drawn {
    /// How many entities the game asked about, and was told to leave out.
    pub(crate) culled: usize,
    /// How many entities are in the picture.
    pub(crate) visible: usize,
    /// The region that culling kept.
    pub(crate) region: Aabb,
}

/// All that is known of a game before it runs.
#[allow(missing_docs, reason = "each is the `Game` constant of its name")]
pub struct GameKind {
    pub name: &'static str,
    pub about: &'static str,
    pub controls: &'static str,
    pub tick_rate: f64,
    pub uses_pointer: bool,
    /// The game's knobs, the engine's included.
    pub knobs: Knobs,
    /// The names of the game's systems, in running order.
    pub systems: Vec<&'static str>,
    /// The positions in `systems` of those that change only cosmetics.
    pub(crate) cosmetic_systems: Vec<usize>,
    /// The names of the channels of debug shapes.
    pub(crate) channels: Vec<&'static str>,
    pub(crate) pools: Vec<PoolInfo>,
    /// The game's images, sounds and data.
    pub(crate) assets: Assets,
    start: StartFn,
}

impl GameKind {
    /// Reads `G`'s declaration.
    pub fn of<G: Game>() -> Self {
        let declared = Arc::new(Declare::<G>::of_game());
        let mut pools = Vec::new();
        for (index, pool) in declared.pools.iter().enumerate() {
            pools.push(PoolInfo {
                id: PoolId::new(index),
                name: pool.name,
                is_state: pool.is_state(),
            });
        }
        let mut cosmetic_systems = Vec::new();
        for (index, system) in declared.systems.iter().enumerate() {
            if matches!(system.function, SystemFn::Cosmetic(_)) {
                cosmetic_systems.push(index);
            }
        }
        Self {
            cosmetic_systems,
            channels: declared.channels.clone(),
            name: G::NAME,
            about: G::ABOUT,
            controls: G::CONTROLS,
            tick_rate: G::TICK_RATE,
            uses_pointer: G::USES_POINTER,
            knobs: declared.knobs.clone(),
            assets: declared.assets.clone(),
            systems: declared.systems.iter().map(|system| system.name).collect(),
            pools,
            start: Box::new(move |seed, settings| Box::new(Saved::new(&declared, seed, settings))),
        }
    }

    /// The pool that has this id, unless the id is from another game.
    pub(crate) fn pool(&self, id: PoolId) -> Option<&PoolInfo> {
        self.pools.get(id.index())
    }

    /// The game before its first tick. `settings` holds every knob.
    pub(crate) fn start(&self, seed: u64, settings: &KnobValues) -> Box<dyn SavedWorld> {
        (self.start)(seed, settings)
    }
}

/// A snapshot: state, cosmetics and settings, without scratch.
pub(crate) trait SavedWorld: Send + Sync {
    /// A copy of this snapshot.
    fn duplicate(&self) -> Box<dyn SavedWorld>;
    /// Turns the snapshot into a running game, whose workers report to `inbox`.
    fn resume(self: Box<Self>, inbox: Inbox, cancel: Cancel) -> Box<dyn World>;
}

/// The name of an invariant that does not hold, and the entity that breaks it if it names one.
pub(crate) type BrokenInvariant = (&'static str, Option<(PoolId, Handle)>);

/// Is shown a game after each system that has run, with that system's position.
pub(crate) type AfterSystem<'a> = &'a mut dyn FnMut(usize, &mut dyn World) -> ControlFlow<()>;

/// A running game. As a [`Source`], it shows its state.
pub(crate) trait World: Source + Send {
    /// Takes a snapshot of the game.
    fn save(&self) -> Box<dyn SavedWorld>;
    /// Sets a knob to a checked value, and says whether the game had to restart for it.
    fn set(&mut self, knob: KnobId, value: &Value) -> bool;
    /// The ticks that are left of a game of fixed length; see [`Game::ticks_left`].
    #[cfg(feature = "workbench")]
    fn ticks_left(&self) -> Option<u64>;
    /// What the engine's own knobs are set to.
    fn engine(&self) -> &EngineSettings;

    /// The ticks from one run of each system to its next; `None` for a system that is off.
    #[cfg(feature = "workbench")]
    fn periods(&self) -> Vec<Option<u32>>;
    /// Runs the first `systems` of tick `number`, on autopilot if there is no input. After fewer
    /// than all, or a break from `after_system`, the game can be looked at and not played on.
    fn tick(
        &mut self,
        number: u64,
        input: Option<Input>,
        systems: usize,
        counters: &mut Counters,
        after_system: AfterSystem<'_>,
    ) -> Result<ControlFlow<()>, Halt>;
    /// The position of the system that a panic or a halt has left unfinished.
    fn unfinished_system(&self) -> Option<usize>;
    /// The first of the game's invariants that does not hold.
    fn broken_invariant(&mut self) -> Option<BrokenInvariant>;
    /// Whether the state has a NaN in it, or breaks an invariant.
    fn has_fault(&mut self) -> bool {
        self.first_nan().is_some() || self.broken_invariant().is_some()
    }
    /// The systems' debug shapes and log lines.
    fn notes(&mut self) -> &mut Notes;
    /// Fills `out` with the game as it was `lag` ticks before `tick`.
    fn draw(&mut self, tick: u64, lag: f32, camera: Camera, out: &mut DrawList) -> Drawn;
    /// Where the game wants the camera.
    fn framing(&self, lag: f32) -> Framing;
    /// The game's lines for the HUD.
    fn hud(&self) -> Vec<(&'static str, String)>;
    /// The state hash, and the bytes that went into it.
    fn hash(&self) -> Digest {
        self.hash_under(MapOrder::Ignored)
    }
    fn hash_under(&self, order: MapOrder) -> Digest;
    /// Adds the state to the hashes of its fields.
    fn add_fields_to(&self, hasher: &mut FieldHasher);
    fn field_hashes(&self) -> FieldHashes {
        let mut hasher = FieldHasher::default();
        self.add_fields_to(&mut hasher);
        hasher.finish()
    }
    /// The whole state, for naming a difference.
    #[cfg(feature = "workbench")]
    fn state(&self) -> serde_json::Value;
    /// One of the game's pools, as the inspectors see it.
    fn pool(&mut self, id: PoolId) -> &mut dyn Inspect;
    /// The broad phase as the last tick left it.
    fn space(&mut self) -> &mut Space;

    /// The sounds that the game's ticks have asked for since this was last emptied.
    fn cues(&mut self) -> &mut Vec<Cue>;
    /// Tells the world that a pool was edited from outside, so that the spatial index is stale.
    fn edited(&mut self);
}
