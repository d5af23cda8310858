//! Mixing sounds, and finding a device for them.

mod mixer;
#[cfg(target_os = "linux")]
mod speaker;
