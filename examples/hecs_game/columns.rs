//! The game's own broad phase: sort along x, and test each box against those that start in it.

use framelab::spatial::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};

/// The overlay shows a column for each run of this many boxes.
const RUN: usize = 64;

#[derive(Default)]
pub struct Columns(Vec<(Aabb, u32)>);

impl Columns {
    fn up_to(&self, first: usize, max_x: f32) -> impl Iterator<Item = &(Aabb, u32)> {
        self.0[first..]
            .iter()
            .take_while(move |(bounds, _)| bounds.min.x <= max_x)
    }
}

impl BroadPhase for Columns {
    fn build(&mut self, boxes: &[Aabb], _: &Workers) {
        self.0.clear();
        self.0.extend(
            boxes
                .iter()
                .copied()
                .zip(0..)
                .filter(|(bounds, _)| bounds.is_valid()),
        );
        self.0
            .sort_unstable_by(|a, b| a.0.min.x.total_cmp(&b.0.min.x));
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        out.fill(false, workers, |tester| {
            for (index, &first) in self.0.iter().enumerate() {
                self.up_to(index + 1, first.0.max.x)
                    .for_each(|&second| tester.test(first, second));
            }
        })
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        out.fill(true, workers, |tester| {
            for other in others.iter().copied().zip(0..) {
                self.up_to(0, other.0.max.x)
                    .for_each(|&indexed| tester.test(indexed, other));
            }
        })
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        found.extend(
            self.up_to(0, region.max.x)
                .filter(|(bounds, _)| bounds.overlaps(region))
                .map(|(_, id)| id),
        );
        self.0
            .partition_point(|(bounds, _)| bounds.min.x <= region.max.x)
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        let cell = |run: &[(Aabb, u32)]| Cell {
            bounds: run
                .iter()
                .fold(Aabb::EMPTY, |all, (bounds, _)| all.union(*bounds)),
            depth: 0,
            boxes: run.len() as u32,
        };
        self.0
            .chunks(RUN)
            .map(cell)
            .filter(|cell| cell.bounds.min.x <= region.max.x)
            .all(visit);
    }

    fn size(&self) -> IndexSize {
        IndexSize {
            nodes: self.0.len().div_ceil(RUN),
            depth: 0,
        }
    }
}
