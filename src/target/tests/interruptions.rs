//! Ticks and seeks that do not reach their end, because they are slow or they panic.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::state_hash;
use crate::prelude::*;
use crate::session::{Catalog, Headless, Scenario};
use crate::target::testing::{ask, host, set_knob, settle};
use crate::target::{Connection, Request};
use crate::testing::{bare_game, hash, scenario, wait_until};

#[test]
fn brute_force_on_a_huge_swarm_can_be_taken_back() {
    let swarm = scenario("swarm", &["entities=200000"]);
    let game = host(swarm.clone());
    ask(&game, Request::Step { ticks: 2 });
    ask(&game, set_knob("broad_phase", "brute"));
    game.send(Request::Step { ticks: 1 });
    wait_until(|| game.status().busy.is_some());

    let taken_back = ask(&game, set_knob("broad_phase", "sweep"));
    assert_eq!(
        taken_back.tick, 2,
        "the slow tick must be abandoned, not finished"
    );
    assert_eq!(taken_back.trouble, None);

    ask(&game, Request::Step { ticks: 1 });
    assert_eq!(state_hash(&game), hash(&swarm, 3));
}

/// A game that panics halfway through its sixth tick, after one system has changed the state.
#[derive(Clone, serde::Serialize)]
struct Fragile {
    /// `EARLY` or `LATE` for each system that has run.
    systems_run: Vec<u32>,
}

const EARLY: u32 = 1;
const LATE: u32 = 2;

impl Game for Fragile {
    bare_game!("fragile");
    type Settings = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        // This one is declared first, and its priority must make it run second.
        d.system("late", |game, tick| {
            assert_eq!(game.systems_run.last(), Some(&EARLY));
            assert!(tick.number < 5, "broke at {}", tick.number);
            game.systems_run.push(LATE);
        })
        .priority(1);
        d.system("early", |game, _| game.systems_run.push(EARLY));
    }

    fn new(_: u64, (): &()) -> Self {
        Self {
            systems_run: Vec::new(),
        }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

fn fragile() -> Scenario {
    let catalog = Catalog::default().game::<Fragile>();
    catalog.load("fragile").unwrap()
}

#[test]
fn a_panic_stops_a_hosted_game_at_its_last_whole_tick_and_keeps_the_capture() {
    let game = host(fragile());
    let stopped = ask(&game, Request::Step { ticks: 20 });
    assert_eq!(stopped.tick, 5);
    let trouble = stopped.trouble.unwrap().to_string();
    let start = format!("at tick 5, the game panicked: broke at 5, at {}:", file!());
    assert!(trouble.starts_with(&start), "{trouble}");
    assert_eq!(state_hash(&game), hash(&fragile(), 5));
    assert_eq!(game.capture().profile.frames.len(), 5);
}

#[test]
fn a_panic_in_a_run_without_a_window_keeps_the_capture() {
    let finished = Headless::of(20).run(&fragile());
    assert_eq!(finished.capture.profile.frames.len(), 5);
}

/// One gate for each test that uses [`Gated`], because tests run at the same time.
static IS_GATE_SHUT: [AtomicBool; 2] = [const { AtomicBool::new(false) }; 2];

/// A game whose eleventh tick lasts for as long as its gate is shut.
#[derive(Clone, serde::Serialize)]
struct Gated {
    /// A position in `IS_GATE_SHUT`, which is given as the seed.
    gate: usize,
}

impl Game for Gated {
    bare_game!("gated");
    type Settings = bool;
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.technique("fast", [false, true], |fast| fast);
        d.system("wait", |game, tick| {
            if tick.number != 10 {
                return;
            }
            let cancel = &tick.space.workers().cancel;
            while IS_GATE_SHUT[game.gate].load(Relaxed) && !cancel.is_raised() {
                std::thread::sleep(Duration::from_millis(1));
            }
        });
    }

    fn new(seed: u64, _: &bool) -> Self {
        Self {
            gate: seed as usize,
        }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

/// A game that is stuck on its way to tick 20, with a change waiting.
fn change_during_a_slow_seek(gate: usize) -> Connection {
    let mut gated = Catalog::default().game::<Gated>().load("gated").unwrap();
    gated.seed = gate as u64;
    let game = host(gated);
    ask(&game, Request::Step { ticks: 25 });
    ask(&game, Request::Seek { tick: 0 });

    IS_GATE_SHUT[gate].store(true, Relaxed);
    game.send(Request::Seek { tick: 20 });
    game.send(set_knob("fast", true));
    // By then, a frame as slow as this would have given way to the change.
    wait_until(|| {
        let busy = game.status().busy;
        busy.is_some_and(|busy| busy.duration.as_millis() > 400)
    });
    game
}

#[test]
fn a_change_made_during_a_seek_applies_at_the_tick_asked_for() {
    let gate = 0;
    let game = change_during_a_slow_seek(gate);
    IS_GATE_SHUT[gate].store(false, Relaxed);
    settle(&game);

    let run = game.capture().run.clone().unwrap();
    assert_eq!(run.log[0].tick, 20);
}

#[test]
fn a_seek_that_is_stopped_takes_its_change_with_it() {
    let gate = 1;
    let game = change_during_a_slow_seek(gate);

    let stopped = ask(&game, Request::Abort);
    assert_eq!(stopped.tick, 10);
    assert_eq!(stopped.reach, 0..25);
    assert_eq!(stopped.settings["fast"], false.into());
    let trouble = stopped.trouble.unwrap().to_string();
    assert!(trouble.contains("was not made"), "{trouble}");
}
