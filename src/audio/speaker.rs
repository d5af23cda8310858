use std::sync::mpsc::{Sender, channel};

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use super::Mixer;

/// Not the null one, which pretends to be a device, nor JACK, which complains on stderr when it is off.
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
pub struct Speaker {
    _alive: Sender<()>,
}

impl Speaker {
    /// Opens the device, if there is one. That can take a moment.
    pub fn open(mixer: Mixer) -> Option<Self> {
        let ((alive, dropped), (report, opened)) = (channel::<()>(), channel());
        // A device must stay on the thread that opened it.
        std::thread::spawn(move || {
            // Without a card, ALSA would fill stderr with complaints of its own.
            let is_quiet = |backend: &Backend| {
                *backend != Backend::Alsa || std::path::Path::new("/dev/snd").exists()
            };
            // One context for each: miniaudio hands a failed backend's leftover pointers to the next.
            let device = BACKENDS.into_iter().filter(is_quiet).find_map(|backend| {
                let context = ContextBuilder::new()
                    .preferred_backends([backend])
                    .build()
                    .ok()?;
                let (mixer, mut builder) = (mixer.clone(), DeviceBuilder::playback().f32());
                builder
                    .context(&context)
                    .playback_channels(2)
                    .sample_rate(SampleRate::Sr48000);
                let mut device = builder
                    .with_callback(move |_, out| mixer.mix(out.as_chunks_mut().0, 48_000))
                    .ok()?;
                device.device_start().ok().map(|()| device)
            });
            if report.send(device.is_some()).is_ok() && device.is_some() {
                let _ = dropped.recv();
            }
        });
        opened.recv().ok()?.then_some(Self { _alive: alive })
    }
}
