//! Maths that gives the same bits on every system.
//!
//! `f32::sin` and its kin call the system's own library, whose last digit differs between Windows,
//! Linux and macOS. Use these for whatever reaches the state, so that a recording replays anywhere.
//! Arithmetic and `sqrt` are the same everywhere already, and drawing may use anything.
//!
//! ```
//! use framelab::prelude::*;
//!
//! let heading = portable::from_angle(0.5);
//! assert!((portable::to_angle(heading) - 0.5).abs() < 1e-6);
//! ```

use glam::Vec2;

pub use libm::{
    acosf as acos, asinf as asin, atan2f as atan2, cosf as cos, expf as exp, logf as ln,
    powf as pow, sinf as sin, tanf as tan,
};

/// The unit vector at an angle from the x axis, as `Vec2::from_angle` gives it.
#[inline]
pub fn from_angle(radians: f32) -> Vec2 {
    let (sine, cosine) = libm::sincosf(radians);
    Vec2::new(cosine, sine)
}

/// The angle of a vector from the x axis, from −π to π, as `Vec2::to_angle` gives it.
#[inline]
pub fn to_angle(vector: Vec2) -> f32 {
    atan2(vector.y, vector.x)
}
