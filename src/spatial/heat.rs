//! A map of where a search tested pairs.

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Aabb;

/// Where a search spent its pair tests. Tests outside the region go to the nearest edge
/// cell, so the cells add up to [`Pairs::tests`](super::Pairs::tests).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeatMap {
    region: Aabb,
    /// The number of columns and of rows.
    cells: UVec2,
    /// The tests charged to each cell, row by row.
    tests: Vec<u64>,
}

impl HeatMap {
    /// A map of `columns` by `rows` cells over `region`, with no tests counted yet.
    pub fn new(region: Aabb, columns: u32, rows: u32) -> Self {
        let cells = UVec2::new(columns, rows).max(UVec2::ONE);
        Self {
            region,
            cells,
            tests: vec![0; cells.element_product() as usize],
        }
    }

    /// Each cell with the tests charged to it, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (Aabb, u64)> {
        let size = self.region.size() / self.cells.as_vec2();
        self.tests.iter().zip(0..).map(move |(&tests, index)| {
            let cell = UVec2::new(index % self.cells.x, index / self.cells.x);
            let min = self.region.min + cell.as_vec2() * size;
            (Aabb::new(min, min + size), tests)
        })
    }

    /// Adds `tests` to the cell nearest to `point`.
    #[cold]
    pub(super) fn charge(&mut self, point: Vec2, tests: u64) {
        let fraction = (point - self.region.min) / self.region.size();
        let unclamped = (fraction * self.cells.as_vec2()).as_uvec2();
        let cell = unclamped.min(self.cells - 1);
        self.tests[(cell.y * self.cells.x + cell.x) as usize] += tests;
    }

    /// Adds the tests of `other`, a map with the same cells, to this one.
    pub(crate) fn absorb(mut self, other: Self) -> Self {
        for (total, tests) in self.tests.iter_mut().zip(other.tests) {
            *total += tests;
        }
        self
    }
}
