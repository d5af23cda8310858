//! Going back in a hosted game, and playing on from there.

use glam::vec2;
use serde_json::json;

use super::{key_down, state_hash};
use crate::engine::{Key, PoolId};
use crate::target::testing::{ask, host, set_knob};
use crate::target::{Connection, EntityId, Reply, Request};
use crate::testing::scenario;

const STAGE_TICKS: u64 = 66;

/// Where a game stood at the end of a stage.
struct StageEnd {
    tick: u64,
    hash: String,
}

fn play_a_stage(game: &Connection) -> StageEnd {
    let all_but_last = ask(
        game,
        Request::Step {
            ticks: STAGE_TICKS - 1,
        },
    );
    assert_eq!(all_but_last.trouble, None);

    let tick = ask(game, Request::Step { ticks: 1 }).tick;
    let hash = state_hash(game);
    StageEnd { tick, hash }
}

/// Picks a tank, and makes it a heavy one in the corner.
fn edit_a_tank(game: &Connection) {
    let point = vec2(400.0, 100.0);
    ask(game, Request::Pick { point, reach: 1e4 });
    let [Reply::Picked(Some(picked))] = game.take_replies()[..] else {
        panic!("nothing was picked");
    };

    let entity = EntityId {
        pool: PoolId::new(0),
        handle: picked.handle,
    };
    let fields = json!({
        "model": "heavy",
        "position": [20.0, 20.0],
        "heading": "down",
        "speed": 3.0,
        "health": 3,
        "reload_ticks": 0,
        "shield_ticks": 0,
        "rapid_fire_ticks": 0,
        "resolve_ticks": 0,
        "driving": true,
        "firing": false,
        "blocked": false,
        "moved": [0.0, 0.0],
    });
    game.send(Request::Edit {
        entity,
        pointer: String::new(),
        value: fields,
    });
}

/// Plays six stages, with one of each kind of change that the log holds between them.
fn play_with_every_kind_of_change(game: &Connection) -> Vec<StageEnd> {
    let mut ends = vec![play_a_stage(game)];

    game.send(key_down(Key::W));
    game.send(key_down(Key::Space));
    ends.push(play_a_stage(game));

    game.send(set_knob("time_slicing", true));
    ends.push(play_a_stage(game));

    game.send(set_knob("optimiser", "ladder"));
    ends.push(play_a_stage(game));

    edit_a_tank(game);
    ends.push(play_a_stage(game));
    ends.push(play_a_stage(game));
    ends
}

#[test]
fn rewinding_and_playing_on_gives_the_original_hashes() {
    let game = host(scenario(
        "tanks",
        &["budget_ms=0.001", "optimise_gameplay=true"],
    ));
    let ends = play_with_every_kind_of_change(&game);
    assert_eq!(
        game.status().progress.settings["ai_interval"],
        4.into(),
        "the optimiser must have changed the game's state"
    );

    for end in ends.iter().rev() {
        let rewound = ask(&game, Request::Seek { tick: end.tick });
        assert_eq!(rewound.tick, end.tick);
        assert_eq!(state_hash(&game), end.hash, "back at tick {}", end.tick);
    }

    for end in &ends[1..] {
        let played_on = ask(&game, Request::Step { ticks: STAGE_TICKS });
        assert_eq!(played_on.tick, end.tick);
        assert_eq!(state_hash(&game), end.hash, "again at tick {}", end.tick);
    }
}

/// How many of the capture's frames lie on the way to where the game now stands.
fn count_frames_with_ticks(game: &Connection) -> usize {
    let frames = &game.capture().profile.frames;
    frames.iter().filter(|frame| frame.ticks.is_some()).count()
}

#[test]
fn a_change_in_the_past_begins_a_new_future() {
    let game = host(scenario("swarm", &[]));
    ask(&game, Request::Step { ticks: 90 });
    ask(&game, Request::Seek { tick: 40 });

    let changed = ask(&game, set_knob("entities", 50));
    assert_eq!(changed.reach, 0..40);
    assert_eq!(count_frames_with_ticks(&game), 40);

    ask(&game, Request::Step { ticks: 50 });
    let new_hash = state_hash(&game);
    ask(&game, Request::Seek { tick: 0 });
    ask(&game, Request::Seek { tick: 90 });
    assert_eq!(state_hash(&game), new_hash);
    assert_eq!(game.capture().profile.frames.len(), 140);
}

/// The value of the tanks' burst knob once a request has been handled.
fn debris_after(game: &Connection, request: Request) -> String {
    ask(game, request).settings["debris"].to_string()
}

#[test]
fn a_burst_ends_after_a_rewind_into_it_and_is_gone_after_one_to_before_it() {
    let game = host(scenario("tanks", &[]));
    ask(&game, Request::Step { ticks: 20 });
    ask(&game, Request::Burst);
    ask(&game, Request::Step { ticks: 200 });

    // A change in the middle of the burst begins a new future, in which it still ends on time.
    ask(&game, Request::Seek { tick: 100 });
    assert_eq!(debris_after(&game, set_knob("renderer", "mesh")), "300");
    let lasting = game.status().progress.lasting_settings();
    assert_eq!(lasting["debris"], 1.into());
    assert_eq!(debris_after(&game, Request::Step { ticks: 100 }), "300");
    assert_eq!(debris_after(&game, Request::Step { ticks: 1 }), "1");

    // A change before both bursts begins a future in which neither's end resets the knob.
    ask(&game, Request::Burst);
    ask(&game, Request::Step { ticks: 5 });
    ask(&game, Request::Seek { tick: 150 });
    ask(&game, Request::Seek { tick: 10 });
    assert_eq!(debris_after(&game, set_knob("debris", 7)), "7");
    assert_eq!(debris_after(&game, Request::Step { ticks: 400 }), "7");
}
