//! Each contender updates its index from moving boxes and lists every pair.

use std::ops::ControlFlow;

use framelab::games::swarm::{Layout, Settings, Swarm};
use framelab::prelude::{Aabb, Game};
use framelab::spatial::{BroadPhase, Grid, LinearQuadtree, Pairs, Sweep, Workers};
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{RTree, RTreeObject};

use crate::{median, timed};

/// The boxes, and the targets if only pairs between the two count.
type Scene = (Vec<Aabb>, Vec<Aabb>);
/// Takes a tick's scene, and returns the time that it took and a checksum of its pairs.
type Contender = Box<dyn FnMut(&Scene) -> (f64, u64)>;

const USUAL: [Layout; 3] = [Layout::Uniform, Layout::Clustered, Layout::Mixed];

fn checksum(pairs: impl Iterator<Item = (u32, u32)>) -> u64 {
    pairs.fold(0, |sum, (a, b)| {
        sum.wrapping_add((u64::from(a.min(b)) + 1) * (u64::from(a.max(b)) + 0x9E37_79B9))
    })
}

fn ours<B: BroadPhase + Default + 'static>(threads: usize) -> Contender {
    let (mut index, mut pairs, workers) = (
        B::default(),
        Pairs::default(),
        Workers::new(threads).expect("threads start"),
    );
    Box::new(move |(boxes, targets)| {
        let ms = timed(|| {
            index.build(boxes, &workers);
            let search = if targets.is_empty() {
                index.pairs(&mut pairs, &workers)
            } else {
                index.pairs_with(targets, &mut pairs, &workers)
            };
            search.expect("the pairs fit");
        });
        (ms, checksum(pairs.iter()))
    })
}

/// Peers get a reused list to push to, as ours do.
fn peer(mut search: impl FnMut(&Scene, &mut Vec<(u32, u32)>) + 'static) -> Contender {
    let mut pairs = Vec::new();
    Box::new(move |scene| {
        pairs.clear();
        (
            timed(|| search(scene, &mut pairs)),
            checksum(pairs.iter().copied()),
        )
    })
}

/// A new tree each tick over (rectangle, index) pairs. Between sets, the tree holds the
/// smaller set, which is the faster way round.
fn broccoli() -> Contender {
    let mut sets = [Vec::new(), Vec::new()];
    peer(move |(boxes, targets), pairs| {
        for (set, source) in sets.iter_mut().zip([boxes, targets]) {
            set.clear();
            set.extend(
                source
                    .iter()
                    .zip(0_u32..)
                    .map(|(b, id)| (broccoli::rect(b.min.x, b.max.x, b.min.y, b.max.y), id)),
            );
        }
        let [boxes, targets] = &mut sets;
        if targets.is_empty() {
            broccoli::Tree::new(boxes).find_colliding_pairs(|a, b| pairs.push((a.1, b.1)));
        } else {
            // Its `find_colliding_pairs_with` reports only boxes that lie wholly inside another.
            // Its rectangle query leaves out boxes that only touch, so the targets grow by the least step.
            for range in targets
                .iter_mut()
                .flat_map(|(rect, _)| [&mut rect.x, &mut rect.y])
            {
                (range.start, range.end) = (range.start.next_down(), range.end.next_up());
            }
            let mut tree = broccoli::Tree::new(targets);
            for probe in boxes {
                tree.find_all_intersect_rect(broccoli::aabb::pin::AabbPin::new(probe), |a, b| {
                    pairs.push((a.1, b.1))
                });
            }
        }
    })
}

