//! Replaying the edits in a log.

use serde_json::json;

use crate::session::Scenario;
use crate::testing::{edit, hash, scenario, start};

/// Enemies have died by then, and the two ways of removing them have left other handles free.
const TICKS_BEFORE_EDITS: u64 = 400;

#[test]
fn edits_replay_on_the_same_entities_under_deferred_removal() {
    let mut immediate = start("circle-war", &["entities=200", "removal=immediate"]);
    for _ in 0..TICKS_BEFORE_EDITS {
        immediate.step().unwrap();
    }
    for row in 0..5 {
        edit(&mut immediate, "enemies", row, json!({"health": 50}));
    }
    immediate.step().unwrap();
    let expected = format!("{:016x}", immediate.hash().unwrap());

    let deferred = Scenario {
        log: immediate.log().to_vec(),
        ..scenario("circle-war", &["entities=200", "removal=deferred"])
    };
    assert_eq!(hash(&deferred, TICKS_BEFORE_EDITS + 1), expected);
}
