//! The loop: scenarios, ticks and frames, with or without a window.

mod auto_rate;
mod catalog;
mod fork;
mod governor;
mod headless;
mod history;
pub mod live;
mod pacer;
mod preset;
mod preset_edit;
mod replay;
mod runner;
mod scenario;
mod simulation;
mod stills;
mod viewport;

pub use auto_rate::AutoRate;
pub use catalog::Catalog;
pub use fork::Fork;
pub(crate) use governor::Governor;
pub use governor::Restriction;
pub use headless::{Finished, Headless};
pub use pacer::Pacer;
pub use replay::Agreement;
pub use runner::Runner;
pub use scenario::{LoadError, Scenario};
pub(crate) use simulation::guarded;
pub use simulation::{Simulation, Snapshot};
pub use stills::{add_stills, still};
pub use viewport::Viewport;
