//! How a coordinate becomes a cell number.

use fearless_simd::{Simd, prelude::*};

/// Cuts one axis into equal cells. Whatever lies outside falls in the end cells, and the
/// mapping never decreases, which is all that correctness needs.
///
/// The default is a single cell.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Axis {
    /// The coordinate of the middle of cell 0.
    first_center: f32,
    cells_per_unit: f32,
    last_cell: f32,
}

impl Axis {
    const MANTISSA_BITS: u32 = 23;
    const MANTISSA_MASK: u32 = (1 << Self::MANTISSA_BITS) - 1;
    /// Adding this to a smaller float leaves that float's nearest integer in the mantissa.
    const ROUNDER: f32 = (1 << Self::MANTISSA_BITS) as f32;
    const MAX_CELLS: usize = 1 << 22;

    /// Cuts `min..max` into `cells` cells, or into one if theirs would not be a usable size.
    pub(super) fn new(min: f32, max: f32, cells: usize) -> Self {
        let cells = cells.clamp(1, Self::MAX_CELLS) as f32;
        let cell_size = (max - min) / cells;
        if !(cell_size.is_normal() && cell_size.recip().is_normal()) {
            return Self::default();
        }
        Self {
            first_center: min + cell_size / 2.0,
            cells_per_unit: cell_size.recip(),
            last_cell: cells - 1.0,
        }
    }

    /// How many cells there are.
    #[inline(always)]
    pub(super) fn cells(self) -> usize {
        self.last_cell as usize + 1
    }

    /// The number of the cell that `coordinate` falls in.
    #[inline(always)]
    pub(super) fn cell(self, coordinate: f32) -> usize {
        let scaled = (coordinate - self.first_center) * self.cells_per_unit;
        // Comparisons in this form are one instruction each, and send NaN to zero.
        let non_negative = if scaled > 0.0 { scaled } else { 0.0 };
        let clamped = if non_negative < self.last_cell {
            non_negative
        } else {
            self.last_cell
        };
        ((clamped + Self::ROUNDER).to_bits() & Self::MANTISSA_MASK) as usize
    }

    /// The cell of each of `coordinates`, as floats that compare as the cell numbers do.
    #[inline(always)]
    pub(super) fn cells_of<S: Simd>(self, simd: S, coordinates: S::f32s) -> S::f32s {
        let scaled = (coordinates - self.first_center) * self.cells_per_unit;
        let zero = S::f32s::splat(simd, 0.0);
        let non_negative = scaled.simd_gt(zero).select(scaled, zero);
        non_negative.min(self.last_cell) + Self::ROUNDER
    }

    /// Where `cell` begins and ends, leaving aside what the end cells take in from outside.
    pub(super) fn span(self, cell: usize) -> (f32, f32) {
        let size = if self.cells_per_unit > 0.0 {
            self.cells_per_unit.recip()
        } else {
            0.0
        };
        let start = self.first_center + (cell as f32 - 0.5) * size;
        (start, start + size)
    }
}
