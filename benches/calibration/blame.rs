//! On a busy machine: are planted spikes found, and is any system blamed for time that it did not take?

use std::hint::black_box;
use std::time::Duration;

use framelab::games::swarm::{self, Swarm};
use framelab::prelude::*;
use framelab::session::{Catalog, Headless};

const FRAMES: u64 = 9000;
const PERIOD: u64 = 450;
/// Each planted system, and the tick of the period in which it is slow.
const PLANTED: [(&str, u64); 2] = [("sweep_up", 100), ("autosave", 333)];

/// About 0.3 ms of real work a frame, with 5 ms more of work and a sleep of 5 ms now and then.
#[derive(Clone, serde::Serialize)]
struct Spiky(Swarm);

impl Game for Spiky {
    const NAME: &'static str = "spiky";
    type Settings = ();
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.system("physics", |game, _| game.0.drift(1.0));
        d.system("collision", |game, tick| {
            tick.space.pairs(game.0.bounds().0);
        });
        d.system(PLANTED[0].0, |_, tick| {
            if tick.number % PERIOD == PLANTED[0].1 {
                for step in 0..15_000_000_u64 {
                    black_box(step);
                }
            }
        });
        d.system(PLANTED[1].0, |_, tick| {
            if tick.number % PERIOD == PLANTED[1].1 {
                std::thread::sleep(Duration::from_millis(5));
            }
        });
    }

    fn new(seed: u64, (): &()) -> Self {
        Self(Swarm::new(
            seed,
            &swarm::Settings {
                entities: 25_000,
                ..Default::default()
            },
        ))
    }

    fn framing(&self, lag: f32) -> Framing {
        self.0.framing(lag)
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

pub fn print() {
    let scenario = Catalog::default()
        .game::<Spiky>()
        .load("spiky")
        .expect("a known game");
    let mut found = 0;
    let mut wrong = 0;
    let mut machine = 0;
    for group in Headless::of(FRAMES).run(&scenario).capture.profile.spikes() {
        let planted = PLANTED
            .iter()
            .find(|(name, _)| group.scope.as_deref() == Some(name));
        for frame in &group.frames {
            match planted {
                Some((_, tick)) if frame % PERIOD == *tick => found += 1,
                _ if group.is_machine() => machine += 1,
                // The first frame really is slow: it fills the buffers.
                _ if *frame == 0 => {}
                _ => wrong += 1,
            }
        }
    }
    let planted = FRAMES / PERIOD * PLANTED.len() as u64;
    println!(
        "of {FRAMES} frames: {found} of {planted} planted spikes found, {machine} put down to the machine, {wrong} wrongly blamed"
    );
}
