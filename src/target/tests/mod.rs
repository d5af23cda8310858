//! The targets, driven through their connections.

mod interruptions;
mod over_bytes;
mod presentation;
mod rewind;
mod shipped;
mod sound;

use super::{Connection, InputChange, Request};
use crate::engine::Key;
use crate::instrument::Cancel;
use crate::knobs::KnobValues;

fn key_down(key: Key) -> Request {
    Request::Input(InputChange::Key { key, is_down: true })
}

/// The hash of a hosted game's present state, in hexadecimal.
fn state_hash(game: &Connection) -> String {
    let fork = game.local_game().unwrap().fork(None).recv().unwrap();
    let copy = fork
        .start(&KnobValues::new(), puffin::now_ns, &Cancel::default())
        .unwrap();
    format!("{:016x}", copy.simulation.hash().unwrap())
}
mod not_deterministic;
