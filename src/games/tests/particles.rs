//! The rules of Particles.

use glam::vec2;

use super::{list, mouse_down_at, number};
use crate::testing::{play, start};

#[test]
fn a_click_adds_fifty_sparks_where_it_lands() {
    let mut game = start("particles", &["entities=1"]);
    let state = play(&mut game, mouse_down_at(vec2(5.0, 5.0)), 3);

    let sparks = list(&state["sparks"]);
    assert_eq!(sparks.len(), 50);
    for spark in sparks {
        assert!(number(&spark["position"][0]) < 15.0, "{spark}");
    }
}
