use std::sync::mpsc::{Sender, channel};

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::context::ContextBuilder;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use super::Mixer;

/// All but the null one, which would pretend that there is a device.
const BACKENDS: [Backend; 9] = [
    Backend::Wasapi,
    Backend::DSound,
    Backend::CoreAudio,
    Backend::PulseAudio,
    Backend::Alsa,
    Backend::Jack,
    Backend::Sndio,
    Backend::Audio4,
    Backend::Oss,
];

/// Plays a mixer on the default device until it is dropped.
pub struct Speaker {
    _alive: Sender<()>,
}

impl Speaker {
    /// Opens the device, which can take a moment, or says why there is none.
    pub fn open(mixer: Mixer) -> Result<Self, String> {
        let ((alive, dropped), (report, opened)) = (channel::<()>(), channel());
        // A device must stay on the thread that opened it.
        std::thread::spawn(move || {
            // Without a card, ALSA would fill stderr with complaints of its own.
            let backends = BACKENDS
                .into_iter()
                .filter(|backend| *backend != Backend::Alsa || std::path::Path::new("/dev/snd").exists());
            let device = ContextBuilder::new().preferred_backends(backends).build().and_then(|context| {
                let mut builder = DeviceBuilder::playback().f32();
                builder.context(&context).playback_channels(2).sample_rate(SampleRate::Sr48000);
                let mut device = builder.with_callback(move |_, out| mixer.mix(out.as_chunks_mut().0, 48_000))?;
                device.device_start().map(|()| device)
            });
            if report.send(device.as_ref().map(drop).map_err(ToString::to_string)).is_ok() && device.is_ok() {
                let _ = dropped.recv();
            }
        });
        opened.recv().map_err(|error| error.to_string())?.map(|()| Self { _alive: alive })
    }
}
