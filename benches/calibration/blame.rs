//! On a busy machine: are planted spikes found, and is any system blamed for time that it did not take?

use std::hint::black_box;
use std::time::Duration;

use framelab::games::swarm::{self, Swarm};
use framelab::prelude::*;
use framelab::session::{Catalog, Headless};

const FRAMES: u64 = 9000;
/// Each planted spike comes once in this many ticks.
const PERIOD_TICKS: u64 = 450;
/// The steps of an empty loop that take about 5 ms.
const BUSY_STEPS: u64 = 15_000_000;
const SLEEP: Duration = Duration::from_millis(5);

/// A system that is slow once in every period.
struct PlantedSpike {
    system: &'static str,
    /// The tick of the period in which the system is slow.
    phase: u64,
}

impl PlantedSpike {
    fn is_due(&self, tick: u64) -> bool {
        tick % PERIOD_TICKS == self.phase
    }
}

const BUSY_SPIKE: PlantedSpike = PlantedSpike {
    system: "sweep_up",
    phase: 100,
};
const SLEEP_SPIKE: PlantedSpike = PlantedSpike {
    system: "autosave",
    phase: 333,
};
const PLANTED_SPIKES: [PlantedSpike; 2] = [BUSY_SPIKE, SLEEP_SPIKE];

/// About 0.3 ms of real work a frame, with 5 ms more of work and a sleep of 5 ms now and then.
#[derive(Clone, serde::Serialize)]
struct Spiky(Swarm);

impl Game for Spiky {
    const NAME: &'static str = "spiky";
    type Settings = ();
    type Cosmetic = ();
    type Scratch = ();

    fn declare(declare: &mut Declare<Self>) {
        declare.system("physics", |Self(swarm), _| swarm.drift(1.0));
        declare.system("collision", |Self(swarm), tick| {
            let (boxes, _) = swarm.bounds();
            tick.space.pairs(boxes);
        });
        declare.system(BUSY_SPIKE.system, |_, tick| {
            if BUSY_SPIKE.is_due(tick.number) {
                for step in 0..BUSY_STEPS {
                    black_box(step);
                }
            }
        });
        declare.system(SLEEP_SPIKE.system, |_, tick| {
            if SLEEP_SPIKE.is_due(tick.number) {
                std::thread::sleep(SLEEP);
            }
        });
    }

    fn new(seed: u64, (): &()) -> Self {
        let settings = swarm::Settings {
            entities: 25_000,
            ..Default::default()
        };
        Self(Swarm::new(seed, &settings))
    }

    fn framing(&self, lag: f32) -> Framing {
        self.0.framing(lag)
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

/// Whether a spike was planted in this scope and frame.
fn is_planted(scope: Option<&str>, frame: u64) -> bool {
    PLANTED_SPIKES
        .iter()
        .any(|spike| scope == Some(spike.system) && spike.is_due(frame))
}

/// Runs the game once, and prints what its spikes were put down to.
pub fn print() {
    let scenario = Catalog::default()
        .game::<Spiky>()
        .load("spiky")
        .expect("a known game");
    let run = Headless::of(FRAMES).run(&scenario);

    let mut found = 0;
    let mut machine = 0;
    let mut wrong = 0;
    for group in run.capture.profile.spikes() {
        for &frame in &group.frames {
            if is_planted(group.scope.as_deref(), frame) {
                found += 1;
            } else if group.is_machine() {
                machine += 1;
            } else if frame != 0 {
                // The first frame really is slow: it fills the buffers.
                wrong += 1;
            }
        }
    }

    let planted = FRAMES / PERIOD_TICKS * PLANTED_SPIKES.len() as u64;
    println!(
        "of {FRAMES} frames: {found} of {planted} planted spikes found, \
         {machine} put down to the machine, {wrong} wrongly blamed"
    );
}
