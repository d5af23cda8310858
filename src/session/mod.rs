//! The loop: scenarios, ticks and frames, with or without a window.

mod catalog;
mod fork;
mod governor;
mod headless;
mod history;
pub mod live;
mod pacer;
mod preset;
mod runner;
mod scenario;
mod simulation;
mod viewport;

pub use catalog::Catalog;
pub use fork::Fork;
pub(crate) use governor::Governor;
pub use governor::Restriction;
pub use headless::{Finished, Headless};
pub use pacer::Pacer;
pub use runner::Runner;
pub use scenario::{LoadError, Scenario};
pub(crate) use simulation::guarded;
pub use simulation::{Simulation, Snapshot};
pub use viewport::Viewport;
