//! Random numbers that are the same in every run.

use glam::{IVec2, Vec2};
use rand::RngExt;

use crate::spatial::Aabb;

/// The random stream for games: a named generator, so a seed means the same in every build.
pub type SimRng = rand_pcg::Pcg64Mcg;

/// A point anywhere in `area`, all equally likely.
#[inline]
pub fn random_point(rng: &mut SimRng, area: Aabb) -> Vec2 {
    area.min + area.size() * Vec2::new(rng.random(), rng.random())
}

/// Bits that look random and are always the same for one cell and `salt`; for scenery that
/// is drawn without being stored.
#[inline]
pub fn noise(cell: IVec2, salt: u32) -> u32 {
    // The factors are large odd numbers, and the shifts bring their well-mixed high bits down.
    let mut bits = (cell.x as u32).wrapping_mul(0x9E37_79B1)
        ^ (cell.y as u32).wrapping_mul(0x85EB_CA77)
        ^ salt.wrapping_mul(0xC2B2_AE3D);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x2C1B_3C6D);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0x2C1B_3C6D);
    bits.rotate_left(13)
}
