//! A visual debugging and profiling workbench for 2D games.
//!
//! Implement `prelude::Game` and hand it to `Workbench` to get the window and every command.
//! [`spatial`], [`optimiser`] and [`probe`] also stand alone, with `default-features = false`.
//!
//! A module uses only those listed before it. The hidden ones are public for the tests alone.

#![warn(missing_docs)]
#![cfg_attr(
    not(feature = "workbench"),
    allow(dead_code, unused_imports, reason = "the workbench uses the rest")
)]

mod format;

mod spelling;

#[cfg(feature = "workbench")]
mod signals;

pub mod instrument;

pub mod spatial;

pub mod optimiser;

pub mod profile;

pub mod store;

pub mod probe;

#[cfg(feature = "engine")]
pub mod draw;

#[cfg(feature = "engine")]
pub mod assets;

#[cfg(feature = "engine")]
pub mod engine;

#[cfg(feature = "engine")]
pub mod kit;

#[cfg(feature = "engine")]
pub mod prelude;

#[cfg(feature = "engine")]
pub mod games;

#[cfg(feature = "workbench")]
pub mod capture;

#[cfg(feature = "workbench")]
#[doc(hidden)]
pub mod render;

#[cfg(feature = "workbench")]
#[doc(hidden)]
pub mod audio;

#[cfg(feature = "workbench")]
pub mod session;

#[cfg(feature = "workbench")]
pub mod experiment;

#[cfg(feature = "workbench")]
#[doc(hidden)]
pub mod ui;

#[cfg(feature = "workbench")]
mod cli;

#[cfg(feature = "workbench")]
pub use cli::Workbench;
pub use instrument::CountingAllocator;

#[cfg(all(doctest, feature = "workbench"))]
#[doc = include_str!("../README.md")]
struct ReadmeExample;
