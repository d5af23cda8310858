//! What the probe adds to a game's frame.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use framelab::prelude::*;
use framelab::probe::Probe;

use crate::{median, timed_ms};

pub fn cost() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("probe.framelab");
    print_recording_cost(&path);
    print_cost_when_off();
    print_cost_of_boxes(&path);
}

/// About 20 µs of work that no clock decides.
fn work() {
    let mut state = 1_u64;
    for step in 0..18_000 {
        state = black_box(state ^ step).wrapping_mul(31);
    }
    black_box(state);
}

/// Runs a frame of 50 scopes, and returns its time.
fn frame_ms(probe: &mut Probe) -> f64 {
    timed_ms(|| {
        probe.frame();
        puffin::profile_scope!("frame");
        for _ in 0..49 {
            puffin::profile_scope!("system");
            work();
        }
        probe.count("enemies", 12.0);
    })
}

fn median_frame_ms(mut probe: Probe) -> f64 {
    median((0..300).map(|_| frame_ms(&mut probe)))
}

fn print_recording_cost(path: &Path) {
    let mut plain_ms = Vec::new();
    let mut added_ms = Vec::new();
    for _ in 0..9 {
        puffin::set_scopes_on(false);
        let off_ms = median_frame_ms(Probe::off());
        let on_ms = median_frame_ms(Probe::record(path).expect("a file"));
        plain_ms.push(off_ms);
        added_ms.push(on_ms - off_ms);
    }
    let added_ms = median(added_ms);
    println!(
        "a frame of {:.2} ms with 50 scopes: {:+.1} µs, {:.2}% of 1 ms",
        median(plain_ms),
        added_ms * 1e3,
        added_ms * 100.0
    );
}

fn print_cost_when_off() {
    const CALLS: u32 = 1_000_000;
    let mut probe = Probe::off();
    let total_ms = timed_ms(|| {
        for _ in 0..CALLS {
            black_box(&mut probe).frame();
        }
    });
    println!(
        "switched off: {:.1} ns a call",
        total_ms * 1e6 / f64::from(CALLS)
    );
}

fn print_cost_of_boxes(path: &Path) {
    const FRAMES: usize = 500;
    let mut rng = SimRng::seed_from_u64(1);
    let world = Aabb::from([0.0, 0.0, 1e4, 1e4]);
    let mut boxes = Vec::new();
    for _ in 0..10_000 {
        boxes.push(Aabb::around(
            random_point(&mut rng, world),
            Vec2::splat(9.0),
        ));
    }

    let mut probe = Probe::record(path).expect("a file");
    let mut times_us = Vec::new();
    for _ in 0..FRAMES {
        std::thread::sleep(Duration::from_millis(15));
        frame_ms(&mut probe);
        times_us.push(timed_ms(|| probe.boxes(boxes.iter().copied())) * 1e3);
    }
    times_us.sort_by(f64::total_cmp);
    println!(
        "10,000 boxes at 60 fps: mean {:.0} µs, median {:.0}, p95 {:.0}",
        times_us.iter().sum::<f64>() / FRAMES as f64,
        times_us[FRAMES / 2],
        times_us[FRAMES * 95 / 100]
    );
}
