//! The broad phase that is a quadtree as textbooks write it.

use glam::{BVec2, Vec2};

use super::aabb::{Entry, append_ids_in, valid_entries};
use super::pairs::Pairing;
use super::sink::Sink;
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};

const DEFAULT_CAPACITY: usize = 4;
const DEFAULT_MAX_DEPTH: u32 = 12;
/// No tree is deeper than this, whatever it is asked for.
const DEPTH_LIMIT: u32 = 32;

/// The textbook quadtree: nodes on the heap, rebuilt from nothing, one query a box.
///
/// A box lives in the deepest node that encloses it, so none is stored twice.
pub struct Quadtree {
    capacity: usize,
    max_depth: u32,
    root: Node,
    entries: Vec<Entry>,
}

struct Node {
    bounds: Aabb,
    entries: Vec<Entry>,
    children: Option<Box<[Node; 4]>>,
}

impl Default for Quadtree {
    fn default() -> Self {
        Self::new(DEFAULT_CAPACITY, DEFAULT_MAX_DEPTH)
    }
}

impl Quadtree {
    /// A quadtree whose nodes split when they hold more than `capacity` boxes, down to `max_depth`
    /// (at most 32), which is what ends the splitting of coincident boxes.
    pub fn new(capacity: usize, max_depth: u32) -> Self {
        Self {
            capacity,
            max_depth: max_depth.min(DEPTH_LIMIT),
            root: Node::new(Aabb::EMPTY),
            entries: Vec::new(),
        }
    }

    /// Pairs `probe` with each box that overlaps it and whose id `is_wanted` accepts.
    fn look_up(&self, probe: Entry, sink: &mut Sink, is_wanted: impl Fn(u32) -> bool) {
        let mut tests = 0;
        self.root.walk(probe.bounds, 0, &mut |node, _| {
            tests += node.entries.len();
            for entry in &node.entries {
                if entry.bounds.overlaps(probe.bounds) && is_wanted(entry.id) {
                    sink.push(entry.id, probe.id);
                }
            }
            true
        });
        sink.count_tests(probe.bounds, tests);
    }
}

impl Node {
    fn new(bounds: Aabb) -> Self {
        Self {
            bounds,
            entries: Vec::new(),
            children: None,
        }
    }

    /// Files `entry` in the deepest node that encloses it, and splits a leaf that grows too full.
    fn insert(&mut self, entry: Entry, capacity: usize, levels_left: u32) {
        if let Some(children) = &mut self.children {
            let encloses_entry = |child: &&mut Node| child.bounds.encloses(entry.bounds);
            match children.iter_mut().find(encloses_entry) {
                Some(child) => child.insert(entry, capacity, levels_left - 1),
                None => self.entries.push(entry),
            }
            return;
        }

        self.entries.push(entry);
        if self.entries.len() > capacity && levels_left > 0 {
            let children = std::array::from_fn(|index| Self::new(quadrant(self.bounds, index)));
            self.children = Some(Box::new(children));
            for entry in std::mem::take(&mut self.entries) {
                self.insert(entry, capacity, levels_left);
            }
        }
    }

    /// Visits this node and those below it that overlap `region`, each with its depth. It stops and
    /// returns false once `visit` does.
    ///
    /// This node is visited wherever it lies, because the root also holds the boxes that reach
    /// infinity.
    fn walk(&self, region: Aabb, depth: u32, visit: &mut impl FnMut(&Self, u32) -> bool) -> bool {
        if !visit(self, depth) {
            return false;
        }
        let Some(children) = &self.children else {
            return true;
        };
        for child in children.iter() {
            if child.bounds.overlaps(region) && !child.walk(region, depth + 1, visit) {
                return false;
            }
        }
        true
    }
}

/// A quarter of `bounds`. Bit 0 of `index` picks the right half, and bit 1 the bottom half.
#[inline]
fn quadrant(bounds: Aabb, index: usize) -> Aabb {
    let is_far_half = BVec2::new(index & 1 != 0, index & 2 != 0);
    let center = bounds.center();
    Aabb::new(
        Vec2::select(is_far_half, center, bounds.min),
        Vec2::select(is_far_half, bounds.max, center),
    )
}

impl BroadPhase for Quadtree {
    fn build(&mut self, boxes: &[Aabb], workers: &Workers) {
        self.entries.clear();
        self.entries.extend(valid_entries(boxes));

        let finite_boxes = self
            .entries
            .iter()
            .map(|entry| entry.bounds)
            .filter(|bounds| bounds.size().is_finite());
        self.root = Node::new(finite_boxes.reduce(Aabb::union).unwrap_or_default());

        for &entry in &self.entries {
            if workers.cancel.is_raised() {
                break;
            }
            self.root.insert(entry, self.capacity, self.max_depth);
        }
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        let boxes = self.entries.len();
        out.search_in_chunks(Pairing::WithinSet, boxes, workers, |chunk, sink| {
            for &entry in &self.entries[chunk] {
                // Each box of a pair finds the other, so only the later one reports it.
                self.look_up(entry, sink, |id| id < entry.id);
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
            self.look_up(other, sink, |_| true);
        })
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        let mut tests = 0;
        self.root.walk(region, 0, &mut |node, _| {
            tests += node.entries.len();
            append_ids_in(&node.entries, region, found);
            true
        });
        tests
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        self.root.walk(region, 0, &mut |node, depth| {
            visit(Cell {
                bounds: node.bounds,
                depth,
                boxes: node.entries.len() as u32,
            })
        });
    }

    fn size(&self) -> IndexSize {
        let mut size = IndexSize::default();
        self.root.walk(Aabb::EVERYTHING, 0, &mut |_, depth| {
            size.nodes += 1;
            size.depth = size.depth.max(depth);
            true
        });
        size
    }
}
