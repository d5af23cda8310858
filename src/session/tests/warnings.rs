//! The warnings about a running game's frame rate and memory.

use std::sync::Arc;

use crate::prelude::*;
use crate::profile::{Profile, Watchdog};
use crate::session::Catalog;
use crate::testing::{bare_game, capture};

/// Keeps 2 kB a tick, and lets go of it all once in `period` ticks, or never if that is 0.
#[derive(Clone, serde::Serialize)]
struct Hoarder {
    #[serde(skip)]
    blocks: Vec<Vec<u8>>,
}

impl Game for Hoarder {
    bare_game!("hoarder");
    type Settings = u32;
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("period", 0..=10_000, |period| period);
        d.system("hoard", |game, tick| {
            game.blocks.push(vec![1; 2000]);
            let period = u64::from(*tick.settings);
            if tick.number.is_multiple_of(period) {
                game.blocks.clear();
            }
        });
    }

    fn new(_: u64, _: &u32) -> Self {
        Self { blocks: Vec::new() }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

fn profile_of_hoarder(period: u32, ticks: u64) -> Profile {
    let catalog = Catalog::default().game::<Hoarder>();
    let hoarder = catalog.load("hoarder").unwrap();
    let hoarder = hoarder.with(&[format!("period={period}")]).unwrap();
    capture(&hoarder, ticks).profile
}

/// The frames that get a warning whose text holds `words`.
fn frames_warned_of(profile: &Profile, words: &str) -> Vec<u64> {
    let mut watchdog = Watchdog::default();
    watchdog.update(profile);
    watchdog
        .warnings
        .into_iter()
        .filter(|(_, text)| text.contains(words))
        .map(|(frame, _)| frame)
        .collect()
}

#[test]
fn a_leak_warns_once() {
    let leak = profile_of_hoarder(0, 8000);
    assert_eq!(frames_warned_of(&leak, "climbing").len(), 1);
}

#[test]
fn a_saw_tooth_of_memory_never_warns() {
    for period in [60, 700, 1500] {
        let saw_tooth = profile_of_hoarder(period, 8000);
        let frames = frames_warned_of(&saw_tooth, "climbing");
        assert!(frames.is_empty(), "period {period}: {frames:?}");
    }
}

#[test]
fn each_episode_warns_once_at_its_frame() {
    let mut profile = profile_of_hoarder(1, 1000);
    for frame in profile.frames.iter_mut().map(Arc::make_mut) {
        let is_slow = (100..300).contains(&frame.index) || (700..800).contains(&frame.index);
        if is_slow {
            frame.work_ns = 40_000_000;
            frame.interval_ns = Some(50_000_000);
        } else {
            frame.work_ns = 1_000_000;
            frame.interval_ns = Some(33_400_000);
        }

        // Memory is the only counter that is judged, so all of them can take its value.
        let memory_bytes = if frame.index >= 500 { 101e6 } else { 1e6 };
        for sample in &mut frame.counters {
            sample.value = memory_bytes;
        }
    }

    assert_eq!(frames_warned_of(&profile, "a frame took"), [100, 700]);
    assert_eq!(frames_warned_of(&profile, "frame rate"), [120, 720]);
    assert_eq!(frames_warned_of(&profile, "holds"), [500]);
}
