//! The workbench's window. docs/architecture.md says how its modules stand on each other.

mod action;
mod app;
mod background;
mod chrome;
mod command;
mod context;
mod dock;
mod offscreen;
mod panel_id;
mod panels;
mod saving;
mod slow_taps;
mod state;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;
mod workspace;

pub(crate) use app::{Handover, open_window};
pub use offscreen::Offscreen;
