use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

/// How a change is spread over its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ease {
    /// Evenly.
    Linear,
    /// Slowly at first.
    In,
    /// Slowly at the end.
    Out,
    /// Slowly at both ends.
    InOut,
    /// A little too far, and back.
    Overshoot,
}

/// A number or a point on its way from one value to another. It holds no clock: ask it about
/// any tick, whole or not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tween<T> {
    /// Its value until it starts.
    pub from: T,
    /// Its value once it has ended.
    pub to: T,
    /// How long it takes.
    pub ticks: f32,
    /// How it gets there.
    pub ease: Ease,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Tween<T> {
    /// Its value this many ticks after its start.
    pub fn at(&self, ticks: f32) -> T {
        let time = if ticks < self.ticks {
            (ticks / self.ticks).max(0.0)
        } else {
            1.0
        };
        let left = 1.0 - time;
        let share = match self.ease {
            Ease::Linear => time,
            Ease::In => time * time,
            Ease::Out => 1.0 - left * left,
            Ease::InOut => time * time * (3.0 - 2.0 * time),
            Ease::Overshoot => 1.0 - left * left * (3.0 * left - 2.0),
        };
        self.from + (self.to - self.from) * share
    }

    /// As [`at`](Self::at), going there and back for ever.
    pub fn swinging_at(&self, ticks: f32) -> T {
        self.at(self.ticks - (ticks.rem_euclid(2.0 * self.ticks) - self.ticks).abs())
    }
}
