//! A simple particle effect for a game's cosmetics.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::Vec2;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::draw::{Color, DrawList, Quad};
use crate::engine::{Entity, Inspect, Pool, SimRng};
use crate::spatial::Aabb;

/// The cap at which a burst has as many sparks as were asked for.
const FULL_CAP: u32 = 200;
/// A spark's speed, as a share of its burst's.
const SPEED_SHARE: Range<f32> = 0.2..1.0;
const LIFE_TICKS: Range<f32> = 24.0..48.0;
/// The share of its velocity that a spark keeps from one tick to the next.
const VELOCITY_KEPT_PER_TICK: f32 = 0.95;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Spark {
    position: Vec2,
    velocity: Vec2,
    radius: f32,
    /// The radius that the spark loses in a tick.
    decay: f32,
    color: Color,
}

impl Entity for Spark {
    fn bounds(&self) -> Aabb {
        Aabb::around(self.position, Vec2::splat(self.radius))
    }
}

/// Balls that fly apart and shrink to nothing, for a game's cosmetics.
#[derive(Clone)]
pub struct Sparks {
    /// The most sparks that are alive at once; bind a quality knob to it.
    pub cap: u32,
    sparks: Pool<Spark>,
    rng: SimRng,
}

impl Default for Sparks {
    fn default() -> Self {
        Self {
            cap: FULL_CAP,
            sparks: Pool::bounded(FULL_CAP as usize),
            rng: SimRng::seed_from_u64(0),
        }
    }
}

impl Sparks {
    /// The pool of sparks, to pass to `Declare::cosmetic_pool`.
    pub fn pool(&mut self) -> &mut dyn Inspect {
        &mut self.sparks
    }

    /// Throws `count` sparks from `at`, or fewer under a cap below 200.
    pub fn burst(&mut self, at: Vec2, count: u32, speed: f32, radius: f32, color: Color) {
        self.sparks.set_limit(self.cap as usize);
        let wanted = (count * self.cap).div_ceil(FULL_CAP);
        let room = self.cap.saturating_sub(self.sparks.len() as u32);

        for _ in 0..wanted.min(room) {
            let direction = Vec2::from_angle(self.rng.random_range(0.0..TAU));
            let speed_share = self.rng.random_range(SPEED_SHARE);
            let life_ticks = self.rng.random_range(LIFE_TICKS);
            self.sparks.spawn(Spark {
                position: at,
                velocity: direction * speed * speed_share,
                radius,
                decay: radius / life_ticks,
                color,
            });
        }
    }

    /// Moves and shrinks the sparks by this many ticks, and removes those that are gone.
    pub fn advance(&mut self, ticks: u32) {
        let velocity_kept = VELOCITY_KEPT_PER_TICK.powi(ticks as i32);
        let ticks = ticks as f32;
        self.sparks.retain(|spark| {
            spark.position += spark.velocity * ticks;
            spark.velocity *= velocity_kept;
            spark.radius -= spark.decay * ticks;
            spark.radius > 0.0
        });
    }

    /// Draws the sparks where they were `lag` ticks ago.
    pub fn draw(&self, lag: f32, out: &mut DrawList) {
        out.extend(self.sparks.iter().map(|spark| {
            let center = spark.position - spark.velocity * lag;
            Quad::circle(center, spark.radius, spark.color)
        }));
    }
}
