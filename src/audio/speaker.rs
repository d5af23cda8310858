//! Finds an audio device and keeps a mixer playing on it.

use std::path::Path;
use std::sync::mpsc::{Sender, channel};

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use super::Mixer;

/// The backends to try, in order. It leaves out the null one, which pretends to be a device, and
/// JACK, which complains on stderr when it is off.
const BACKENDS: [Backend; 8] = [
    Backend::Wasapi,
    Backend::DSound,
    Backend::CoreAudio,
    Backend::PulseAudio,
    Backend::Alsa,
    Backend::Sndio,
    Backend::Audio4,
    Backend::Oss,
];

/// Plays a mixer on the default device until it is dropped.
pub(crate) struct Speaker {
    /// Nothing is sent: the device's thread ends when this is dropped.
    _alive: Sender<()>,
}

impl Speaker {
    /// Opens the device, if there is one. That can take a moment.
    pub(crate) fn open(mixer: Mixer) -> Option<Self> {
        let (alive_sender, alive_receiver) = channel::<()>();
        let (opened_sender, opened_receiver) = channel();

        // A device must stay on the thread that opened it.
        std::thread::spawn(move || {
            let device = start_any_device(&mixer);
            let is_open = device.is_some();
            if opened_sender.send(is_open).is_ok() && is_open {
                // This returns once the speaker is dropped.
                let _ = alive_receiver.recv();
            }
        });

        let is_open = opened_receiver.recv().ok()?;
        if !is_open {
            return None;
        }
        Some(Self {
            _alive: alive_sender,
        })
    }
}

/// Starts `mixer` playing through the first backend that has a device.
fn start_any_device(mixer: &Mixer) -> Option<Device<f32>> {
    for backend in BACKENDS {
        // Without a card, ALSA would fill stderr with complaints of its own.
        if backend == Backend::Alsa && !Path::new("/dev/snd").exists() {
            continue;
        }
        if let Some(device) = start_device(backend, mixer.clone()) {
            return Some(device);
        }
    }
    None
}

fn start_device(backend: Backend, mixer: Mixer) -> Option<Device<f32>> {
    // Each backend has its own context: miniaudio hands a failed one's leftover pointers to the next.
    let context = ContextBuilder::new()
        .preferred_backends([backend])
        .build()
        .ok()?;

    let mut builder = DeviceBuilder::playback().f32();
    builder
        .context(&context)
        .playback_channels(2)
        .sample_rate(SampleRate::Sr48000);
    let mut device = builder
        .with_callback(move |_, samples| {
            let (frames, _) = samples.as_chunks_mut();
            mixer.mix(frames, 48_000);
        })
        .ok()?;

    device.device_start().ok()?;
    Some(device)
}
