//! A visual debugging and profiling workbench for 2D games.
//!
//! Implement [`Game`](prelude::Game) and hand it to `Workbench` to get the window and every
//! command. [`spatial`] and [`optimiser`] also stand alone, with `default-features = false`.
//!
//! A module uses only those listed before it.

#![warn(missing_docs)]
#![cfg_attr(not(feature = "workbench"), allow(dead_code, unused_imports, reason = "the workbench uses the rest"))]

mod spelling;

pub mod instrument;

pub mod spatial;

pub mod draw;

pub mod optimiser;

pub mod engine;

pub mod prelude;

pub mod games;

pub mod profile;

pub use instrument::CountingAllocator;

#[cfg(feature = "workbench")]
mod format;

#[cfg(feature = "workbench")]
pub mod capture;

#[cfg(feature = "workbench")]
pub mod render;

#[cfg(feature = "workbench")]
pub mod session;

#[cfg(feature = "workbench")]
pub mod experiment;

#[cfg(feature = "workbench")]
pub mod ui;

#[cfg(feature = "workbench")]
mod cli;

#[cfg(feature = "workbench")]
pub use cli::Workbench;
