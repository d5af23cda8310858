//! A game that is hosted for a player.

use super::key_down;
use crate::engine::Key;
use crate::target::{Listener, Request, Source, StartMode};
use crate::testing::{scenario, wait_until};

#[test]
fn a_shipped_game_keeps_no_history() {
    let tanks = scenario("tanks", &["target_fps=none"]);
    let game = Source::Game(tanks).connect(StartMode::Shipped, Listener::default());
    game.send(key_down(Key::W));
    game.send(Request::SetSpeed(8.0));
    wait_until(|| game.status().progress.tick > 200);

    assert_eq!(game.status().progress.history_bytes, 0);
    let capture = game.capture();
    assert!(capture.profile.frames.is_empty());
    if let Some(run) = &capture.run {
        assert!(run.log.is_empty());
        assert!(run.hashes.is_empty());
    }
}
