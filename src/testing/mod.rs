//! What the unit tests of several modules need.

#[path = "../../tests/all/common.rs"]
mod common;
mod peak_memory;
#[path = "../../tests/all/planted_bugs.rs"]
#[allow(unreachable_pub, reason = "the tests in that folder use it too")]
mod planted_bugs;

pub(crate) use common::*;
pub(crate) use peak_memory::with_peak_bytes;
pub(crate) use planted_bugs::{Belt, belt};

use crate::capture::{Author, EntityEdit, LogEvent, Report};
use crate::engine::{Input, PoolId};
use crate::instrument::Cancel;
use crate::session::{Runner, Scenario, Simulation};

/// The figures of a built-in preset's run without a window.
pub(crate) fn report(preset: &str, assignments: &[&str], ticks: u64) -> Report {
    capture(&scenario(preset, assignments), ticks).report()
}

/// A runner before the scenario's first tick, on the real clock.
pub(crate) fn runner(scenario: &Scenario) -> Runner {
    Runner::start(scenario, puffin::now_ns, Cancel::default()).unwrap()
}

/// A built-in preset before its first tick.
pub(crate) fn start(preset: &str, assignments: &[&str]) -> Simulation {
    runner(&scenario(preset, assignments)).simulation
}

/// Runs some ticks with the same input, and returns the state after them.
pub(crate) fn play(game: &mut Simulation, input: Input, ticks: u32) -> serde_json::Value {
    game.inject(Author::User, LogEvent::Input(Some(input)))
        .unwrap();
    for _ in 0..ticks {
        game.step().unwrap();
    }
    game.world.state()
}

/// The id of the pool that a game declares under this name.
pub(crate) fn pool_id(game: &Simulation, name: &str) -> PoolId {
    game.kind
        .pools
        .iter()
        .find(|pool| pool.name == name)
        .unwrap()
        .id
}

/// Changes some fields of one entity, as the inspector does.
pub(crate) fn edit(game: &mut Simulation, pool_name: &str, row: usize, changes: serde_json::Value) {
    let id = pool_id(game, pool_name);
    let pool = game.world.pool(id);
    let mut fields = pool.fields(row);
    for (name, value) in changes.as_object().unwrap() {
        fields[name] = value.clone();
    }
    let edit = EntityEdit {
        pool: pool_name.into(),
        handle: pool.handle(row),
        fields,
        hash_before: None,
    };
    game.inject(Author::User, LogEvent::Edit(edit)).unwrap();
}
