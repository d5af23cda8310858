//! Warnings, the memory limit and the automatic frame rate.

use std::sync::Arc;

use framelab::prelude::*;
use framelab::profile::{Profile, Watchdog};
use framelab::session::{AutoRate, Catalog};

use crate::support::{capture, scenario};

/// Keeps 2 kB a tick, and lets go of it all once in `period` ticks.
#[derive(Clone, serde::Serialize)]
struct Hoarder(#[serde(skip)] Vec<Vec<u8>>);

impl Game for Hoarder {
    crate::support::bare_game!("hoarder");
    type Settings = u32;

    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("period", 0..=10_000, |period| period);
        d.system("hoard", |game, tick| {
            game.0.push(vec![1; 2000]);
            game.0
                .retain(|_| !tick.number.is_multiple_of((*tick.settings).into()));
        });
    }

    fn new(_: u64, _: &u32) -> Self {
        Self(Vec::new())
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

fn warnings(profile: &Profile, about: &str) -> Vec<u64> {
    let mut watchdog = Watchdog::default();
    watchdog.update(profile);
    watchdog
        .warnings
        .into_iter()
        .filter(|(_, text)| text.contains(about))
        .map(|(frame, _)| frame)
        .collect()
}

fn hoarding(period: u32, ticks: u64) -> Profile {
    capture(
        &Catalog::default()
            .game::<Hoarder>()
            .load("hoarder")
            .unwrap()
            .with(&[format!("period={period}")])
            .unwrap(),
        ticks,
    )
    .profile
}

#[test]
fn a_leak_warns_once_and_a_saw_tooth_never() {
    assert_eq!(
        [0, 60, 700, 1500].map(|period| warnings(&hoarding(period, 8000), "climbing").len()),
        [1, 0, 0, 0]
    );
}

#[test]
fn each_episode_warns_once_at_its_frame() {
    let mut profile = hoarding(1, 1000);
    for frame in profile.frames.iter_mut().map(Arc::make_mut) {
        let is_slow = (100..300).contains(&frame.index) || (700..800).contains(&frame.index);
        (frame.work_ns, frame.interval_ns) = if is_slow {
            (40_000_000, Some(50_000_000))
        } else {
            (1_000_000, Some(33_400_000))
        };
        frame
            .counters
            .iter_mut()
            .for_each(|sample| sample.value = if frame.index >= 500 { 101e6 } else { 1e6 });
    }
    assert_eq!(
        ["a frame took", "frame rate", "holds"].map(|about| warnings(&profile, about)),
        [vec![100, 700], vec![120, 720], vec![500]]
    );
}

#[test]
fn near_the_memory_limit_pools_shrink_once_and_the_hash_stays() {
    let run = |limit: &str| {
        let mut crowded = scenario("particles", &["entities=100000", "storage=pool", limit]);
        crowded.log.extend(
            [
                (5, "entities", 1000),
                (
                    100,
                    "memory_limit_mb",
                    crowded.settings["memory_limit_mb"].as_number().unwrap() as u32,
                ),
            ]
            .map(|(tick, name, value)| framelab::capture::Entry {
                tick,
                by: framelab::capture::Author::Preset,
                event: framelab::capture::Event::Set(name.into(), value.into()),
            }),
        );
        crowded.settings["memory_limit_mb"] = 200.into();
        capture(&crowded, 130)
    };
    let (roomy, tight) = (run("memory_limit_mb=200"), run("memory_limit_mb=1"));
    let [before, after] = [&roomy, &tight].map(|capture| capture.report().pools[0].stats.bytes);
    let clean_ups: Vec<_> = tight
        .profile
        .frames
        .iter()
        .flat_map(|frame| &frame.markers)
        .filter(|marker| marker.text.contains("freed"))
        .collect();
    assert!(
        after * 2 < before && clean_ups.len() == 1,
        "{before} to {after}, {clean_ups:?}"
    );
    assert_eq!(roomy.report().state_hash, tight.report().state_hash);
}

#[test]
fn the_automatic_rate_is_the_highest_that_is_sustained() {
    let mut rate = AutoRate::default();
    let mut settle = |picture_ms: f64, window_ms: f64| {
        (0..400)
            .for_each(|_| rate.observe(60.0, picture_ms, Some(window_ms.max(1000.0 / rate.fps()))));
        rate.fps()
    };
    assert_eq!(
        [5.0, 18.0, 15.0, 25.0, 90.0, 5.0].map(|picture_ms| settle(picture_ms, 0.0)),
        [60.0, 45.0, 45.0, 30.0, 30.0, 60.0]
    );
    assert_eq!(settle(1.0, 24.0), 45.0, "the window itself is slow");
}
