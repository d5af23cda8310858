//! What the probe adds to a game's frame.

use std::hint::black_box;
use std::path::Path;
use std::time::Duration;

use framelab::prelude::*;
use framelab::probe::Probe;

use crate::{median, timed_ms};

const SCOPES: usize = 50;
const FRAMES_PER_ROUND: usize = 300;
const ROUNDS: usize = 9;
/// The probe's cost is also given as a share of a frame this long.
const REFERENCE_FRAME_MS: f64 = 1.0;

pub fn print_costs() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("probe.framelab");
    print_recording_cost(&path);
    print_cost_when_off();
    print_cost_of_boxes(&path);
}

/// A fixed amount of arithmetic, which takes about 20 µs.
fn work() {
    let mut state = 1_u64;
    for step in 0..18_000 {
        state = black_box(state ^ step).wrapping_mul(31);
    }
    black_box(state);
}

/// Runs a frame of [`SCOPES`] scopes, one of which holds the others, and returns its time.
fn frame_ms(probe: &mut Probe) -> f64 {
    timed_ms(|| {
        probe.frame();
        puffin::profile_scope!("frame");
        for _ in 1..SCOPES {
            puffin::profile_scope!("system");
            work();
        }
        probe.count("enemies", 12.0);
    })
}

fn median_frame_ms(mut probe: Probe) -> f64 {
    median((0..FRAMES_PER_ROUND).map(|_| frame_ms(&mut probe)))
}

fn print_recording_cost(path: &Path) {
    let mut off_times_ms = Vec::new();
    let mut added_times_ms = Vec::new();
    for _ in 0..ROUNDS {
        // The last round's probe has turned them on.
        puffin::set_scopes_on(false);
        let off_ms = median_frame_ms(Probe::off());
        let on_ms = median_frame_ms(Probe::record(path).expect("a file"));
        off_times_ms.push(off_ms);
        added_times_ms.push(on_ms - off_ms);
    }
    let added_ms = median(added_times_ms);
    println!(
        "a frame of {:.2} ms with {SCOPES} scopes: {:+.1} µs, {:.2}% of {REFERENCE_FRAME_MS} ms",
        median(off_times_ms),
        added_ms * 1e3,
        added_ms / REFERENCE_FRAME_MS * 100.0
    );
}

fn print_cost_when_off() {
    let enemies = [1.0, 2.0];
    let times_ns = [
        call_ns(Probe::frame),
        call_ns(|probe| _ = black_box(probe.technique("pairs", ["brute", "grid"]))),
        call_ns(|probe| _ = black_box(probe.workload("enemies", 1..=100, 5))),
        call_ns(|probe| probe.show_all("enemies", enemies)),
    ];
    println!("switched off, ns a call of frame, technique, workload and show_all: {times_ns:.1?}");
}

fn call_ns(call: impl Fn(&mut Probe)) -> f64 {
    const CALLS: u32 = 10_000_000;
    let mut probe = Probe::off();
    let total_ms = timed_ms(|| {
        for _ in 0..CALLS {
            call(black_box(&mut probe));
        }
    });
    total_ms * 1e6 / f64::from(CALLS)
}

fn random_boxes(count: usize) -> Vec<Aabb> {
    let mut rng = SimRng::seed_from_u64(1);
    let world = Aabb::from([0.0, 0.0, 10_000.0, 10_000.0]);
    let half_size = Vec2::splat(9.0);
    (0..count)
        .map(|_| Aabb::around(random_point(&mut rng, world), half_size))
        .collect()
}

fn print_cost_of_boxes(path: &Path) {
    const FRAMES: usize = 500;
    let boxes = random_boxes(10_000);
    let mut probe = Probe::record(path).expect("a file");
    let mut times_us = Vec::new();
    for _ in 0..FRAMES {
        // With the frame's own millisecond this makes about 60 a second. Only the boxes are timed.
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
