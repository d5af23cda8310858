//! The loop: scenarios, ticks and frames, with or without a window.

mod catalog;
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
pub use governor::Restriction;
pub use headless::{Finished, Headless};
pub use pacer::Pacer;
pub use runner::Runner;
pub use scenario::{LoadError, Scenario};
pub use simulation::{Simulation, Snapshot};
pub use viewport::Viewport;
