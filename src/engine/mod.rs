//! What a game is written against. Nothing here reads a clock or knows the window.

mod builtin;
mod context;
mod declare;
mod game;
mod hash;
mod input;
mod knobs;
mod pool;
mod random;
mod running;
mod space;
mod world;

pub use builtin::{EngineSettings, FrameRate, RendererKind};
pub use context::{Counters, Cue, Moment, Scene, Tick};
pub use declare::{Declare, KnobOptions, SystemOptions};
pub use game::{Framing, Game};
pub(crate) use hash::hash_of;
pub use input::{Input, Key};
pub use knobs::{Domain, Knob, KnobError, KnobKind, KnobValues, Knobs, Value, Values};
pub use pool::{Entity, Handle, Inspect, Pool, PoolStats, Storage, SwitchablePool};
pub use random::{SimRng, noise, random_point};
pub use space::Space;
pub use world::{GameKind, Halt, SavedWorld, World};
