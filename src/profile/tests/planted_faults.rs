//! A game with planted faults, on a clock that only the game moves.

use std::sync::Arc;

use crate::draw::DrawList;
use crate::engine::{Declare, Entity, Framing, Game, Pool, Scene};
use crate::experiment::{Allowance, Rerun};
use crate::profile::Profile;
use crate::session::{Catalog, Fork, Headless, Scenario};
use crate::spatial::Aabb;
use crate::testing::{bare_game, fake_now_ns, spent};

/// The pool's first capacity. One crumb is spawned a tick, so the pool grows in this tick.
const GROWTH_TICK: u64 = 500;

#[derive(Clone, serde::Serialize)]
struct Planted {
    crumbs: Pool<Crumb>,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Crumb;

impl Entity for Crumb {
    fn bounds(&self) -> Aabb {
        Aabb::default()
    }
}

impl Game for Planted {
    bare_game!("planted");
    type Settings = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.pool("crumbs", |game| &mut game.crumbs);
        d.system("spawn", |game, _| {
            let is_full = game.crumbs.len() == GROWTH_TICK as usize;
            spent(if is_full { 6.0 } else { 0.2 });
            game.crumbs.spawn(Crumb);
        });
        // A load that steps up and stays is no spike.
        d.system("physics", |_, tick| {
            spent(if tick.number < 700 { 2.0 } else { 6.0 });
        });
        d.system("cleanup", |_, tick| {
            spent(if is_cleanup(tick.number) { 14.0 } else { 0.1 });
        });
    }

    fn new(_: u64, (): &()) -> Self {
        Self {
            crumbs: Pool::growing(GROWTH_TICK as usize),
        }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

/// Whether the slow cleanup runs in this tick.
fn is_cleanup(tick: u64) -> bool {
    tick % 180 == 90
}

fn planted_scenario() -> Scenario {
    let catalog = Catalog::default().game::<Planted>();
    catalog.load("planted").unwrap()
}

/// The profile of 900 frames of the game, a tick each.
fn planted_profile() -> Profile {
    let headless = Headless {
        clock: fake_now_ns,
        ..Headless::of(900)
    };
    headless.run(&planted_scenario()).capture.profile
}

/// Runs the frame of one tick again, as if it had first taken `recorded_ms`.
fn rerun(tick: u64, recorded_ms: f64) -> Rerun {
    let profile = planted_profile();
    let frame = profile.frame(tick).unwrap();
    let allocations = frame.counter(profile.names.find("allocations").unwrap());

    let fork = Fork {
        ticks: tick..tick + 1,
        ..planted_scenario().into()
    };
    let allowance = Allowance {
        clock: Some(fake_now_ns),
        ..Allowance::seconds(5.0)
    };
    Rerun::of(&fork, recorded_ms, allocations, &allowance).unwrap()
}

#[test]
fn a_periodic_sweep_a_pools_growth_and_a_stall_are_each_called_what_they_are() {
    let mut profile = planted_profile();
    for frame in &mut profile.frames {
        let interval_ms = match frame.index {
            333 => 80,
            // The frame after a slow one comes late, which is no stall.
            index if index > 0 && is_cleanup(index - 1) => 31,
            _ => 17,
        };
        Arc::make_mut(frame).interval_ns = Some(interval_ms * 1_000_000);
    }

    let spikes = profile.spikes();
    let sentences: Vec<&str> = spikes.iter().map(|group| group.sentence.as_str()).collect();
    assert_eq!(
        sentences,
        [
            "every 180 frames, `cleanup` takes 14.0 ms instead of 0.100",
            "once, in frame 333, a stall outside the game: the work is as usual, \
             but the frame comes after 80.0 ms instead of 17.0",
            "once, in frame 500, the pool `crumbs` grows, and `spawn` takes 6.00 ms instead of 0.200",
        ]
    );
}

#[test]
fn running_a_slow_frame_again_shows_real_work_and_reproduces_its_allocations() {
    let growth = rerun(GROWTH_TICK, 8.1);

    assert!(growth.is_real_work(), "{growth:?}");
    assert!(growth.allocations.unwrap() > 0.0, "{growth:?}");
    assert_eq!(growth.allocations, growth.recorded_allocations);
}

#[test]
fn a_frame_whose_time_does_not_come_back_is_called_a_hiccup() {
    let hiccup = rerun(40, 4.0);

    assert!(!hiccup.is_real_work(), "{hiccup:?}");
    assert!(hiccup.sentence().contains("hiccup"), "{hiccup:?}");
    assert_eq!(hiccup.cost.p50_ms, 2.3);
}

#[test]
fn allocations_that_do_not_come_back_are_told_of() {
    let with_other_allocations = Rerun {
        recorded_allocations: Some(9.0),
        ..rerun(40, 4.0)
    };

    let sentence = with_other_allocations.sentence();
    assert!(sentence.contains("cannot be reproduced"), "{sentence}");
}
