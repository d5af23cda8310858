//! A game that is not deterministic cannot be experimented on, but can still be profiled.

use std::time::UNIX_EPOCH;

use crate::prelude::*;
use crate::session::Catalog;
use crate::target::Request;
use crate::target::testing::{ask, host};
use crate::testing::bare_game;

const DETERMINISTIC_TICKS: u64 = 19;

/// A game that mixes the time of day into its state, from tick 20 on.
#[derive(Clone, serde::Serialize)]
struct ClockReader {
    total: u64,
}

impl Game for ClockReader {
    bare_game!("clock-reader");
    type Settings = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.system("culprit", |game, tick| {
            if tick.number >= DETERMINISTIC_TICKS {
                let now_ns = UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64;
                game.total = game.total.wrapping_add(now_ns);
            }
        });
    }

    fn new(seed: u64, (): &()) -> Self {
        Self { total: seed }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

#[test]
fn a_game_that_is_not_deterministic_keeps_its_timings_and_is_told_what_it_loses() {
    let catalog = Catalog::default().game::<ClockReader>();
    let connection = host(catalog.load("clock-reader").unwrap());

    // The checkpoint keeps a hash of tick 50, which the second pass does not match.
    connection.send(Request::Step { ticks: 50 });
    connection.checkpoint();
    connection.send(Request::Step { ticks: 1 });
    connection.send(Request::Seek { tick: 5 });
    let progress = ask(&connection, Request::Step { ticks: 45 });

    let trouble = progress.trouble.unwrap().to_string();
    assert!(trouble.contains("not deterministic"), "{trouble}");

    let scopes = connection.capture().report().scopes;
    let culprit = scopes.iter().find(|scope| scope.name == "culprit").unwrap();
    assert_eq!(culprit.count, 50 + 1 + 45);
}
