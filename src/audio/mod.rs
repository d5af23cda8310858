//! Plays sounds on a device. Only a live session at its newest tick is ever given a mixer.

#[cfg_attr(
    all(windows, target_env = "gnu"),
    allow(dead_code, reason = "no device asks for sound")
)]
mod mixer;
#[cfg_attr(all(windows, target_env = "gnu"), path = "no_speaker.rs")]
mod speaker;
#[cfg(test)]
mod tests;

pub(crate) use mixer::Mixer;
pub(crate) use speaker::Speaker;
