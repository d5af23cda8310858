//! The window's sound. The device is opened when there is first something to hear.

use std::thread::JoinHandle;

use crate::audio::{Mixer, Speaker};

#[derive(Default)]
enum Device {
    #[default]
    NotNeededYet,
    /// Opening can take a moment, so it is done on a thread of its own.
    Opening(JoinHandle<Option<Speaker>>),
    Open {
        _speaker: Speaker,
    },
    Absent,
}

/// There is no device to play sound on.
#[derive(Debug, thiserror::Error)]
#[error("There is no sound device, so the games are silent")]
pub(crate) struct NoSoundDevice;

#[derive(Default)]
pub(crate) struct Sound {
    pub(crate) mixer: Mixer,
    device: Device,
}

impl Sound {
    pub(crate) const USUAL_VOLUME: f32 = 0.5;

    /// Sets the volume, from 0 to 1, and opens the device if that is due. Fails at most once.
    pub(crate) fn update(&mut self, volume: f32) -> Result<(), NoSoundDevice> {
        self.mixer.set_volume(volume);
        self.device = match std::mem::take(&mut self.device) {
            Device::NotNeededYet if volume > 0.0 && self.mixer.voices() > 0 => {
                let mixer = self.mixer.clone();
                Device::Opening(std::thread::spawn(|| Speaker::open(mixer)))
            }
            Device::Opening(thread) if thread.is_finished() => {
                let Ok(Some(speaker)) = thread.join() else {
                    self.device = Device::Absent;
                    return Err(NoSoundDevice);
                };
                Device::Open { _speaker: speaker }
            }
            unchanged => unchanged,
        };
        Ok(())
    }
}
