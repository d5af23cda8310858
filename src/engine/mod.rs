//! What a game is written against. Nothing here reads a clock or knows the window.

mod builtin;
mod context;
mod counters;
mod declare;
mod game;
mod hash;
mod input;
mod log_lines;
mod notes;

mod options;
mod pool;
mod random;
mod running;
mod saved;
mod scene;
mod settings;
mod space;
mod world;

pub(crate) use context::Cue;
pub use context::{Moment, Tick};
pub use counters::Counters;
pub use declare::Declare;
pub use game::{Framing, Game};
#[cfg(feature = "workbench")]
pub(crate) use hash::FieldHasher;
pub(crate) use hash::{FieldDifferences, FieldHashes, MapOrder};
pub use input::{Input, Key};

pub use crate::notes::Channel;
pub use crate::state::StateReader;
pub(crate) use log_lines::install_logger;
pub(crate) use notes::Notes;
pub use options::{KnobOptions, SystemOptions};
pub(crate) use pool::PoolRows;
pub use pool::{Entity, Handle, Inspect, Pool, PoolStats, Storage, SwitchablePool};
pub use random::{SimRng, noise, random_point};
pub use scene::Scene;
pub(crate) use settings::{EngineSettings, FrameRate, RendererKind};
pub use space::Space;
pub use world::{GameKind, Halt};
pub(crate) use world::{PoolId, SavedWorld, World};
