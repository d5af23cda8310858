//! The samples that the mixer makes of a sound of three frames.

use std::sync::Arc;

use crate::assets::Sound;
use crate::audio::Mixer;
use crate::engine::Cue;

const RAMP_RATE: u32 = 100;

/// A rising sound, at full loudness and in the middle.
fn ramp() -> Cue {
    let sound = Sound {
        frames: vec![[0.2; 2], [0.4; 2], [0.8; 2]],
        rate: RAMP_RATE,
    };
    Cue {
        sound: Arc::new(sound),
        loudness: 1.0,
        pan: 0.0,
    }
}

/// Plays the cues together, and returns seven frames of the mix, to four decimal places.
fn mix(cues: Vec<Cue>, volume: f32, rate: u32) -> Vec<[f32; 2]> {
    let mixer = Mixer::default();
    mixer.set_volume(volume);
    for cue in cues {
        mixer.play(cue);
    }

    // The buffer starts with rubbish and is filled in pieces, as a device's is.
    let mut frames = vec![[9.0; 2]; 7];
    for piece in frames.chunks_mut(2) {
        mixer.mix(piece, rate);
    }
    assert_eq!(mixer.voices(), 0);

    for sample in frames.as_flattened_mut() {
        *sample = (*sample * 1e4).round() / 1e4;
    }
    frames
}

fn left_side(frames: &[[f32; 2]]) -> Vec<f32> {
    frames.iter().map(|&[left, _]| left).collect()
}

#[test]
fn sounds_are_added_each_with_its_loudness_and_pan() {
    let on_the_left = Cue {
        pan: -1.0,
        ..ramp()
    };
    let quiet = Cue {
        loudness: 0.5,
        ..ramp()
    };
    let frames = mix(vec![on_the_left, quiet], 0.5, RAMP_RATE);
    assert_eq!(
        frames[..4],
        [[0.15, 0.05], [0.3, 0.1], [0.6, 0.2], [0.0, 0.0]]
    );
}

#[test]
fn a_sound_is_resampled_to_the_devices_rate() {
    let frames = mix(vec![ramp()], 1.0, 2 * RAMP_RATE);
    assert_eq!(left_side(&frames), [0.2, 0.3, 0.4, 0.6, 0.8, 0.4, 0.0]);
}

#[test]
fn the_sum_is_limited_to_full_scale() {
    let frames = mix(vec![ramp(), ramp(), ramp()], 1.0, RAMP_RATE);
    assert_eq!(left_side(&frames)[..3], [0.6, 1.0, 1.0]);
}

#[test]
fn a_volume_of_zero_is_silent() {
    assert_eq!(mix(vec![ramp()], 0.0, RAMP_RATE), [[0.0; 2]; 7]);
}
