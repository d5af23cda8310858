use rand_distr::StandardNormal;
use serde::Serialize;

use super::Drifter;
use crate::prelude::*;

/// How the boxes are placed and sized.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Sides of 10 to 50, spread evenly.
    #[default]
    Uniform,
    /// The same sides, in 32 Gaussian clusters.
    Clustered,
    /// Sides of 4 to 8, and every hundredth 100 to 400.
    Mixed,
    /// One box in a thousand lies a thousand world-widths away.
    Outliers,
    /// Stacks of 16 identical boxes.
    Coincident,
    /// All on one line, horizontal for an even seed.
    Line,
    /// 95% are at rest.
    Static,
    /// Eight boxes each cover half the world.
    Giant,
    /// Dense small boxes and a few targets; only pairs between the two count.
    Bullets,
}

const BULLETS_PER_TARGET: usize = 400;

impl Layout {
    /// All of them.
    pub const ALL: [Self; 9] = [
        Self::Uniform,
        Self::Clustered,
        Self::Mixed,
        Self::Outliers,
        Self::Coincident,
        Self::Line,
        Self::Static,
        Self::Giant,
        Self::Bullets,
    ];

    pub(super) fn world(self, count: usize, seed: u64) -> Aabb {
        let side = 2000.0 * (count as f32 / 1000.0).sqrt();
        let size = match self {
            Self::Line => along_line(seed) * 30.0 * count as f32,
            Self::Bullets => Vec2::splat(side / 4.0),
            _ => Vec2::splat(side),
        };
        Aabb::new(Vec2::ZERO, size.max(Vec2::splat(64.0)))
    }

    /// The boxes, and the targets that only `bullets` has.
    pub(super) fn populate(self, count: usize, seed: u64) -> (Pool<Drifter>, Pool<Drifter>) {
        let (world, rng) = (self.world(count, seed), &mut SimRng::seed_from_u64(seed));
        let drifter = |rng: &mut SimRng, min_side: f32, max_side: f32| Drifter {
            center: random_point(rng, world),
            half_size: random_point(rng, [min_side, min_side, max_side, max_side].into()) / 2.0,
            velocity: random_point(rng, [-3.0, -3.0, 3.0, 3.0].into()),
        };
        let clusters: [Vec2; 32] = std::array::from_fn(|_| random_point(rng, world));
        let target_count = if self == Self::Bullets {
            count / (BULLETS_PER_TARGET + 1) + 1
        } else {
            0
        };
        let (mut boxes, mut targets) = (
            Pool::growing(count - target_count),
            Pool::growing(target_count),
        );
        for index in 0..count - target_count {
            let usual = drifter(rng, 10.0, 50.0);
            boxes.spawn(match self {
                Self::Clustered => {
                    let offset = vec2(rng.sample(StandardNormal), rng.sample(StandardNormal))
                        * 0.8
                        * (count as f32).sqrt();
                    Drifter {
                        center: clusters[index % clusters.len()] + offset,
                        ..usual
                    }
                }
                Self::Mixed if index % 100 == 99 => drifter(rng, 100.0, 400.0),
                Self::Mixed => drifter(rng, 4.0, 8.0),
                Self::Outliers if index % 1000 == 999 => {
                    let away = Vec2::from_angle(rng.random_range(0.0..std::f32::consts::TAU));
                    Drifter {
                        center: usual.center + away * world.size() * 1000.0,
                        ..usual
                    }
                }
                Self::Coincident if index % 16 != 0 => boxes[index - 1],
                Self::Line => {
                    let along = along_line(seed);
                    Drifter {
                        center: usual.center * along + world.center() * (1.0 - along),
                        velocity: usual.velocity * along,
                        ..usual
                    }
                }
                Self::Static if index % 20 != 0 => Drifter {
                    velocity: Vec2::ZERO,
                    ..usual
                },
                Self::Giant if index < 8 => {
                    let half_size = world.size() * 0.5_f32.sqrt() / 2.0;
                    Drifter {
                        center: random_point(rng, Aabb::new(half_size, world.max - half_size)),
                        half_size,
                        ..usual
                    }
                }
                Self::Bullets => drifter(rng, 4.0, 4.0),
                _ => usual,
            });
        }
        for _ in 0..target_count {
            targets.spawn(drifter(rng, 60.0, 60.0));
        }
        (boxes, targets)
    }
}

fn along_line(seed: u64) -> Vec2 {
    if seed.is_multiple_of(2) {
        Vec2::X
    } else {
        Vec2::Y
    }
}
