//! Values that change smoothly over time.

use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

/// How a change is spread over its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ease {
    /// The value changes evenly.
    Linear,
    /// The value changes slowly at first.
    In,
    /// The value changes slowly at the end.
    Out,
    /// The value changes slowly at both ends.
    InOut,
    /// The value goes a little too far, and comes back.
    Overshoot,
}

/// A number or a point on its way from one value to another. It holds no clock: ask it about
/// any tick, whole or not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tween<T> {
    /// The value until the tween starts.
    pub from: T,
    /// The value once the tween has ended.
    pub to: T,
    /// How long the change takes.
    pub ticks: f32,
    /// How the change is spread over that time.
    pub ease: Ease,
}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> Tween<T> {
    /// The value this many ticks after the tween's start.
    pub fn at(&self, ticks: f32) -> T {
        let elapsed = if ticks < self.ticks {
            (ticks / self.ticks).max(0.0)
        } else {
            1.0
        };
        let remaining = 1.0 - elapsed;
        let progress = match self.ease {
            Ease::Linear => elapsed,
            Ease::In => elapsed * elapsed,
            Ease::Out => 1.0 - remaining * remaining,
            Ease::InOut => elapsed * elapsed * (3.0 - 2.0 * elapsed),
            Ease::Overshoot => 1.0 - remaining * remaining * (3.0 * remaining - 2.0),
        };
        self.from + (self.to - self.from) * progress
    }

    /// The value this many ticks after the start, if the tween goes there and back for ever.
    pub fn swinging_at(&self, ticks: f32) -> T {
        let ticks_into_round_trip = ticks.rem_euclid(2.0 * self.ticks);
        let ticks_from_far_end = (ticks_into_round_trip - self.ticks).abs();
        self.at(self.ticks - ticks_from_far_end)
    }
}
