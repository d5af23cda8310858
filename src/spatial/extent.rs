//! Where the boxes are, judged from a sample, and how a coordinate becomes a cell number.

use fearless_simd::{Simd, prelude::*};
use glam::Vec2;

use super::Aabb;

const MAX_SAMPLES: usize = 1024;

/// The bulk of a scene. Far outliers are left out, so they cannot stretch the cells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub bounds: Aabb,
    pub mean_size: Vec2,
    /// A side that nine boxes in ten stay within.
    pub usual_side: f32,
}

impl Extent {
    pub fn of(len: usize, box_at: impl Fn(usize) -> Aabb) -> Self {
        let wanted = len.min(24 + len.isqrt()).min(MAX_SAMPLES);
        let mut sample = [Aabb::default(); MAX_SAMPLES];
        let mut taken = 0;
        for turn in 0..wanted {
            // Golden-ratio steps do not fall in step with "every hundredth box".
            let spread = (u64::from((turn as u32).wrapping_mul(0x9E37_79B9)) * len as u64) >> 32;
            let bounds = box_at(if wanted == len { turn } else { spread as usize });
            sample[taken] = bounds;
            taken += usize::from(bounds.is_valid() && bounds.size().is_finite());
        }
        let sample = &sample[..taken];
        if sample.is_empty() {
            return Self::default();
        }
        let mut values = [0.0; MAX_SAMPLES];
        let mut deciles = |value: fn(&Aabb) -> f32| {
            let values = &mut values[..taken];
            values
                .iter_mut()
                .zip(sample)
                .for_each(|(slot, bounds)| *slot = value(bounds));
            let low = *values.select_nth_unstable_by(taken / 10, f32::total_cmp).1;
            (
                low,
                *values
                    .select_nth_unstable_by(taken - 1 - taken / 10, f32::total_cmp)
                    .1,
            )
        };
        let (x, y) = (
            deciles(|bounds| bounds.min.x),
            deciles(|bounds| bounds.min.y),
        );
        let usual_side = deciles(|bounds| bounds.size().max_element()).1;
        let core = Aabb::new(Vec2::new(x.0, y.0), Vec2::new(x.1, y.1));
        let fence = Aabb::new(core.min - core.size(), core.max + core.size());
        let corners = sample
            .iter()
            .map(|bounds| Aabb::new(bounds.min, bounds.min))
            .filter(|corner| fence.encloses(*corner));
        let mut bounds = corners.fold(core, Aabb::union);
        // A sample's range falls short of the whole by about one gap at each end.
        let gap = bounds.size() / taken as f32;
        bounds = Aabb::new(bounds.min - gap, bounds.max + gap + usual_side);
        let sizes = sample
            .iter()
            .map(|sampled| sampled.size().min(Vec2::splat(usual_side * 16.0)));
        Self {
            bounds,
            mean_size: sizes.sum::<Vec2>() / taken as f32,
            usual_side,
        }
    }
}

/// Cuts one axis into equal cells. Whatever lies outside falls in the end cells, and the
/// mapping never decreases, which is all that correctness needs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Axis {
    first_center: f32,
    cells_per_unit: f32,
    last: f32,
}

impl Axis {
    /// Adding this to a smaller float leaves its nearest integer in the low bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    const MAX_CELLS: usize = 1 << 22;

    pub fn new(min: f32, max: f32, cells: usize) -> Self {
        let cells = cells.clamp(1, Self::MAX_CELLS) as f32;
        let cell_size = (max - min) / cells;
        if !(cell_size.is_normal() && cell_size.recip().is_normal()) {
            return Self::default();
        }
        Self {
            first_center: min + cell_size / 2.0,
            cells_per_unit: cell_size.recip(),
            last: cells - 1.0,
        }
    }

    #[inline(always)]
    pub fn cells(self) -> usize {
        self.last as usize + 1
    }

    #[inline(always)]
    pub fn cell(self, coordinate: f32) -> usize {
        let scaled = (coordinate - self.first_center) * self.cells_per_unit;
        // Comparisons in this form are one instruction each, and send NaN to zero.
        let floored = if scaled > 0.0 { scaled } else { 0.0 };
        let clamped = if floored < self.last {
            floored
        } else {
            self.last
        };
        ((clamped + Self::ROUNDER).to_bits() & ((1 << 23) - 1)) as usize
    }

    /// [`cell`](Self::cell) for a vector, as floats that are in the same order as the cells.
    #[inline(always)]
    pub fn cells_of<S: Simd>(self, simd: S, coordinates: S::f32s) -> S::f32s {
        let (scaled, zero) = (
            (coordinates - self.first_center) * self.cells_per_unit,
            S::f32s::splat(simd, 0.0),
        );
        scaled.simd_gt(zero).select(scaled, zero).min(self.last) + Self::ROUNDER
    }

    /// Where `cell` begins and ends, leaving aside what the end cells take in from outside.
    pub fn span(self, cell: usize) -> (f32, f32) {
        let size = if self.cells_per_unit > 0.0 {
            self.cells_per_unit.recip()
        } else {
            0.0
        };
        let start = self.first_center + (cell as f32 - 0.5) * size;
        (start, start + size)
    }
}

/// Turns counts into the offset at which each group starts, and returns the total.
#[inline(always)]
pub(super) fn offsets_from_counts(counts: &mut [u32]) -> usize {
    counts
        .iter_mut()
        .fold(0, |total, count| total + std::mem::replace(count, total)) as usize
}
