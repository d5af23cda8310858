//! The layouts: where the boxes start, how large they are and how they move.

use std::f32::consts::TAU;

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
    /// Sides of 10 to 50, in 32 Gaussian clusters.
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

/// The side of the world that holds a thousand boxes. Its area grows with their number.
const SIDE_FOR_A_THOUSAND: f32 = 2000.0;
const MIN_WORLD_SIDE: f32 = 64.0;
/// The most that a box moves along each axis in a tick.
const MAX_SPEED: f32 = 3.0;

const CLUSTERS: usize = 32;
/// A cluster's standard deviation is this times the square root of the number of boxes.
const CLUSTER_SPREAD: f32 = 0.8;
/// A stiffer spring, as a handful of boxes would get, gains energy when `physics` runs seldom.
const MAX_STIFFNESS: f32 = 0.005;
const BOXES_PER_LARGE_BOX: usize = 100;
const BOXES_PER_OUTLIER: usize = 1000;
const OUTLIER_DISTANCE_WORLDS: f32 = 1000.0;
const BOXES_PER_STACK: usize = 16;
const LINE_LENGTH_PER_BOX: f32 = 30.0;
const BOXES_PER_MOVING_BOX: usize = 20;
const GIANTS: usize = 8;
/// The share of the world's area that a giant covers.
const GIANT_AREA_SHARE: f32 = 0.5;
const BULLETS_PER_TARGET: usize = 400;

/// What holds the boxes of `clustered` together: each is on a spring to its cluster's centre.
#[derive(Clone)]
pub(super) struct Springs {
    centers: [Vec2; CLUSTERS],
    /// The speed that a box gains in a tick, for each unit that it is from its centre.
    stiffness: f32,
}

impl Springs {
    /// Moves `boxes` by `ticks` ticks. A cluster at the world's edge reaches over it.
    pub(super) fn swing(&self, boxes: &mut [Drifter], ticks: f32) {
        let pull = self.stiffness * ticks;
        for round in boxes.chunks_mut(CLUSTERS) {
            for (drifter, &center) in round.iter_mut().zip(&self.centers) {
                drifter.velocity += (center - drifter.center) * pull;
                drifter.center += drifter.velocity * ticks;
            }
        }
    }
}

/// A world and all that is in it at the start.
pub(super) struct Population {
    pub world: Aabb,
    pub boxes: Pool<Drifter>,
    /// Empty in every layout but `bullets`.
    pub targets: Pool<Drifter>,
    /// Only `clustered` has these.
    pub springs: Option<Springs>,
}

impl Layout {
    /// Every layout.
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

    /// The world for `count` boxes.
    fn world(self, count: usize, seed: u64) -> Aabb {
        let side = SIDE_FOR_A_THOUSAND * (count as f32 / 1000.0).sqrt();
        let size = match self {
            Self::Line => line_direction(seed) * LINE_LENGTH_PER_BOX * count as f32,
            Self::Bullets => Vec2::splat(side / 4.0),
            _ => Vec2::splat(side),
        };
        Aabb::new(Vec2::ZERO, size.max(Vec2::splat(MIN_WORLD_SIDE)))
    }

    /// Makes a world, and `count` boxes and targets in it.
    pub(super) fn populate(self, count: usize, seed: u64) -> Population {
        let target_count = match self {
            Self::Bullets => count / (BULLETS_PER_TARGET + 1) + 1,
            _ => 0,
        };
        let box_count = count - target_count;
        let mut generator = Generator::new(self, count, seed);

        let mut boxes = Pool::growing(box_count);
        for _ in 0..box_count {
            let drifter = generator.next_box(&boxes);
            boxes.spawn(drifter);
        }

        let mut targets = Pool::growing(target_count);
        for _ in 0..target_count {
            targets.spawn(generator.random_box(60.0, 60.0));
        }

        Population {
            world: generator.world,
            boxes,
            targets,
            springs: generator.springs(),
        }
    }
}

