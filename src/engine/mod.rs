//! What a game is written against. Nothing here reads a clock or knows the window.

mod builtin;
mod context;
mod counters;
mod declare;
mod game;
mod hash;
mod input;
mod json;
mod knobs;
mod options;
mod pool;
mod random;
mod running;
mod saved;
mod scene;
mod settings;
mod space;
mod world;

pub use context::{Cue, Moment, Tick};
pub use counters::Counters;
pub use declare::Declare;
pub use game::{Framing, Game};
pub use input::{Input, Key};
pub use knobs::{Domain, Knob, KnobError, KnobKind, KnobValues, Knobs, Value, Values};
pub use options::{KnobOptions, SystemOptions};
pub use pool::{Entity, Handle, Inspect, Pool, PoolStats, Storage, SwitchablePool};
pub use random::{SimRng, noise, random_point};
pub use scene::Scene;
pub use settings::{EngineSettings, FrameRate, RendererKind};
pub use space::Space;
pub use world::{GameKind, Halt, SavedWorld, World};
