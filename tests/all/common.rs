//! What the unit tests and those in this folder both need. It uses the public API alone.

use std::cell::Cell;
use std::process::Command;
use std::time::{Duration, Instant};

use framelab::capture::Capture;
use framelab::experiment::Allowance;
use framelab::knobs::KnobValues;
use framelab::session::{Catalog, Headless, Scenario};

/// A built-in preset, with knobs set as `KNOB=VALUE`.
pub(crate) fn scenario(preset: &str, assignments: &[&str]) -> Scenario {
    Catalog::built_in()
        .load(preset)
        .unwrap()
        .with(assignments)
        .unwrap()
}

/// Some `KNOB=VALUE` assignments, checked against the scenario's game.
pub(crate) fn settings(scenario: &Scenario, assignments: &[&str]) -> KnobValues {
    let parse = |assignment: &&str| scenario.kind.knobs.parse(assignment).unwrap();
    assignments.iter().map(parse).collect()
}

/// The capture of a run without a window, which must reach its end.
pub(crate) fn capture(scenario: &Scenario, ticks: u64) -> Capture {
    let finished = Headless::of(ticks).run(scenario);
    assert_eq!(finished.halt, None);
    finished.capture
}

/// The state hash after `ticks` ticks, in hexadecimal.
pub(crate) fn hash(scenario: &Scenario, ticks: u64) -> String {
    capture(scenario, ticks).report().state_hash.unwrap()
}

/// This test binary, set to run one ignored test in a process of its own.
pub(crate) fn alone(test: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test, "--ignored", "--nocapture"]);
    command
}

/// Waits for another thread. The limit is only there to end a test that hangs.
pub(crate) fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "gave up waiting"
        );
        std::thread::sleep(Duration::from_millis(2));
    }
}

thread_local! {
    static NOW_NS: Cell<i64> = const { Cell::new(0) };
}

/// A clock that moves only when this thread says that it has [`spent`] time.
pub(crate) fn fake_now_ns() -> i64 {
    NOW_NS.get()
}

/// Moves this thread's fake clock on.
pub(crate) fn spent(ms: f64) {
    NOW_NS.set(NOW_NS.get() + (ms * 1e6).round() as i64);
}

/// An allowance on the fake clock. Every reading takes a little time, so that time passes in games
/// that spend none.
pub(crate) fn pretend(seconds: f64) -> Allowance {
    let clock = || {
        spent(0.0001);
        fake_now_ns()
    };
    Allowance {
        clock: Some(clock),
        ..Allowance::seconds(seconds)
    }
}

/// The items of `Game` that every test game has alike.
macro_rules! bare_game {
    ($name:literal) => {
        const NAME: &'static str = $name;
        type Cosmetic = ();

        fn framing(&self, _: f32) -> Framing {
            Framing::whole([0.0, 0.0, 64.0, 64.0].into())
        }
    };
}
pub(crate) use bare_game;
