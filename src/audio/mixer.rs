use std::sync::Arc;

use parking_lot::Mutex;

use crate::engine::Cue;

const MAX_VOICES: usize = 16;

#[derive(Default)]
struct Voices {
    /// Each with its place in its sound, in frames. The oldest comes first.
    playing: Vec<(Cue, f64)>,
    volume: f32,
}

/// Adds up the sounds that are playing. Clones share it. It starts at a volume of 0.
#[derive(Clone, Default)]
pub struct Mixer(Arc<Mutex<Voices>>);

impl Mixer {
    /// From 0, which is mute, to 1.
    pub fn set_volume(&self, volume: f32) {
        self.0.lock().volume = volume.clamp(0.0, 1.0);
    }

    /// Starts a sound, in place of the oldest if too many are playing. While mute it does nothing.
    pub fn play(&self, cue: Cue) {
        let Voices { playing, volume } = &mut *self.0.lock();
        if *volume == 0.0 {
            return;
        }
        playing.drain(..(playing.len() + 1).saturating_sub(MAX_VOICES));
        playing.push((cue, 0.0));
    }

    /// How many sounds are playing.
    pub fn voices(&self) -> usize {
        self.0.lock().playing.len()
    }

    /// Fills `out` with the next left and right samples, at `rate` frames a second.
    pub fn mix(&self, out: &mut [[f32; 2]], rate: u32) {
        let Voices { playing, volume } = &mut *self.0.lock();
        out.fill([0.0; 2]);
        playing.retain_mut(
            |(
                Cue {
                    sound,
                    loudness,
                    pan,
                },
                place,
            )| {
                let (gains, step) = (
                    [1.0 - *pan, 1.0 + *pan].map(|side| side.clamp(0.0, 1.0) * *loudness * *volume),
                    f64::from(sound.rate) / f64::from(rate),
                );
                for mixed in &mut *out {
                    let [from, to] = [0, 1].map(|next| {
                        sound
                            .frames
                            .get(*place as usize + next)
                            .copied()
                            .unwrap_or_default()
                    });
                    (0..2).for_each(|side| {
                        mixed[side] += (from[side] + (to[side] - from[side]) * place.fract() as f32)
                            * gains[side]
                    });
                    *place += step;
                }
                (*place as usize) < sound.frames.len()
            },
        );
        out.as_flattened_mut()
            .iter_mut()
            .for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
    }
}
