use glam::Vec2;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::draw::{Color, DrawList, Quad};
use crate::engine::{Entity, Inspect, Pool, SimRng};
use crate::spatial::Aabb;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Spark {
    position: Vec2,
    velocity: Vec2,
    radius: f32,
    /// Radius lost a tick.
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
    /// The most that are alive at once; bind a quality knob to it.
    pub cap: u32,
    sparks: Pool<Spark>,
    rng: SimRng,
}

impl Default for Sparks {
    fn default() -> Self {
        Self {
            cap: 200,
            sparks: Pool::bounded(200),
            rng: SimRng::seed_from_u64(0),
        }
    }
}

impl Sparks {
    /// For `Declare::cosmetic_pool`.
    pub fn pool(&mut self) -> &mut dyn Inspect {
        &mut self.sparks
    }

    /// Throws `count` balls from `at`, or fewer under a cap below 200.
    pub fn burst(&mut self, at: Vec2, count: u32, speed: f32, radius: f32, color: Color) {
        self.sparks.set_limit(self.cap as usize);
        for _ in 0..(count * self.cap)
            .div_ceil(200)
            .min(self.cap.saturating_sub(self.sparks.len() as u32))
        {
            let velocity = Vec2::from_angle(self.rng.random_range(0.0..std::f32::consts::TAU))
                * speed
                * self.rng.random_range(0.2..1.0);
            self.sparks.spawn(Spark {
                position: at,
                velocity,
                radius,
                decay: radius / self.rng.random_range(24.0..48.0),
                color,
            });
        }
    }

    /// Moves and shrinks them by this many ticks.
    pub fn advance(&mut self, ticks: u32) {
        let (ticks, drag) = (ticks as f32, 0.95_f32.powi(ticks as i32));
        self.sparks.retain(|spark| {
            (spark.position, spark.velocity, spark.radius) = (
                spark.position + spark.velocity * ticks,
                spark.velocity * drag,
                spark.radius - spark.decay * ticks,
            );
            spark.radius > 0.0
        });
    }

    /// Draws them as they were `lag` ticks ago.
    pub fn draw(&self, lag: f32, out: &mut DrawList) {
        out.extend(self.sparks.iter().map(|spark| {
            Quad::circle(
                spark.position - spark.velocity * lag,
                spark.radius,
                spark.color,
            )
        }));
    }
}
