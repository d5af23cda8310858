//! `check` finds the usual mistakes, each planted in a system that begins to make it at tick 20.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::UNIX_EPOCH;

use framelab::experiment::{Allowance, Claim, Finding, check};
use framelab::prelude::*;
use framelab::session::Catalog;

use crate::binary::framelab;
use crate::common::bare_game;

const TICKS_WITHOUT_MISTAKE: u64 = 19;

const MISTAKES: [&str; 7] = [
    "none",
    "hash-map",
    "clock",
    "thread-local",
    "shared",
    "scratch",
    "dishonest",
];

/// A game that makes whichever mistake its knob names.
#[derive(Clone, serde::Serialize)]
struct Sloppy {
    total: u64,
    /// A snapshot shares this with the game, where it should have a copy.
    #[serde(skip)]
    shared: Arc<AtomicU64>,
}

#[derive(Clone)]
struct Settings {
    mistake: &'static str,
    /// A technique that is declared exact. Under the mistake `dishonest`, it is not.
    shortcut: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mistake: "none",
            shortcut: false,
        }
    }
}

/// A number that depends on the order in which a hash set gives its keys.
fn number_from_hash_order() -> u64 {
    let keys: HashSet<u64> = (0..50).collect();
    let mut number = 0_u64;
    for key in keys {
        number = number.wrapping_mul(51).wrapping_add(key);
    }
    number
}

/// The next number of a random generator that is not a field of the game.
fn number_from_thread_local() -> u64 {
    const MULTIPLIER: u64 = 6_364_136_223_846_793_005;
    thread_local! {
        static GENERATOR: Cell<u64> = const { Cell::new(1) };
    }

    let number = GENERATOR.get();
    GENERATOR.set(number.wrapping_mul(MULTIPLIER).wrapping_add(1));
    number
}

impl Sloppy {
    fn make_mistake(&mut self, tick: &mut Tick<'_, Self>) {
        let mistake = if tick.number < TICKS_WITHOUT_MISTAKE {
            "none"
        } else {
            tick.settings.mistake
        };
        self.total ^= match mistake {
            "hash-map" => number_from_hash_order(),
            "clock" => UNIX_EPOCH.elapsed().unwrap().as_nanos() as u64,
            "thread-local" => number_from_thread_local(),
            "shared" => self.shared.fetch_add(1, Ordering::Relaxed),
            "scratch" => std::mem::replace(tick.scratch, tick.number),
            "dishonest" => u64::from(tick.settings.shortcut),
            _ => 1,
        };
    }
}

impl Game for Sloppy {
    bare_game!("sloppy");
    type Settings = Settings;
    type Scratch = u64;

    fn declare(d: &mut Declare<Self>) {
        d.workload("mistake", MISTAKES, |s| &mut s.mistake);
        d.technique("shortcut", [false, true], |s| &mut s.shortcut);
        d.system("before", |game, _| game.total = game.total.wrapping_mul(3));
        d.system("culprit", Self::make_mistake);
        d.system("after", |game, _| game.total = game.total.wrapping_add(1));
    }

    fn new(seed: u64, _: &Settings) -> Self {
        Self {
            total: seed,
            shared: Arc::default(),
        }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

/// Checks the game that makes `mistake`, and returns the first finding that has a fault.
fn first_faulty_finding(mistake: &str) -> Option<Finding> {
    let sloppy = Catalog::default().game::<Sloppy>().load("sloppy").unwrap();
    let scenario = sloppy.with(&[format!("mistake={mistake}")]).unwrap();

    let findings = check(&scenario, 60, &Allowance::seconds(600.0)).unwrap();
    findings.into_iter().find(|finding| finding.fault.is_some())
}

#[test]
fn a_game_without_mistakes_has_no_fault() {
    assert_eq!(first_faulty_finding("none"), None);
}

#[test]
fn a_system_that_is_not_deterministic_is_named_with_its_tick() {
    for mistake in ["hash-map", "clock", "thread-local"] {
        let finding = first_faulty_finding(mistake).expect(mistake);
        assert_eq!(finding.claim, Claim::Determinism, "{mistake}");
        assert_eq!(finding.fault, Some((20, "culprit")), "{mistake}");
    }
}

#[test]
fn a_system_with_state_that_snapshots_miss_is_named_with_its_tick() {
    for mistake in ["shared", "scratch"] {
        let finding = first_faulty_finding(mistake).expect(mistake);
        assert_eq!(finding.claim, Claim::Rewind, "{mistake}");
        assert_eq!(finding.fault, Some((23, "culprit")), "{mistake}");
    }
}

#[test]
fn a_technique_that_is_not_exact_is_named_with_its_system_and_tick() {
    let finding = first_faulty_finding("dishonest").unwrap();
    assert_eq!(finding.claim, Claim::Exact("shortcut".into(), true.into()));
    assert_eq!(finding.fault, Some((20, "culprit")));
}

#[test]
fn the_command_passes_a_sound_game_and_says_what_it_checked() {
    let ran = framelab(".", "check bouncers --ticks 30");
    let printed = ran.stdout;
    assert_eq!(ran.code, 0, "{printed}");
    assert!(
        printed.contains("ok, over 30 ticks: broad_phase=grid"),
        "{printed}"
    );
}
