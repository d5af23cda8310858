//! The broad phase that is a quadtree in flat arrays.

mod tree;
mod walk;

use super::columns::with_simd;
use super::extent::Extent;
use super::pairs::Pairing;
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};
use tree::Tree;
use walk::Walk;

/// A box that is longer than this many usual sides is a large one.
const MAX_SMALL_USUAL_SIDES: f32 = 4.0;

/// A quadtree in flat arrays, built by radix-sorting Morton codes and walked against itself.
///
/// Large boxes have a tree of their own, so that they do not swell the nodes of small ones.
#[derive(Default)]
pub struct LinearQuadtree {
    small: Tree,
    /// The large boxes, and those far outside the bulk of the scene.
    large: Tree,
    /// The second set of the last search between sets.
    others: Tree,
}

impl LinearQuadtree {
    /// The trees that hold the indexed boxes between them.
    fn trees(&self) -> [&Tree; 2] {
        [&self.small, &self.large]
    }
}

/// Whether a box belongs in the tree of small boxes, given the extent of the scene.
#[inline(always)]
fn is_small(bounds: Aabb, extent: &Extent) -> bool {
    let max_side = extent.usual_side * MAX_SMALL_USUAL_SIDES;
    let surroundings = extent.bounds.grown(extent.bounds.size().max_element());
    bounds.size().max_element() <= max_side && surroundings.overlaps(bounds)
}

/// Finds the pairs of boxes between the two trees of each of `tree_pairs`.
fn search(
    pairing: Pairing,
    tree_pairs: &[(&Tree, &Tree)],
    out: &mut Pairs,
    workers: &Workers,
) -> Result<(), SearchError> {
    out.search(pairing, workers, |sinks| {
        workers.each(sinks.iter_mut().enumerate(), |(thread, sink)| {
            for (first, second) in tree_pairs {
                Walk::run(first, second, thread, workers.threads(), sink);
            }
        });
    })
}

impl BroadPhase for LinearQuadtree {
    fn build(&mut self, boxes: &[Aabb], _: &Workers) {
        let extent = Extent::of(boxes.len(), |index| boxes[index]);
        let area = extent.bounds;
        let Self { small, large, .. } = self;
        with_simd!(_ => small.build(boxes, area, |bounds| is_small(bounds, &extent)));

        // When every box is small, there is no need to go through them again.
        let candidates = if small.columns.len() < boxes.len() {
            boxes
        } else {
            &[]
        };
        large.build(candidates, area, |bounds| !is_small(bounds, &extent));
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        let [small, large] = self.trees();
        let tree_pairs = [(small, small), (large, large), (small, large)];
        search(Pairing::WithinSet, &tree_pairs, out, workers)
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        let extent = Extent::of(others.len(), |index| others[index]);
        self.others.build(others, extent.bounds, |_| true);

        let tree_pairs = [(&self.small, &self.others), (&self.large, &self.others)];
        search(Pairing::BetweenSets, &tree_pairs, out, workers)
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        let mut tests = 0;
        for tree in self.trees() {
            tree.visit_nodes(Tree::ROOT, region, &mut |node| {
                if node.is_leaf {
                    tests += tree.columns.query(region, node.span(), found);
                }
                true
            });
        }
        tests
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        for tree in self.trees() {
            let wants_more = tree.visit_nodes(Tree::ROOT, region, &mut |node| {
                let boxes = if node.is_leaf { node.span().len() } else { 0 };
                visit(Cell {
                    bounds: node.bounds,
                    depth: node.depth.into(),
                    boxes: boxes as u32,
                })
            });
            if !wants_more {
                return;
            }
        }
    }

    fn size(&self) -> IndexSize {
        let mut size = IndexSize::default();
        for tree in self.trees() {
            size.nodes += tree.nodes.len();
            for node in &tree.nodes {
                size.depth = size.depth.max(node.depth.into());
            }
        }
        size
    }
}
