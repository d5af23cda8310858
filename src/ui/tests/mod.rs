//! The window, driven as a user would through egui_kittest.

mod fake_target;
