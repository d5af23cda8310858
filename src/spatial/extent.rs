//! Where the boxes of a scene are and how large they are, judged from a sample.

use glam::Vec2;

use super::Aabb;

/// A sample has this many boxes, plus the square root of the number in the scene.
const BASE_SAMPLES: usize = 24;
const MAX_SAMPLES: usize = 1024;
/// In the mean size, no box counts for more than this many usual sides.
const MAX_USUAL_SIDES: f32 = 16.0;

/// The bulk of a scene. Far outliers are left out, so they cannot stretch the cells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub bounds: Aabb,
    pub mean_size: Vec2,
    /// A side that nine boxes in ten stay within.
    pub usual_side: f32,
}

impl Extent {
    /// Estimates the extent of `len` boxes, which `box_at` gives by position.
    pub(super) fn of(len: usize, box_at: impl Fn(usize) -> Aabb) -> Self {
        let mut sample_buffer = [Aabb::default(); MAX_SAMPLES];
        let sample = take_sample(len, box_at, &mut sample_buffer);
        if sample.is_empty() {
            return Self::default();
        }

        let mut values = [0.0; MAX_SAMPLES];
        let left_edges = Deciles::of(sample, &mut values, |bounds| bounds.min.x);
        let top_edges = Deciles::of(sample, &mut values, |bounds| bounds.min.y);
        let sides = Deciles::of(sample, &mut values, |bounds| bounds.size().max_element());
        let usual_side = sides.high;

        let core = Aabb::new(
            Vec2::new(left_edges.low, top_edges.low),
            Vec2::new(left_edges.high, top_edges.high),
        );
        let corners = with_nearby_corners(core, sample);
        // A sample's range falls short of the whole by about one gap at each end.
        let gap = corners.size() / sample.len() as f32;

        let max_size = Vec2::splat(usual_side * MAX_USUAL_SIDES);
        let sizes = sample.iter().map(|bounds| bounds.size().min(max_size));
        Self {
            bounds: Aabb::new(corners.min - gap, corners.max + gap + usual_side),
            mean_size: sizes.sum::<Vec2>() / sample.len() as f32,
            usual_side,
        }
    }
}

/// Picks boxes from all over the scene, and returns those that are valid and finite.
fn take_sample(
    len: usize,
    box_at: impl Fn(usize) -> Aabb,
    buffer: &mut [Aabb; MAX_SAMPLES],
) -> &[Aabb] {
    let wanted = len.min(BASE_SAMPLES + len.isqrt()).min(MAX_SAMPLES);
    let mut taken = 0;
    for pick in 0..wanted {
        let position = if wanted == len {
            pick
        } else {
            scattered_position(pick, len)
        };
        let bounds = box_at(position);
        if bounds.is_valid() && bounds.size().is_finite() {
            buffer[taken] = bounds;
            taken += 1;
        }
    }
    &buffer[..taken]
}

/// The position in `0..len` after `steps` steps of the golden ratio. Unlike even steps, these do
/// not fall in with a pattern such as "every hundredth box".
#[inline]
fn scattered_position(steps: usize, len: usize) -> usize {
    /// The fractional part of the golden ratio, in 32-bit fixed point.
    const GOLDEN_FRACTION: u32 = 0x9E37_79B9;

    let fraction = (steps as u32).wrapping_mul(GOLDEN_FRACTION);
    ((u64::from(fraction) * len as u64) >> 32) as usize
}

/// Grows `core` to hold each top left corner in `sample` that is within its own size of it.
fn with_nearby_corners(core: Aabb, sample: &[Aabb]) -> Aabb {
    let nearby = Aabb::new(core.min - core.size(), core.max + core.size());
    let mut grown = core;
    for bounds in sample {
        if nearby.contains(bounds.min) {
            grown = grown.union(Aabb::new(bounds.min, bounds.min));
        }
    }
    grown
}

/// The range of some values without their lowest and their highest tenth.
struct Deciles {
    low: f32,
    high: f32,
}

impl Deciles {
    /// Finds the deciles of `measure` over a sample that is not empty, working in `buffer`.
    fn of(sample: &[Aabb], buffer: &mut [f32], measure: impl Fn(&Aabb) -> f32) -> Self {
        let values = &mut buffer[..sample.len()];
        for (value, bounds) in values.iter_mut().zip(sample) {
            *value = measure(bounds);
        }

        let tenth = values.len() / 10;
        let last = values.len() - 1;
        Self {
            low: nth_smallest(values, tenth),
            high: nth_smallest(values, last - tenth),
        }
    }
}

/// The value that sorting would put at `rank`. The values are reordered.
fn nth_smallest(values: &mut [f32], rank: usize) -> f32 {
    let (_, value, _) = values.select_nth_unstable_by(rank, f32::total_cmp);
    *value
}
