use super::aabb::{Entry, valid_entries};
use super::sink::Sink;
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};

/// Tests every box against every other.
#[derive(Default)]
pub struct Brute {
    entries: Vec<Entry>,
}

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
        out.search_each(false, self.entries.len(), workers, |turn, sink| {
            turn.for_each(|index| {
                test_against(&self.entries[index + 1..], self.entries[index], sink)
            });
        })
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        out.search_others(others, workers, |other, sink| {
            test_against(&self.entries, other, sink)
        })
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        found.extend(
            self.entries
                .iter()
                .filter(|entry| entry.is_in(region))
                .map(|entry| entry.id),
        );
        self.entries.len()
    }

    fn cells(&self, _: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        if let Some(bounds) = self
            .entries
            .iter()
            .map(|entry| entry.bounds)
            .reduce(Aabb::union)
        {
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
