//! The broad phases that are measured. Each updates its index from moving boxes and lists every pair.

use std::ops::ControlFlow;

use framelab::prelude::Aabb;
use framelab::spatial::{BroadPhase, Pairs, Workers};
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};

use crate::time_ms;

/// Where everything is in one tick.
pub struct Scene {
    pub boxes: Vec<Aabb>,
    /// If there are targets, only the pairs of a box and a target count.
    pub targets: Vec<Aabb>,
}

/// How one contender did in one tick.
pub struct Outcome {
    pub ms: f64,
    /// The checksum of the pairs that it found.
    pub checksum: u64,
}

/// A broad phase that is given one tick's scene after another.
pub type Contender = Box<dyn FnMut(&Scene) -> Outcome>;

/// A sum that depends neither on the order of the pairs nor on the order within one.
fn checksum(pairs: impl Iterator<Item = (u32, u32)>) -> u64 {
    let mut sum = 0_u64;
    for (a, b) in pairs {
        let low = u64::from(a.min(b));
        let high = u64::from(a.max(b));
        sum = sum.wrapping_add((low + 1) * (high + 0x9E37_79B9));
    }
    sum
}

/// One of framelab's broad phases, on this many threads.
pub fn ours<B: BroadPhase + Default + 'static>(threads: usize) -> Contender {
    let mut index = B::default();
    let mut pairs = Pairs::default();
    let workers = Workers::new(threads).expect("threads start");
    Box::new(move |scene: &Scene| {
        let ms = time_ms(|| {
            index.build(&scene.boxes, &workers);
            let search = if scene.targets.is_empty() {
                index.pairs(&mut pairs, &workers)
            } else {
                index.pairs_with(&scene.targets, &mut pairs, &workers)
            };
            search.expect("the pairs fit");
        });
        Outcome {
            ms,
            checksum: checksum(pairs.iter()),
        }
    })
}

/// Makes a contender of another library's search. It gets a reused list to push to, as ours do.
fn peer(mut search: impl FnMut(&Scene, &mut Vec<(u32, u32)>) + 'static) -> Contender {
    let mut pairs = Vec::new();
    Box::new(move |scene: &Scene| {
        pairs.clear();
        let ms = time_ms(|| search(scene, &mut pairs));
        Outcome {
            ms,
            checksum: checksum(pairs.iter().copied()),
        }
    })
}

/// broccoli builds a new tree each tick over (rectangle, index) pairs. Between sets, the tree holds
/// the smaller set, which is the faster way round.
pub fn broccoli() -> Contender {
    let mut sets = [Vec::new(), Vec::new()];
    peer(move |scene, pairs| {
        for (set, source) in sets.iter_mut().zip([&scene.boxes, &scene.targets]) {
            let items = source
                .iter()
                .zip(0_u32..)
                .map(|(Aabb { min, max }, id)| (broccoli::rect(min.x, max.x, min.y, max.y), id));
            set.clear();
            set.extend(items);
        }

        let [boxes, targets] = &mut sets;
        if targets.is_empty() {
            broccoli::Tree::new(boxes).find_colliding_pairs(|a, b| pairs.push((a.1, b.1)));
            return;
        }

        // broccoli's `find_colliding_pairs_with` reports only boxes that lie wholly inside another.
        // Its rectangle query leaves out boxes that only touch, so the targets grow by the least step.
        for (rect, _) in targets.iter_mut() {
            for range in [&mut rect.x, &mut rect.y] {
                range.start = range.start.next_down();
                range.end = range.end.next_up();
            }
        }
        let mut tree = broccoli::Tree::new(targets);
        for item in boxes {
            let item = broccoli::aabb::pin::AabbPin::new(item);
            tree.find_all_intersect_rect(item, |a, b| pairs.push((a.1, b.1)));
        }
    })
}

/// parry2d keeps one BVH across ticks: it updates the leaves, optimises a little, refits and walks.
pub fn parry() -> Contender {
    let mut tree: Option<Bvh> = None;
    let mut workspace = BvhWorkspace::default();
    peer(move |scene, pairs| {
        let leaves = scene.boxes.iter().map(|Aabb { min, max }| {
            parry2d::bounding_volume::Aabb::new(min.to_array().into(), max.to_array().into())
        });
        let tree = tree.get_or_insert_with(|| {
            Bvh::from_iter(BvhBuildStrategy::Binned, leaves.clone().enumerate())
        });

        for (leaf, id) in leaves.zip(0..) {
            tree.insert_or_update_partially(leaf, id, 0.0);
        }
        tree.optimize_incremental(&mut workspace);
        tree.refit(&mut workspace);
        tree.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| pairs.push((a, b)));
    })
}

/// rstar bulk-loads a new tree each tick, then makes one query for each box, in the tree's own order.
pub fn rstar() -> Contender {
    peer(|scene, pairs| {
        let items = scene
            .boxes
            .iter()
            .zip(0_u32..)
            .map(|(Aabb { min, max }, id)| {
                let rectangle = Rectangle::from_corners(min.to_array(), max.to_array());
                GeomWithData::new(rectangle, id)
            });
        let tree = RTree::bulk_load(items.collect());

        for item in &tree {
            let _ = tree.locate_in_envelope_intersecting_int(item.envelope(), |other| {
                if item.data < other.data {
                    pairs.push((item.data, other.data));
                }
                ControlFlow::<()>::Continue(())
            });
        }
    })
}
