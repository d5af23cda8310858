//! Which of a hosted game's sounds reach the viewer's mixer.

use crate::audio::Mixer;
use crate::target::testing::ask;
use crate::target::{Listener, Request, Source, StartMode};
use crate::testing::scenario;

/// Mixes the next second of sound, and returns its highest sample.
fn peak_of_next_second(mixer: &Mixer) -> f32 {
    const RATE: u32 = 48_000;
    let mut frames = vec![[0.0; 2]; RATE as usize];
    mixer.mix(&mut frames, RATE);
    frames.into_iter().flatten().fold(0.0, f32::max)
}

#[test]
fn live_play_is_heard_and_a_replay_is_not() {
    let flappy = scenario("flappy", &[]);
    flappy.kind.assets.load(|| ());
    let mixer = Mixer::default();
    mixer.set_volume(1.0);
    let listener = Listener {
        mixer: mixer.clone(),
        ..Listener::default()
    };
    let game = Source::Game(flappy).connect(StartMode::Paused, listener);

    ask(&game, Request::Step { ticks: 200 });
    assert!(peak_of_next_second(&mixer) > 0.2);

    game.send(Request::Seek { tick: 0 });
    ask(&game, Request::Step { ticks: 200 });
    assert_eq!(peak_of_next_second(&mixer), 0.0);
}
