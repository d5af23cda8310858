//! Mixing sounds, and finding a device for them.

mod mixer;
#[cfg(target_os = "linux")]
#[cfg(not(all(windows, target_env = "gnu")))]
mod speaker;
