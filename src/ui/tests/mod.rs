//! The window, driven as a user would through egui_kittest.

mod debugging;
mod entities;
mod fake_target;
mod harness;
mod history;
mod input;
mod knobs;
mod layout;
mod monkey;
mod opening;
mod profiling;
mod quitting;
mod saving;
mod spatial;
mod stored_boxes;
