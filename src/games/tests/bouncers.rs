//! The rules of Bouncers.

use serde_json::json;

use super::{idle, list};
use crate::testing::{edit, start};

#[test]
fn bouncers_rebound_from_walls_and_each_other_and_trade_damage() {
    let mut game = start("bouncers", &["entities=2"]);
    let left =
        json!({"position": [100.0, 300.0], "velocity": [2.0, 0.0], "health": 30, "damage": 3});
    let right =
        json!({"position": [200.0, 300.0], "velocity": [-2.0, 0.0], "health": 30, "damage": 5});
    edit(&mut game, "enemies", 0, left);
    edit(&mut game, "enemies", 1, right);

    let after_meeting = idle(&mut game, 20);
    let left = &after_meeting["enemies"][0];
    assert_eq!(left["velocity"][0], json!(-2.0));
    assert_eq!(left["health"], 25);
    let right = &after_meeting["enemies"][1];
    assert_eq!(right["velocity"][0], json!(2.0));
    assert_eq!(right["health"], 27);

    let after_the_wall = idle(&mut game, 80);
    assert_eq!(after_the_wall["enemies"][0]["velocity"][0], json!(2.0));
    assert_eq!(list(&after_the_wall["balls"]).len(), 60);
}
