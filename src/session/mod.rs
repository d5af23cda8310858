//! The loop: scenarios, ticks and frames, with or without a window.

mod auto_rate;
#[cfg(feature = "workbench")]
mod bare;
mod catalog;
mod fault_watch;
#[cfg(feature = "workbench")]
mod fork;
mod frame_end;
#[cfg(feature = "workbench")]
mod headless;
mod history;
#[cfg(feature = "workbench")]
mod index;
mod pacer;
mod panics;
mod place;
mod preset;
#[cfg(feature = "workbench")]
mod preset_edit;
#[cfg(feature = "workbench")]
mod recordings;
mod replay;
mod runner;
mod sampling;
mod scenario;
mod simulation;
#[cfg(feature = "workbench")]
mod stills;
#[cfg(test)]
mod tests;
mod viewport;

#[cfg(feature = "workbench")]
pub use bare::BareLoop;
pub use catalog::Catalog;
pub(crate) use fault_watch::FaultWatch;
#[cfg(feature = "workbench")]
pub use fork::Fork;
pub(crate) use frame_end::{Budgets, Presented, Screen, end_frame};
#[cfg(feature = "workbench")]
pub use headless::{Finished, Headless};
#[cfg(feature = "workbench")]
pub(crate) use history::Checkpoint;
pub(crate) use history::History;
#[cfg(feature = "workbench")]
pub(crate) use index::Indexer;
pub(crate) use pacer::Pacer;
pub(crate) use panics::guarded;
pub use place::{Cause, Place};
#[cfg(feature = "workbench")]
pub(crate) use recordings::Recording;
#[cfg(feature = "workbench")]
pub use recordings::ReplayError;
pub use replay::Agreement;
pub(crate) use runner::Runner;
pub(crate) use sampling::Sampling;
pub use scenario::{LoadError, Scenario};
pub(crate) use simulation::{Simulation, Snapshot};
#[cfg(feature = "workbench")]
pub(crate) use stills::{add_stills, encode_png, picture_at};
pub use viewport::Viewport;
