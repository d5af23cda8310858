//! Scopes from threads that a game starts itself.

use crate::experiment::{Allowance, compare};
use crate::knobs::KnobValues;
use crate::prelude::*;
use crate::session::{Catalog, Fork, Scenario};
use crate::testing::{alone, bare_game, capture, runner};

const TICKS_WITHOUT_WORKER: u64 = 19;

/// A game that starts a thread with one scope in each tick, from tick 20 on.
#[derive(Clone, serde::Serialize)]
struct Threaded {
    workers_started: u64,
}

impl Game for Threaded {
    bare_game!("threaded");
    type Settings = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.system("delegate", |game, tick| {
            if tick.number >= TICKS_WITHOUT_WORKER {
                let worker = std::thread::spawn(|| {
                    puffin::profile_scope!("own worker");
                });
                worker.join().unwrap();
                game.workers_started += 1;
            }
        });
    }

    fn new(_: u64, (): &()) -> Self {
        Self { workers_started: 0 }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

#[test]
fn scopes_from_a_games_own_threads_reach_runs_and_experiments_and_do_not_pile_up() {
    // Such scopes go to whichever session asks first, so no other test may be running.
    let ran = alone("experiment::tests::own_threads::with_no_other_test_running")
        .output()
        .unwrap();
    assert!(ran.status.success(), "{ran:?}");

    let printed = String::from_utf8_lossy(&ran.stdout);
    assert!(printed.contains("1 passed"), "{ran:?}");
}

#[test]
#[ignore = "the test above runs it in a process of its own"]
fn with_no_other_test_running() {
    let catalog = Catalog::default().game::<Threaded>();
    let scenario = catalog.load("threaded").unwrap();

    assert_a_run_counts_every_scope(&scenario);
    assert_a_comparison_times_the_scope(&scenario);
    assert_skipped_ticks_leave_no_scopes(&scenario);
}

fn assert_a_run_counts_every_scope(scenario: &Scenario) {
    let scopes = capture(scenario, 60).report().scopes;
    let worker = scopes.iter().find(|scope| scope.name == "own worker");
    assert_eq!(worker.unwrap().count, 41);
}

fn assert_a_comparison_times_the_scope(scenario: &Scenario) {
    let fork = Fork {
        ticks: 30..60,
        ..Fork::from(scenario.clone())
    };
    let unchanged = KnobValues::new();
    let allowance = Allowance::usually(0.5);
    let comparison = compare(&fork, &unchanged, &unchanged, &allowance, &mut drop).unwrap();

    let scopes = comparison.scopes;
    let worker = scopes.iter().find(|scope| scope.name == "own worker");
    assert!(worker.unwrap().b_ms > 0.0);
}

fn assert_skipped_ticks_leave_no_scopes(scenario: &Scenario) {
    let mut runner = runner(scenario);
    runner.skip_to(200).unwrap();
    let frame = runner.frame(1, 0.0).unwrap();

    let worker = runner.recorder.names().find("own worker").unwrap();
    let worker_spans = frame.spans.iter().filter(|span| span.name == worker);
    assert_eq!(worker_spans.count(), 1);
}
