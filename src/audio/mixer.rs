//! Adds the sounds that are playing into one stream of stereo samples.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::engine::Cue;

const MAX_VOICES: usize = 16;

/// A sound that is playing.
struct Voice {
    cue: Cue,
    /// How far into its sound it is. It may lie between two frames.
    position_frames: f64,
}

impl Voice {
    /// Adds the voice's next frames to `out`, resampled to `rate` frames a second.
    fn add_to(&mut self, out: &mut [[f32; 2]], rate: u32, volume: f32) {
        let cue = &self.cue;
        let left_gain = (1.0 - cue.pan).clamp(0.0, 1.0) * cue.loudness * volume;
        let right_gain = (1.0 + cue.pan).clamp(0.0, 1.0) * cue.loudness * volume;
        let gains = [left_gain, right_gain];
        let step_frames = f64::from(cue.sound.rate) / f64::from(rate);
        let frame_or_silence =
            |index: usize| cue.sound.frames.get(index).copied().unwrap_or_default();

        for mixed in out {
            let index = self.position_frames as usize;
            let before = frame_or_silence(index);
            let after = frame_or_silence(index + 1);
            let share = self.position_frames.fract() as f32;
            for side in 0..2 {
                let sample = before[side] + (after[side] - before[side]) * share;
                mixed[side] += sample * gains[side];
            }
            self.position_frames += step_frames;
        }
    }

    fn has_ended(&self) -> bool {
        self.position_frames as usize >= self.cue.sound.frames.len()
    }
}

#[derive(Default)]
struct State {
    /// The oldest comes first.
    voices: Vec<Voice>,
    volume: f32,
}

/// Adds up the sounds that are playing. Clones share it. It starts at a volume of 0.
#[derive(Clone, Default)]
pub(crate) struct Mixer {
    state: Arc<Mutex<State>>,
}

impl Mixer {
    /// Sets the volume, from 0, which is mute, to 1.
    pub(crate) fn set_volume(&self, volume: f32) {
        self.state.lock().volume = volume.clamp(0.0, 1.0);
    }

    /// Starts a sound, in place of the oldest if too many are playing. While mute it does nothing.
    pub(crate) fn play(&self, cue: Cue) {
        let mut state = self.state.lock();
        if state.volume == 0.0 {
            return;
        }

        if state.voices.len() == MAX_VOICES {
            state.voices.remove(0);
        }
        state.voices.push(Voice {
            cue,
            position_frames: 0.0,
        });
    }

    /// How many sounds are playing.
    pub(crate) fn voices(&self) -> usize {
        self.state.lock().voices.len()
    }

    /// Fills `out` with the next left and right samples, at `rate` frames a second.
    pub(crate) fn mix(&self, out: &mut [[f32; 2]], rate: u32) {
        let mut state = self.state.lock();
        let volume = state.volume;

        out.fill([0.0; 2]);
        for voice in &mut state.voices {
            voice.add_to(out, rate, volume);
        }
        state.voices.retain(|voice| !voice.has_ended());

        for sample in out.as_flattened_mut() {
            *sample = sample.clamp(-1.0, 1.0);
        }
    }
}
