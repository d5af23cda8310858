mod tree;

use fearless_simd::{Simd, prelude::*};

use super::columns::with_simd;
use super::extent::Extent;
use super::sink::Sink;
use super::{Aabb, BroadPhase, Cell, IndexSize, Pairs, SearchError, Workers};
use tree::{Node, Tree};

/// A quadtree in flat arrays, built by radix-sorting Morton codes and walked against itself.
///
/// Large boxes have a tree of their own, so that they do not swell the nodes of small ones.
#[derive(Default)]
pub struct LinearQuadtree {
    trees: [Tree; 2],
    others: Tree,
}

/// A box this many times the usual side is a large one.
const LARGE: f32 = 4.0;

/// Two trees, or one twice, walked together by one thread.
struct Walk<'a> {
    ours: &'a Tree,
    theirs: &'a Tree,
    thread: usize,
    threads: usize,
    /// Counts the pieces of work, which every thread meets in the same order.
    piece: usize,
}

impl Walk<'_> {
    /// Subtrees this deep are dealt out to the threads in turn.
    const DEALING_DEPTH: u8 = 3;

    fn run(ours: &Tree, theirs: &Tree, thread: usize, threads: usize, sink: &mut Sink) {
        if let (Some(a), Some(b)) = (ours.nodes.first(), theirs.nodes.first()) {
            Walk {
                ours,
                theirs,
                thread,
                threads,
                piece: 0,
            }
            .descend(a, b, false, sink);
        }
    }

    fn descend(&mut self, a: &Node, b: &Node, mut dealt: bool, sink: &mut Sink) {
        let both_leaves = a.is_leaf && b.is_leaf;
        if !dealt && (both_leaves || a.depth.max(b.depth) >= Self::DEALING_DEPTH) {
            self.piece += 1;
            if self.piece % self.threads != self.thread {
                return;
            }
            dealt = true;
        }
        if both_leaves {
            return with_simd!(simd => self.test_leaves(simd, a, b, sink));
        }
        if sink.should_stop() {
            return;
        }
        let (ours, theirs) = (
            children_or_self(self.ours, a),
            children_or_self(self.theirs, b),
        );
        for (index, child) in ours.iter().enumerate() {
            let partners = if std::ptr::eq(a, b) {
                &theirs[index..]
            } else {
                theirs
            };
            // Gathering the overlaps first spares a branch that cannot be predicted.
            let mut hits = partners.iter().zip(0..).fold(0_u32, |hits, (other, bit)| {
                hits | u32::from(child.bounds.overlaps(other.bounds)) << bit
            });
            while hits != 0 {
                self.descend(
                    child,
                    &partners[hits.trailing_zeros() as usize],
                    dealt,
                    sink,
                );
                hits &= hits - 1;
            }
        }
    }

    #[inline(always)]
    fn test_leaves<S: Simd>(&self, simd: S, a: &Node, b: &Node, sink: &mut Sink) {
        let (ours, theirs, rows, probes) =
            (&self.ours.columns, &self.theirs.columns, a.span(), b.span());
        let mut out = sink.writer();
        if std::ptr::eq(a, b) {
            for row in probes {
                ours.scan(simd, ours.get(row), row + 1..rows.end, &mut out);
            }
            return;
        }
        let mut near = 0;
        for start in probes.clone().step_by(S::f32s::LEN) {
            near |= theirs
                .overlapping(simd, a.bounds, start, probes.end)
                .to_bitmask()
                << (start - probes.start);
        }
        while near != 0 {
            ours.scan(
                simd,
                theirs.get(probes.start + near.trailing_zeros() as usize),
                rows.clone(),
                &mut out,
            );
            near &= near - 1;
        }
    }
}

fn children_or_self<'a>(tree: &'a Tree, node: &'a Node) -> &'a [Node] {
    if node.is_leaf {
        std::slice::from_ref(node)
    } else {
        &tree.nodes[node.span()]
    }
}

fn search(
    between_sets: bool,
    matches: &[(&Tree, &Tree)],
    out: &mut Pairs,
    workers: &Workers,
) -> Result<(), SearchError> {
    out.search(between_sets, workers, |sinks| {
        workers.each(sinks.iter_mut().enumerate(), |(thread, sink)| {
            for (ours, theirs) in matches {
                Walk::run(ours, theirs, thread, workers.threads(), sink);
            }
        });
    })
}

impl BroadPhase for LinearQuadtree {
    fn build(&mut self, boxes: &[Aabb], _: &Workers) {
        let extent = Extent::of(boxes.len(), |index| boxes[index]);
        let is_small = |bounds: Aabb| {
            bounds.size().max_element() <= extent.usual_side * LARGE
                && extent
                    .bounds
                    .grown(extent.bounds.size().max_element())
                    .overlaps(bounds)
        };
        let [small, large] = &mut self.trees;
        with_simd!(_ => small.build(boxes, extent.bounds, is_small));
        let rest = if small.columns.len() < boxes.len() {
            boxes
        } else {
            &[]
        };
        large.build(rest, extent.bounds, |bounds| !is_small(bounds));
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        let [small, large] = &self.trees;
        search(
            false,
            &[(small, small), (large, large), (small, large)],
            out,
            workers,
        )
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        self.others.build(
            others,
            Extent::of(others.len(), |index| others[index]).bounds,
            |_| true,
        );
        search(
            true,
            &self.trees.each_ref().map(|tree| (tree, &self.others)),
            out,
            workers,
        )
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        let mut tests = 0;
        for tree in &self.trees {
            tree.walk(0, region, &mut |node| {
                if node.is_leaf {
                    tests += tree.columns.query(region, node.span(), found);
                }
                true
            });
        }
        tests
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool) {
        self.trees.iter().all(|tree| {
            tree.walk(0, region, &mut |node| {
                let boxes = if node.is_leaf {
                    node.span().len() as u32
                } else {
                    0
                };
                visit(Cell {
                    bounds: node.bounds,
                    depth: node.depth.into(),
                    boxes,
                })
            })
        });
    }

    fn size(&self) -> IndexSize {
        let nodes = || self.trees.iter().flat_map(|tree| &tree.nodes);
        IndexSize {
            nodes: nodes().count(),
            depth: nodes().map(|node| node.depth.into()).max().unwrap_or(0),
        }
    }
}
