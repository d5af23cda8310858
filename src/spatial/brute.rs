//! The broad phase with no index, which the others are measured against.

use super::aabb::{Entry, append_ids_in, valid_entries};
use super::pairs::Pairing;
use super::sink::Sink;
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};

/// Tests every box against every other.
#[derive(Default)]
pub struct Brute {
    entries: Vec<Entry>,
}

/// Pairs `probe` with each of the `candidates` that overlaps it.
fn test_against(candidates: &[Entry], probe: Entry, sink: &mut Sink) {
    sink.count_tests(probe.bounds, candidates.len());
    for candidate in candidates {
        if candidate.bounds.overlaps(probe.bounds) {
            sink.push(candidate.id, probe.id);
        }
    }
}

impl BroadPhase for Brute {
    fn build(&mut self, boxes: &[Aabb], _: &Workers) {
        self.entries.clear();
        self.entries.extend(valid_entries(boxes));
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        let boxes = self.entries.len();
        out.search_in_chunks(Pairing::WithinSet, boxes, workers, |chunk, sink| {
            for index in chunk {
                test_against(&self.entries[index + 1..], self.entries[index], sink);
            }
        })
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        out.search_others(others, workers, |other, sink| {
            test_against(&self.entries, other, sink);
        })
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        append_ids_in(&self.entries, region, found);
        self.entries.len()
    }

    fn cells(&self, _: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        let boxes = self.entries.iter().map(|entry| entry.bounds);
        if let Some(bounds) = boxes.reduce(Aabb::union) {
            visit(Cell {
                bounds,
                depth: 0,
                boxes: self.entries.len() as u32,
            });
        }
    }

    fn size(&self) -> IndexSize {
        IndexSize { nodes: 1, depth: 0 }
    }
}
