use std::hint::black_box;
use std::time::Instant;

use framelab::prelude::*;
use framelab::probe::Probe;

use crate::{median, timed_ms};

/// About 20 µs that no clock decides.
fn work() {
    black_box((0..18_000_u64).fold(1_u64, |state, step| {
        black_box(state ^ step).wrapping_mul(31)
    }));
}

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

pub fn cost() {
    let folder = tempfile::tempdir().expect("a folder");
    let path = folder.path().join("probe.framelab");
    let mean_ms = |mut probe: Probe| median((0..300).map(|_| frame_ms(&mut probe)).collect());
    let round = |_| {
        puffin::set_scopes_on(false);
        (
            mean_ms(Probe::off()),
            mean_ms(Probe::record(&path).expect("a file")),
        )
    };
    let rounds: Vec<_> = (0..9).map(round).collect();
    let (off_ms, extra_ms) = (
        median(rounds.iter().map(|round| round.0).collect()),
        median(rounds.iter().map(|(off, on)| on - off).collect()),
    );
    println!(
        "a frame of {off_ms:.2} ms with 50 scopes: {:+.1} µs, {:.2}% of 1 ms",
        extra_ms * 1e3,
        extra_ms * 100.0
    );

    let (mut off, start) = (Probe::off(), Instant::now());
    (0..1_000_000).for_each(|_| black_box(&mut off).frame());
    println!(
        "switched off: {:.1} ns a call",
        start.elapsed().as_secs_f64() * 1e3
    );

    let rng = &mut SimRng::seed_from_u64(1);
    let boxes: Vec<Aabb> = (0..10_000)
        .map(|_| {
            Aabb::around(
                random_point(rng, [0.0, 0.0, 1e4, 1e4].into()),
                Vec2::splat(9.0),
            )
        })
        .collect();
    let mut probe = Probe::record(&path).expect("a file");
    let frame = |_| {
        std::thread::sleep(std::time::Duration::from_millis(15));
        frame_ms(&mut probe);
        timed_ms(|| probe.boxes(boxes.iter().copied())) * 1e3
    };
    let mut times_us: Vec<f64> = (0..500).map(frame).collect();
    times_us.sort_by(f64::total_cmp);
    println!(
        "10,000 boxes at 60 fps: mean {:.0} µs, median {:.0}, p95 {:.0}",
        times_us.iter().sum::<f64>() / 500.0,
        times_us[250],
        times_us[475]
    );
}
