//! Planted faults, on a clock that only the game moves.

use std::sync::Arc;

use framelab::experiment::{Allowance, Rerun};
use framelab::prelude::*;
use framelab::profile::Profile;
use framelab::session::{Catalog, Fork, Headless, Scenario};

use crate::support::{fake_now_ns, spent};

#[derive(Clone, serde::Serialize)]
struct Planted(Pool<Crumb>);

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Crumb;

impl Entity for Crumb {
    fn bounds(&self) -> Aabb {
        Aabb::default()
    }
}

impl Game for Planted {
    crate::support::bare_game!("planted");
    type Settings = ();

    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.pool("crumbs", |game| &mut game.0);
        d.system("spawn", |game, _| {
            spent(if game.0.len() == 500 { 6.0 } else { 0.2 });
            game.0.spawn(Crumb);
        });
        // A load that steps up and stays is no spike.
        d.system("physics", |_, tick| {
            spent(if tick.number < 700 { 2.0 } else { 6.0 })
        });
        d.system("cleanup", |_, tick| {
            spent(if tick.number % 180 == 90 { 14.0 } else { 0.1 })
        });
    }

    fn new(_: u64, (): &()) -> Self {
        Self(Pool::growing(500))
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

fn planted() -> (Scenario, Profile) {
    let scenario = Catalog::default()
        .game::<Planted>()
        .load("planted")
        .unwrap();
    let profile = Headless {
        clock: fake_now_ns,
        ..Headless::of(900)
    }
    .run(&scenario)
    .capture
    .profile;
    (scenario, profile)
}

#[test]
fn a_periodic_sweep_a_pools_growth_and_a_stall_are_each_called_what_they_are() {
    let (_, mut profile) = planted();
    for frame in &mut profile.frames {
        // The window shows a slow frame late, which is no stall.
        let late_ms = if frame.index == 333 {
            80
        } else if frame.index % 180 == 91 {
            31
        } else {
            17
        };
        Arc::make_mut(frame).interval_ns = Some(late_ms * 1_000_000);
    }
    assert_eq!(
        profile
            .spikes()
            .into_iter()
            .map(|group| group.sentence)
            .collect::<Vec<_>>(),
        [
            "every 180 frames, `cleanup` takes 14.0 ms instead of 0.100",
            "once, in frame 333, a stall outside the game: the work is as usual, but the frame comes after 80.0 ms instead of 17.0",
            "once, in frame 500, the pool `crumbs` grows, and `spawn` takes 6.00 ms instead of 0.200",
        ]
    );
}

#[test]
fn running_a_frame_again_tells_work_from_a_hiccup_and_reproduces_its_allocations() {
    let (scenario, profile) = planted();
    let again = |tick: u64, recorded_ms: f64| {
        let allocations =
            profile.frames[tick as usize].counter(profile.names.find("allocations").unwrap());
        let allowance = Allowance {
            clock: Some(fake_now_ns),
            ..Allowance::seconds(5.0)
        };
        Rerun::of(
            &Fork {
                ticks: tick..tick + 1,
                ..scenario.clone().into()
            },
            recorded_ms,
            allocations,
            &allowance,
        )
        .unwrap()
    };
    let (growth, hiccup) = (again(500, 8.1), again(40, 4.0));
    assert!(
        growth.is_real_work()
            && growth.allocations > Some(0.0)
            && growth.allocations == growth.recorded_allocations,
        "{growth:?}"
    );
    assert!(
        !hiccup.is_real_work() && hiccup.sentence().contains("hiccup") && hiccup.cost.p50_ms == 2.3,
        "{hiccup:?}"
    );
    assert!(
        Rerun {
            recorded_allocations: Some(9.0),
            ..hiccup
        }
        .sentence()
        .contains("cannot be reproduced")
    );
}

#[test]
fn a_frame_with_more_ticks_than_its_neighbours_is_no_spike() {
    let frame = |index: u64| {
        let ticks = 1 + u64::from(index % 3 == 2);
        Arc::new(framelab::profile::Frame {
            index,
            work_ns: ticks as i64 * 4_000_000,
            ticks: Some(0..ticks),
            ..Default::default()
        })
    };
    assert_eq!(
        Profile {
            frames: (0..90).map(frame).collect(),
            ..Profile::default()
        }
        .spikes(),
        []
    );
}