/// Makes the boxes of a layout, one by one.
struct Generator {
    layout: Layout,
    count: usize,
    world: Aabb,
    line_direction: Vec2,
    cluster_centers: [Vec2; CLUSTERS],
    rng: SimRng,
}

impl Generator {
    fn new(layout: Layout, count: usize, seed: u64) -> Self {
        let world = layout.world(count, seed);
        let mut rng = SimRng::seed_from_u64(seed);
        let cluster_centers = std::array::from_fn(|_| random_point(&mut rng, world));
        Self {
            layout,
            count,
            world,
            line_direction: line_direction(seed),
            cluster_centers,
            rng,
        }
    }

    fn springs(&self) -> Option<Springs> {
        if self.layout != Layout::Clustered {
            return None;
        }
        // A cluster keeps its size if its springs hold as much energy as its speeds.
        let speed_variance = MAX_SPEED * MAX_SPEED / 3.0;
        let offset_variance = CLUSTER_SPREAD * CLUSTER_SPREAD * self.count as f32;
        Some(Springs {
            centers: self.cluster_centers,
            stiffness: (speed_variance / offset_variance).min(MAX_STIFFNESS),
        })
    }

    /// The box that comes after `earlier`. Most layouts make it by changing a uniform one.
    fn next_box(&mut self, earlier: &[Drifter]) -> Drifter {
        let index = earlier.len();
        let mut drifter = self.random_box(10.0, 50.0);

        match self.layout {
            Layout::Clustered => drifter.center = self.point_in_cluster(index % CLUSTERS),
            Layout::Mixed if (index + 1).is_multiple_of(BOXES_PER_LARGE_BOX) => {
                drifter = self.random_box(100.0, 400.0);
            }
            Layout::Mixed => drifter = self.random_box(4.0, 8.0),
            Layout::Outliers if (index + 1).is_multiple_of(BOXES_PER_OUTLIER) => {
                let away = Vec2::from_angle(self.rng.random_range(0.0..TAU));
                drifter.center += away * self.world.size() * OUTLIER_DISTANCE_WORLDS;
            }
            Layout::Coincident if !index.is_multiple_of(BOXES_PER_STACK) => {
                drifter = earlier[index - 1];
            }
            Layout::Line => {
                let along = self.line_direction;
                let across = 1.0 - along;
                drifter.center = drifter.center * along + self.world.center() * across;
                drifter.velocity *= along;
            }
            Layout::Static if !index.is_multiple_of(BOXES_PER_MOVING_BOX) => {
                drifter.velocity = Vec2::ZERO;
            }
            Layout::Giant if index < GIANTS => {
                let half_size = self.world.size() * GIANT_AREA_SHARE.sqrt() / 2.0;
                let centers_inside = Aabb::new(half_size, self.world.max - half_size);
                drifter.center = random_point(&mut self.rng, centers_inside);
                drifter.half_size = half_size;
            }
            Layout::Bullets => drifter = self.random_box(4.0, 4.0),
            _ => {}
        }
        drifter
    }

    /// A box anywhere in the world, moving any way, with each side in the given range.
    fn random_box(&mut self, min_side: f32, max_side: f32) -> Drifter {
        let sizes = Aabb::new(Vec2::splat(min_side), Vec2::splat(max_side));
        let velocities = Aabb::new(Vec2::splat(-MAX_SPEED), Vec2::splat(MAX_SPEED));
        Drifter {
            center: random_point(&mut self.rng, self.world),
            half_size: random_point(&mut self.rng, sizes) / 2.0,
            velocity: random_point(&mut self.rng, velocities),
        }
    }

    fn point_in_cluster(&mut self, cluster: usize) -> Vec2 {
        let x = self.rng.sample(StandardNormal);
        let y = self.rng.sample(StandardNormal);
        let offset = vec2(x, y) * CLUSTER_SPREAD * (self.count as f32).sqrt();
        self.cluster_centers[cluster] + offset
    }
}

/// The axis along which the `line` layout lies.
fn line_direction(seed: u64) -> Vec2 {
    if seed.is_multiple_of(2) {
        Vec2::X
    } else {
        Vec2::Y
    }
}
