//! The workbench's window.
//!
//! Each module uses only those listed before it: `state`; `saving`; `action`, `command` and
//! `context`; `widgets`; `panels`; `dock` and `chrome`; `app`; `offscreen`.

mod action;
mod app;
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

pub(crate) use app::open_window;
pub use offscreen::Offscreen;
