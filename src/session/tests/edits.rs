//! Replaying the edits in a log.

use serde_json::json;

use crate::session::Scenario;
use crate::testing::{edit, hash, scenario, start};

#[test]
fn an_edit_finds_its_entity_where_a_technique_hands_out_other_handles() {
    let mut immediate = start("circle-war", &["entities=200"]);
    for _ in 0..400 {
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
    assert_eq!(hash(&deferred, 401), expected);
}
