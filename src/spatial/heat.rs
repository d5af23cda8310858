use glam::{UVec2, Vec2};

use super::Aabb;

/// Where a search spent its pair tests. Tests outside the region go to the nearest edge
/// cell, so the cells add up to [`Pairs::tests`](super::Pairs::tests).
#[derive(Clone, Debug, PartialEq)]
pub struct HeatMap {
    region: Aabb,
    cells: UVec2,
    tests: Vec<u64>,
}

impl HeatMap {
    /// A cold map of `columns` by `rows` over `region`.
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
            let min = self.region.min
                + UVec2::new(index % self.cells.x, index / self.cells.x).as_vec2() * size;
            (Aabb::new(min, min + size), tests)
        })
    }

    #[cold]
    pub(super) fn charge(&mut self, at: Vec2, tests: u64) {
        let cell = ((at - self.region.min) / self.region.size() * self.cells.as_vec2())
            .as_uvec2()
            .min(self.cells - 1);
        self.tests[(cell.y * self.cells.x + cell.x) as usize] += tests;
    }

    pub(crate) fn absorb(mut self, other: Self) -> Self {
        self.tests
            .iter_mut()
            .zip(other.tests)
            .for_each(|(total, tests)| *total += tests);
        self
    }
}
