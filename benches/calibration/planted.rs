//! A game that can be slowed down by a known share.

use std::time::Instant;

use framelab::games::swarm::{self, Swarm};
use framelab::prelude::*;

/// About 100 µs of real collision detection a tick, then a wait of a known share of that.
#[derive(Clone, serde::Serialize)]
pub struct Planted(Swarm);

/// How long the game waits, in percent of the time that the tick's real work took.
#[derive(Clone)]
pub struct Delays {
    /// The wait in every tick, within the system `work`.
    percent: f32,
    /// The wait in every third tick, within the system `third`.
    third_percent: f32,
}

impl Default for Delays {
    fn default() -> Self {
        // This is how scripts/calibrate makes a slower build.
        let percent = match option_env!("PLANTED_PERCENT") {
            Some(percent) => percent.parse().expect("a number"),
            None => 0.0,
        };
        Self {
            percent,
            third_percent: 0.0,
        }
    }
}

impl Planted {
    /// Does the real work, and then waits for `percent` of the time that it took.
    fn work(&mut self, tick: &mut Tick<'_, Self>) {
        let Self(swarm) = self;
        let start = Instant::now();
        swarm.drift(1.0);
        let (boxes, _) = swarm.bounds();
        tick.space.pairs(boxes);

        let work_us = elapsed_us(start);
        *tick.scratch = work_us;
        busy_wait_us(work_us * tick.settings.percent / 100.0);
    }

    /// In every third tick, waits for `third_percent` of the time that the real work took.
    fn wait_every_third_tick(&mut self, tick: &mut Tick<'_, Self>) {
        let work_us = *tick.scratch;
        let wait_us = if tick.number.is_multiple_of(3) {
            work_us * tick.settings.third_percent / 100.0
        } else {
            0.0
        };
        busy_wait_us(wait_us);
    }
}

impl Game for Planted {
    const NAME: &'static str = "planted";
    type Settings = Delays;
    type Cosmetic = ();
    /// How long this tick's real work took, in microseconds.
    type Scratch = f32;

    fn declare(declare: &mut Declare<Self>) {
        declare.technique("percent", 0.0..=100.0, |delays| &mut delays.percent);
        declare.technique("third_percent", 0.0..=100.0, |delays| {
            &mut delays.third_percent
        });
        declare.system("work", Self::work);
        declare.system("third", Self::wait_every_third_tick);
    }

    fn new(seed: u64, _: &Delays) -> Self {
        let settings = swarm::Settings {
            entities: 8000,
            ..Default::default()
        };
        Self(Swarm::new(seed, &settings))
    }

    fn framing(&self, lag: f32) -> Framing {
        self.0.framing(lag)
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

fn elapsed_us(start: Instant) -> f32 {
    start.elapsed().as_secs_f32() * 1e6
}

fn busy_wait_us(wait_us: f32) {
    let start = Instant::now();
    while elapsed_us(start) < wait_us {}
}
