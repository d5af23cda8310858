//! Each game's state hash is pinned, since stored recordings replay only while it holds.

use crate::binary::framelab;

/// Each preset, and its hash after 900 ticks on autopilot.
const PINNED: [(&str, &str); 10] = [
    ("tanks", "813951dd9b24c101"),
    ("tanks-waves", "aac184234f336112"),
    ("swarm", "937b340c12dec08d"),
    ("particles", "40c6f5ab4a98180e"),
    ("world", "64a4ef3396fc137b"),
    ("shapes", "b22cfb62081557a7"),
    ("scene", "5aec5829d6dd36a2"),
    ("flappy", "63e12a0e63d8052e"),
    ("circle-war", "5fb4dddbcefa1688"),
    ("bouncers", "d9c98ffdfb1b8c80"),
];

#[test]
fn every_game_reaches_its_pinned_hash() {
    for (preset, hash) in PINNED {
        let report = framelab(".", &format!("run {preset} --ticks 900 --json")).json();
        assert_eq!(report["state_hash"], hash, "{preset}");
    }
}
