//! The usual mistakes, each planted in a system that begins at tick 20.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use framelab::experiment::{Allowance, Claim, check, compare};
use framelab::prelude::*;
use framelab::session::live::{Command, Live};
use framelab::session::{Catalog, Fork, Runner, Scenario};

use crate::support::{bare_game, capture, framelab, wait_until};

#[derive(Clone, serde::Serialize)]
struct Sloppy {
    total: u64,
    #[serde(skip)]
    shared: Arc<AtomicU64>,
}

#[derive(Clone)]
struct Mistakes {
    mistake: &'static str,
    shortcut: bool,
}

impl Default for Mistakes {
    fn default() -> Self {
        Self {
            mistake: "none",
            shortcut: false,
        }
    }
}

thread_local!(static GENERATOR: Cell<u64> = const { Cell::new(1) });

impl Game for Sloppy {
    bare_game!("sloppy");
    type Settings = Mistakes;
    type Scratch = u64;

    fn declare(d: &mut Declare<Self>) {
        d.workload(
            "mistake",
            [
                "none",
                "hash-map",
                "clock",
                "thread-local",
                "shared",
                "scratch",
                "dishonest",
                "threads",
            ],
            |s| &mut s.mistake,
        );
        d.technique("shortcut", [false, true], |s| &mut s.shortcut);
        d.system("before", |game, _| game.total = game.total.wrapping_mul(3));
        d.system("culprit", |game, tick| {
            game.total ^= match tick.settings.mistake {
                _ if tick.number < 19 => 1,
                "hash-map" => (0..50)
                    .collect::<HashSet<u64>>()
                    .into_iter()
                    .fold(0, |sum: u64, key| sum.wrapping_mul(51).wrapping_add(key)),
                "clock" => std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64,
                "thread-local" => GENERATOR.replace(
                    GENERATOR
                        .get()
                        .wrapping_mul(6_364_136_223_846_793_005)
                        .wrapping_add(1),
                ),
                "shared" => game.shared.fetch_add(1, Relaxed),
                "scratch" => std::mem::replace(tick.scratch, tick.number),
                "dishonest" => tick.settings.shortcut.into(),
                "threads" => std::thread::spawn(|| {
                    puffin::profile_scope!("own worker");
                })
                .join()
                .map_or(0, |()| 1),
                _ => 1,
            }
        });
        d.system("after", |game, _| game.total = game.total.wrapping_add(1));
    }

    fn new(seed: u64, _: &Mistakes) -> Self {
        Self {
            total: seed,
            shared: Arc::default(),
        }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

fn sloppy(mistake: &str) -> Scenario {
    Catalog::default()
        .game::<Sloppy>()
        .load("sloppy")
        .unwrap()
        .with(&[format!("mistake={mistake}")])
        .unwrap()
}

#[test]
fn check_names_the_claim_the_system_and_the_tick() {
    let fault = |mistake| {
        check(&sloppy(mistake), 60, &Allowance::seconds(600.0))
            .unwrap()
            .into_iter()
            .find_map(|finding| Some((finding.claim, finding.fault?)))
    };
    assert_eq!(fault("none"), None);
    for mistake in ["hash-map", "clock", "thread-local"] {
        assert_eq!(
            fault(mistake),
            Some((Claim::Determinism, (20, "culprit"))),
            "{mistake}"
        );
    }
    for mistake in ["shared", "scratch"] {
        assert_eq!(
            fault(mistake),
            Some((Claim::Rewind, (23, "culprit"))),
            "{mistake}"
        );
    }
    assert_eq!(
        fault("dishonest"),
        Some((
            Claim::Exact("shortcut".into(), true.into()),
            (20, "culprit")
        ))
    );
    let passed = framelab(".", "check bouncers --ticks 30");
    assert!(
        passed.code == 0
            && passed
                .stdout
                .contains("ok, over 30 ticks: broad_phase=grid"),
        "{}",
        passed.stdout
    );
}

#[test]
fn a_game_that_is_not_deterministic_keeps_its_timings_and_is_told_what_it_loses() {
    let live = Live::start(sloppy("clock"), true, || ());
    [
        Command::Step(50),
        Command::Checkpoint,
        Command::Step(1),
        Command::Seek(5),
        Command::Step(45),
    ]
    .into_iter()
    .for_each(|command| live.send(command));
    wait_until(|| live.poll().is_settled);
    assert!(live.poll().trouble.unwrap().contains("not deterministic"));
    assert_eq!(
        live.capture()
            .report()
            .scopes
            .iter()
            .find(|scope| scope.name == "culprit")
            .unwrap()
            .count,
        96
    );
}

#[test]
fn scopes_from_a_games_own_threads_reach_runs_and_experiments_and_do_not_pile_up() {
    // Such scopes go to whichever session asks first, so no other test may be running.
    let ran = crate::support::alone("check::own_threads")
        .output()
        .unwrap();
    assert!(
        ran.status.success() && String::from_utf8_lossy(&ran.stdout).contains("1 passed"),
        "{ran:?}"
    );
}

#[test]
#[ignore = "the test above runs it in a process of its own"]
fn own_threads() {
    let game = sloppy("threads");
    let report = capture(&game, 60).report();
    assert_eq!(
        report
            .scopes
            .iter()
            .find(|scope| scope.name == "own worker")
            .unwrap()
            .count,
        41
    );
    let fork = Fork {
        ticks: 30..60,
        ..game.clone().into()
    };
    let compared = compare(
        &fork,
        &Default::default(),
        &Default::default(),
        &Allowance::usually(0.5),
        &mut drop,
    )
    .unwrap();
    assert!(
        compared
            .scopes
            .iter()
            .any(|scope| scope.name == "own worker" && scope.b_ms > 0.0)
    );
    let mut runner = Runner::start(&game, puffin::now_ns, Default::default()).unwrap();
    runner.skip_to(200).unwrap();
    let frame = runner.frame(1, 0.0).unwrap();
    let worker = runner.recorder.names().find("own worker");
    assert_eq!(
        frame
            .spans
            .iter()
            .filter(|span| Some(span.name) == worker)
            .count(),
        1
    );
}