/// One BVH kept across ticks: update the leaves, refit, optimise a little, walk.
fn parry() -> Contender {
    let (mut tree, mut workspace) = (None::<Bvh>, BvhWorkspace::default());
    peer(move |(boxes, _), pairs| {
        let leaves = boxes.iter().map(|b| {
            parry2d::bounding_volume::Aabb::new(b.min.to_array().into(), b.max.to_array().into())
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

/// Bulk loading, then one query a box in the tree's own order.
fn rstar() -> Contender {
    peer(|(boxes, _), pairs| {
        let items = boxes.iter().zip(0_u32..).map(|(b, id)| {
            GeomWithData::new(
                Rectangle::from_corners(b.min.to_array(), b.max.to_array()),
                id,
            )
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

/// Each contender's median over the same ticks. They take turns of a few ticks, so that a
/// noisy moment cannot fall on one alone, and each turn's first tick only warms the cache.
fn race<const N: usize>(layout: Layout, entities: u32, mut contenders: [Contender; N]) -> [f64; N] {
    let (turns, ticks) = if entities >= 1_000_000 {
        (2, 4)
    } else {
        (5, 6)
    };
    let mut swarm = Swarm::new(
        7,
        &Settings {
            entities,
            layout,
            boxes: None,
        },
    );
    let mut times = [const { Vec::new() }; N];
    for _ in 0..turns {
        let (mut agreed, start) = (Vec::new(), swarm.clone());
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            swarm = start.clone();
            for tick in 0..ticks {
                swarm.drift(1.0);
                let (ms, checksum) = contender(&swarm.bounds());
                agreed.resize(agreed.len().max(tick + 1), checksum);
                assert_eq!(
                    checksum, agreed[tick],
                    "the contenders disagree on {layout:?} {entities}"
                );
                times.extend((tick > 0).then_some(ms));
            }
        }
    }
    times.map(median)
}

fn label(layout: Layout, entities: u32) -> String {
    format!("{layout:?} {}k", entities / 1000)
        .to_lowercase()
        .replace("1000k", "1M")
}

pub fn against_every_peer(sizes: &[u32]) {
    println!(
        "| ms a tick | broccoli | parry2d | rstar | `sweep` | `grid` | `linear-quadtree` |\n|{}",
        " --- |".repeat(7)
    );
    let mut log_sums = [0.0; 3];
    for (layout, &entities) in USUAL
        .into_iter()
        .flat_map(|layout| sizes.iter().map(move |size| (layout, size)))
    {
        let contenders = [
            broccoli(),
            parry(),
            rstar(),
            ours::<Sweep>(1),
            ours::<Grid>(1),
            ours::<LinearQuadtree>(1),
        ];
        let [broccoli, parry, rstar, own @ ..] = race(layout, entities, contenders);
        print!(
            "| {} | {broccoli:.2} | {parry:.2} | {rstar:.2} |",
            label(layout, entities)
        );
        for (ms, log_sum) in own.into_iter().zip(&mut log_sums) {
            let ratio = broccoli.min(parry).min(rstar) / ms;
            *log_sum += ratio.ln();
            print!(" {ms:.3} ({ratio:.1}x) |");
        }
        println!();
    }
    let [sweep, grid, tree] = log_sums.map(|sum| (sum / (sizes.len() * USUAL.len()) as f64).exp());
    println!("| geometric mean | | | | {sweep:.1}x | {grid:.1}x | {tree:.1}x |");
}

pub fn other_layouts(sizes: &[u32]) {
    println!("| ms a tick | broccoli | `sweep` |\n| --- | --- | --- |");
    for layout in Layout::ALL
        .into_iter()
        .filter(|layout| !USUAL.contains(layout))
    {
        for &entities in sizes {
            let [broccoli, sweep] = race(layout, entities, [broccoli(), ours::<Sweep>(1)]);
            println!(
                "| {} | {broccoli:.2} | {sweep:.3} ({:.1}x) |",
                label(layout, entities),
                broccoli / sweep
            );
        }
    }
}

pub fn two_threads(sizes: &[u32]) {
    println!("| `sweep`, ms a tick | one thread | two threads |\n| --- | --- | --- |");
    for layout in USUAL {
        for &entities in &sizes[1..] {
            let [one, two] = race(layout, entities, [ours::<Sweep>(1), ours::<Sweep>(2)]);
            println!(
                "| {} | {one:.3} | {two:.3} ({:.2}x) |",
                label(layout, entities),
                one / two
            );
        }
    }
}
