//! The window's sound. The device is opened when there is first something to hear.

use egui::Ui;

use super::Bench;
use super::actions::Action;
use crate::audio::{Mixer, Speaker};

#[derive(Default)]
pub(super) struct Sound {
    pub mixer: Mixer,
    is_asked_for: bool,
    speaker: Option<Speaker>,
}

impl Bench {
    pub(super) fn update_sound(&mut self) {
        let (mixer, is_muted) = (self.sound.mixer.clone(), self.preferences.is_muted);
        mixer.set_volume(if is_muted {
            0.0
        } else {
            self.preferences.volume
        });
        if !is_muted && mixer.voices() > 0 && !std::mem::replace(&mut self.sound.is_asked_for, true)
        {
            self.in_background("Opening the sound device…".into(), false, || {
                let speaker = Speaker::open(mixer);
                Box::new(|bench| {
                    bench.message = speaker
                        .is_none()
                        .then(|| Ok("There is no sound device, so the games are silent".into()));
                    bench.sound.speaker = speaker;
                })
            });
        }
    }
}

pub(super) fn menu(ui: &mut Ui, bench: &mut Bench) {
    Action::Mute.button(ui, bench);
    ui.add(egui::Slider::new(&mut bench.preferences.volume, 0.0..=1.0).text("volume"));
}
