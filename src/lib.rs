//! A visual debugging and profiling workbench for 2D games.
//!
//! Implement `prelude::Game` and hand it to `Workbench` to get the window and every command.
//!
//! | feature | adds |
//! | --- | --- |
//! | none | [`probe`], [`spatial`] and [`optimiser`], for a game that keeps its own loop |
//! | `player` | `Game` and `Workbench::play`: a shipped game, without inspectors or commands |
//! | `sampler` | `Probe::sample`, and sampling in a linked program |
//! | `workbench`, the default | the inspectors, the commands, captures and experiments |

#![warn(missing_docs, unreachable_pub)]

// A module uses only those listed before it.

#[cfg(feature = "player")]
mod format;

#[cfg(feature = "player")]
mod spelling;

#[cfg(feature = "workbench")]
mod signals;

#[cfg(feature = "workbench")]
mod children;

mod instrument;

#[cfg(feature = "workbench")]
mod project;

mod state;

pub mod spatial;

mod notes;

pub mod optimiser;

pub mod profile;

#[cfg(feature = "sampler")]
mod sampler;

mod store;

#[cfg(feature = "player")]
pub mod knobs;

mod governor;

mod link;

pub mod probe;

#[cfg(feature = "player")]
pub mod draw;

#[cfg(feature = "player")]
pub mod assets;

#[cfg(feature = "player")]
pub mod engine;

#[cfg(feature = "player")]
pub mod kit;

#[cfg(feature = "player")]
pub mod prelude;

#[cfg(feature = "player")]
pub mod games;

#[cfg(feature = "player")]
pub mod capture;

#[cfg(feature = "player")]
pub mod render;

#[cfg(feature = "player")]
mod audio;

#[cfg(feature = "player")]
pub mod session;

#[cfg(feature = "player")]
pub mod debug;

#[cfg(feature = "workbench")]
pub mod experiment;

#[cfg(feature = "player")]
mod target;

#[cfg(feature = "player")]
mod window;

#[cfg(feature = "workbench")]
mod ui;

#[cfg(feature = "workbench")]
mod cli;

#[cfg(feature = "player")]
mod workbench;

#[cfg(test)]
mod testing;

// The tests share a file with those in `tests`, which know the crate by its name.
#[cfg(test)]
extern crate self as framelab;

pub use instrument::{Cancel, Clock, CountingAllocator};
pub use store::{CaptureInfo, FileError};
#[cfg(feature = "workbench")]
pub use ui::Offscreen;
#[cfg(feature = "player")]
pub use workbench::Workbench;

#[cfg(all(doctest, feature = "workbench"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/builds.md")]
#[doc = include_str!("../docs/debugging.md")]
#[doc = include_str!("../docs/link.md")]
#[doc = include_str!("../docs/own-game.md")]
#[doc = include_str!("../docs/probe.md")]
#[doc = include_str!("../docs/profiling.md")]
#[doc = include_str!("../docs/guides/ci.md")]
struct ManualExamples;
