//! The game's own broad phase: sort along x, and test each box against those that start in it.

use framelab::spatial::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};

/// The overlay shows a column for each run of this many boxes.
const BOXES_PER_COLUMN: usize = 64;

#[derive(Default)]
pub struct Columns {
    /// The valid boxes, in order of their left edges.
    entries: Vec<Entry>,
}

struct Entry {
    bounds: Aabb,
    /// The box's position in the slice that `build` was given.
    id: u32,
}

/// Those of the sorted `entries` whose left edge is at or before `x`.
fn starting_by(entries: &[Entry], x: f32) -> impl Iterator<Item = &Entry> {
    entries
        .iter()
        .take_while(move |entry| entry.bounds.min.x <= x)
}

impl BroadPhase for Columns {
    fn build(&mut self, boxes: &[Aabb], _: &Workers) {
        self.entries.clear();
        for (id, &bounds) in (0..).zip(boxes) {
            if bounds.is_valid() {
                self.entries.push(Entry { bounds, id });
            }
        }
        self.entries
            .sort_unstable_by(|a, b| a.bounds.min.x.total_cmp(&b.bounds.min.x));
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        let between_sets = false;
        out.fill(between_sets, workers, |tester| {
            for (index, first) in self.entries.iter().enumerate() {
                let later_entries = &self.entries[index + 1..];
                for second in starting_by(later_entries, first.bounds.max.x) {
                    tester.test((first.bounds, first.id), (second.bounds, second.id));
                }
            }
        })
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        let between_sets = true;
        out.fill(between_sets, workers, |tester| {
            for (other_id, &other) in (0..).zip(others) {
                for entry in starting_by(&self.entries, other.max.x) {
                    tester.test((entry.bounds, entry.id), (other, other_id));
                }
            }
        })
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        let mut tests = 0;
        for entry in starting_by(&self.entries, region.max.x) {
            tests += 1;
            if entry.bounds.overlaps(region) {
                found.push(entry.id);
            }
        }
        tests
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        for column in self.entries.chunks(BOXES_PER_COLUMN) {
            let mut bounds = Aabb::EMPTY;
            for entry in column {
                bounds = bounds.union(entry.bounds);
            }

            if bounds.min.x <= region.max.x {
                let wants_more = visit(Cell {
                    bounds,
                    depth: 0,
                    boxes: column.len() as u32,
                });
                if !wants_more {
                    return;
                }
            }
        }
    }

    fn size(&self) -> IndexSize {
        IndexSize {
            nodes: self.entries.len().div_ceil(BOXES_PER_COLUMN),
            depth: 0,
        }
    }
}
