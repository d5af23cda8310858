use glam::{BVec2, Vec2};

use super::aabb::{Entry, valid_entries};
use super::sink::Sink;
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};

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
        Self::new(4, 12)
    }
}

impl Quadtree {
    /// A node splits when it holds more than `capacity` boxes, down to `max_depth` (at most
    /// 32), which is what ends the splitting of coincident boxes.
    pub fn new(capacity: usize, max_depth: u32) -> Self {
        Self {
            capacity,
            max_depth: max_depth.min(32),
            root: Node::new(Aabb::EMPTY),
            entries: Vec::new(),
        }
    }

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

    fn insert(&mut self, entry: Entry, capacity: usize, levels_left: u32) {
        if let Some(children) = &mut self.children {
            return match children
                .iter_mut()
                .find(|child| child.bounds.encloses(entry.bounds))
            {
                Some(child) => child.insert(entry, capacity, levels_left - 1),
                None => self.entries.push(entry),
            };
        }
        self.entries.push(entry);
        if self.entries.len() > capacity && levels_left > 0 {
            let (Aabb { min, max }, center) = (self.bounds, self.bounds.center());
            self.children = Some(Box::new(std::array::from_fn(|quadrant| {
                let far = BVec2::new(quadrant & 1 != 0, quadrant & 2 != 0);
                Self::new(Aabb::new(
                    Vec2::select(far, center, min),
                    Vec2::select(far, max, center),
                ))
            })));
            for entry in std::mem::take(&mut self.entries) {
                self.insert(entry, capacity, levels_left);
            }
        }
    }

    /// The root is always visited: it also holds the boxes that reach infinity.
    fn walk(&self, region: Aabb, depth: u32, visit: &mut impl FnMut(&Self, u32) -> bool) -> bool {
        visit(self, depth)
            && self.children.as_ref().is_none_or(|children| {
                children.iter().all(|child| {
                    !child.bounds.overlaps(region) || child.walk(region, depth + 1, visit)
                })
            })
    }
}

impl BroadPhase for Quadtree {
    fn build(&mut self, boxes: &[Aabb], workers: &Workers) {
        self.entries.clear();
        self.entries.extend(valid_entries(boxes));
        let finite = self
            .entries
            .iter()
            .map(|entry| entry.bounds)
            .filter(|bounds| bounds.size().is_finite());
        self.root = Node::new(finite.reduce(Aabb::union).unwrap_or_default());
        for &entry in self
            .entries
            .iter()
            .take_while(|_| !workers.cancel.is_raised())
        {
            self.root.insert(entry, self.capacity, self.max_depth);
        }
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        out.search_each(false, self.entries.len(), workers, |turn, sink| {
            for &entry in &self.entries[turn] {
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
            self.look_up(other, sink, |_| true)
        })
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        let mut tests = 0;
        self.root.walk(region, 0, &mut |node, _| {
            tests += node.entries.len();
            found.extend(
                node.entries
                    .iter()
                    .filter(|entry| entry.is_in(region))
                    .map(|entry| entry.id),
            );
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
            size = IndexSize {
                nodes: size.nodes + 1,
                depth: size.depth.max(depth),
            };
            true
        });
        size
    }
}
