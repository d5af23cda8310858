//! Holds searches and histories to an oracle that keeps a copy of the game after every system.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};

use super::{Cause, Direction, EntityId, Field, Past, Place, Query, find, find_from, history_of};
use crate::engine::PoolId;
use crate::instrument::Cancel;
use crate::prelude::{
    Aabb, Declare, DrawList, Entity, Framing, Game, Pool, RngExt, Scene, SeedableRng, SimRng,
};
use crate::session::Catalog;
use crate::state::Path;
use crate::testing::runner;

const TICKS: u64 = 40;
const SYSTEMS: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
struct Cell {
    inner: Inner,
    is_red: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Inner {
    value: i32,
}

impl Entity for Cell {
    fn bounds(&self) -> Aabb {
        Aabb::EMPTY
    }
}

/// Each of its systems makes one change at random, so most conditions hold only between two of them.
#[derive(Clone, Serialize)]
struct Dice {
    rng: SimRng,
    roll: i32,
    cells: Pool<Cell>,
}

impl Dice {
    fn change(&mut self) {
        let value = self.rng.random_range(0..10);
        let row = self.rng.random_range(0..4);
        match self.rng.random_range(0..4) {
            0 => self.roll = value,
            1 if row < self.cells.len() => _ = self.cells.despawn(self.cells.handle(row)),
            2 if row < self.cells.len() => self.cells[row].inner.value = value,
            _ => {
                let inner = Inner { value };
                self.cells.spawn(Cell {
                    inner,
                    is_red: row < 2,
                });
            }
        }
    }
}

impl Game for Dice {
    const NAME: &'static str = "dice";
    type Settings = ();
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.pool("cells", |game| &mut game.cells);
        for name in ["first", "second", "third"] {
            d.system(name, |game, _| game.change());
        }
    }

    fn new(seed: u64, (): &()) -> Self {
        Self {
            rng: SimRng::seed_from_u64(seed),
            roll: -1,
            cells: Pool::bounded(4),
        }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole([0.0, 0.0, 64.0, 64.0].into())
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

/// The game at the start and after every system, played without the engine.
fn every_moment(seed: u64) -> Vec<(Place, Dice)> {
    let mut game = Dice::new(seed, &());
    let start = Place {
        tick: 0,
        cause: Cause::Start,
    };
    let mut moments = vec![(start, game.clone())];
    for tick in 1..=TICKS {
        for index in 0..SYSTEMS {
            game.change();
            moments.push((
                Place {
                    tick,
                    cause: Cause::System(index),
                },
                game.clone(),
            ));
        }
    }
    moments
}

/// The same game's past, with a snapshot every `spacing` ticks.
fn past_of(seed: u64, spacing: usize) -> Past {
    let mut scenario = Catalog::default().game::<Dice>().load("dice").unwrap();
    scenario.seed = seed;
    let mut past = Past::of(&scenario, TICKS).unwrap();
    let mut runner = runner(&scenario);
    for tick in (0..=TICKS).step_by(spacing).skip(1) {
        runner.skip_to(tick).unwrap();
        past.snapshots.push(Arc::new(runner.simulation.snapshot()));
    }
    past
}

/// Each condition as it is typed, and as plain code.
fn condition(which: usize, number: i32) -> (String, fn(&Dice, i32) -> bool) {
    match which {
        0 => (format!("roll == {number}"), |game, number| {
            game.roll == number
        }),
        1 => (
            format!("cells.inner.value == {number} && cells.is_red == true"),
            |game, number| {
                game.cells
                    .iter()
                    .any(|cell| cell.inner.value == number && cell.is_red)
            },
        ),
        2 => (
            format!("count(cells) == 0 || (roll > {number} && cells.inner.value < 2)"),
            |game, number| {
                let has_low_cell = game.cells.iter().any(|cell| cell.inner.value < 2);
                game.cells.is_empty() || (game.roll > number && has_low_cell)
            },
        ),
        _ => ("cells.inner.value == roll".into(), |game, _| {
            game.cells.iter().any(|cell| cell.inner.value == game.roll)
        }),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_search_lands_where_the_oracle_first_sees_the_condition_become_true(
        seed: u64, spacing in 1..50_usize, which in 0..4_usize, number in 0..10, from in 0..=TICKS as usize * SYSTEMS,
    ) {
        let (text, holds) = condition(which, number);
        let moments = every_moment(seed);
        let mut onsets = Vec::new();
        let mut was_true = false;
        for (place, game) in &moments {
            if holds(game, number) && !was_true {
                onsets.push(*place);
            }
            was_true = holds(game, number);
        }

        let past = past_of(seed, spacing);
        let query = Query::parse(&text, &past.kind).unwrap();
        let cancel = Cancel::default();
        let from = moments[from].0;
        let search_from = |direction| find_from(&past, &query, from, direction, &cancel).unwrap().found.map(|found| found.place);
        let first = find(&past, &query, &cancel).unwrap().found.map(|found| found.place);
        prop_assert_eq!(first, onsets.first().copied());
        prop_assert_eq!(search_from(Direction::Forwards), onsets.iter().copied().find(|&place| place > from));
        prop_assert_eq!(search_from(Direction::Backwards), onsets.iter().copied().rfind(|&place| place < from));
    }

    #[test]
    fn a_history_has_each_write_that_the_oracle_sees_from_spawn_to_despawn(
        seed: u64, spacing in 1..50_usize, at in 0..=TICKS as usize * SYSTEMS,
    ) {
        let moments = every_moment(seed);
        prop_assume!(!moments[at].1.cells.is_empty());
        let handle = moments[at].1.cells.handle(0);
        let mut expected = Vec::new();
        let mut last_value = None;
        for (place, game) in &moments {
            let value = game.cells.get(handle).map(|cell| i64::from(cell.inner.value));
            if value != last_value {
                expected.push((*place, value));
            }
            last_value = value;
        }

        let field = Field {
            entity: Some(EntityId { pool: PoolId::new(0), handle }),
            path: Path::of(["inner", "value"]),
        };
        let history = history_of(&past_of(seed, spacing), &field, &Cancel::default()).unwrap();
        let writes = history.writes.into_iter().map(|write| (write.place, write.value.and_then(|value| value.as_i64())));
        prop_assert_eq!(writes.collect::<Vec<_>>(), expected);
    }
}
