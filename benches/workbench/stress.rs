//! Samples a game that allocates, locks, panics and starts threads, at the highest rate.

use std::hint::black_box;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use framelab::experiment::{Allowance, profile};
use framelab::prelude::*;
use framelab::session::{Catalog, Fork};

const MINUTES: u64 = 10;

#[derive(Clone, serde::Serialize)]
struct Unruly(u64);

fn misbehave(shared: &Mutex<Vec<String>>, depth: u32) {
    if depth > 0 {
        black_box([depth; 64]);
        return misbehave(black_box(shared), black_box(depth - 1));
    }
    for item in 0..20 {
        let mut texts = shared.lock().expect("no thread panics with it");
        texts.push("x".repeat(item * 1000));
    }
    assert!(std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err());
    drop(black_box(std::backtrace::Backtrace::force_capture()));
}

impl Game for Unruly {
    const NAME: &'static str = "unruly";
    type Settings = ();
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.system("misbehave", |game, _| {
            let shared = Mutex::default();
            std::thread::scope(|scope| {
                for depth in [0, 20, 1500] {
                    let shared = &shared;
                    scope.spawn(move || misbehave(shared, depth));
                }
                misbehave(&shared, 5);
            });
            game.0 += 1;
        });
    }

    fn new(_: u64, (): &()) -> Self {
        Self(0)
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole([0.0, 0.0, 64.0, 64.0].into())
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

pub fn sample_unruly_game() {
    let scenario = Catalog::default()
        .game::<Unruly>()
        .load("unruly")
        .expect("a game");
    let mut fork = Fork::from(scenario);
    fork.ticks = 0..20;
    let start = Instant::now();
    let mut frames = 0;
    let mut samples = 0;
    while start.elapsed() < Duration::from_mins(MINUTES) {
        let profiled =
            profile(&fork, None, &Allowance::usually(10.0), &mut drop).expect("a profile");
        frames += profiled.frames_run;
        samples += profiled.capture.profile.samples().count();
    }
    println!("{MINUTES} minutes ended well, after {frames} frames and {samples} samples");
}
