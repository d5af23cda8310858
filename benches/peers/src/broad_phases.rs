//! The tables that set framelab's broad phases against other libraries', on the `swarm` layouts.

use framelab::games::swarm::{Layout, Settings, Swarm};
use framelab::prelude::Game;
use framelab::spatial::{Grid, LinearQuadtree, Sweep};

use crate::contenders::{Contender, Scene, broccoli, ours, parry, rstar};
use crate::median;

const USUAL_LAYOUTS: [Layout; 3] = [Layout::Uniform, Layout::Clustered, Layout::Mixed];
const SEED: u64 = 7;
/// A scene with this many entities gets fewer and shorter turns.
const HUGE_SCENE_ENTITIES: u32 = 1_000_000;

/// Each contender's median over the same ticks. They take turns of a few ticks, so that a
/// noisy moment cannot fall on one alone, and each turn's first tick only warms the cache.
fn median_tick_ms<const N: usize>(
    layout: Layout,
    entities: u32,
    mut contenders: [Contender; N],
) -> [f64; N] {
    let is_huge = entities >= HUGE_SCENE_ENTITIES;
    let turns = if is_huge { 2 } else { 5 };
    let ticks_per_turn = if is_huge { 4 } else { 6 };

    let settings = Settings {
        entities,
        layout,
        ..Settings::default()
    };
    let mut swarm = Swarm::new(SEED, &settings);
    let mut times_ms = [const { Vec::new() }; N];
    for _ in 0..turns {
        let start = swarm.clone();
        // The first contender's checksum for each tick, which the others have to match.
        let mut checksums = Vec::new();
        for (contender, times_ms) in contenders.iter_mut().zip(&mut times_ms) {
            swarm = start.clone();
            for tick in 0..ticks_per_turn {
                swarm.drift(1.0);
                let (boxes, targets) = swarm.bounds();
                let outcome = contender(&Scene { boxes, targets });

                if tick == checksums.len() {
                    checksums.push(outcome.checksum);
                }
                assert_eq!(
                    outcome.checksum, checksums[tick],
                    "the contenders disagree on {layout:?} {entities}"
                );
                if tick > 0 {
                    times_ms.push(outcome.ms);
                }
            }
        }
    }
    times_ms.map(median)
}

/// The heading of a row, such as `uniform 10k`.
fn row_label(layout: Layout, entities: u32) -> String {
    format!("{layout:?} {}k", entities / 1000)
        .to_lowercase()
        .replace("1000k", "1M")
}

/// Prints each of our broad phases against the fastest of the three peers, on the usual layouts.
pub fn print_against_every_peer(sizes: &[u32]) {
    println!("| ms a tick | broccoli | parry2d | rstar | `sweep` | `grid` | `linear-quadtree` |");
    println!("|{}", " --- |".repeat(7));

    let mut log_speedup_sums = [0.0; 3];
    for layout in USUAL_LAYOUTS {
        for &entities in sizes {
            let contenders = [
                broccoli(),
                parry(),
                rstar(),
                ours::<Sweep>(1),
                ours::<Grid>(1),
                ours::<LinearQuadtree>(1),
            ];
            let [broccoli_ms, parry_ms, rstar_ms, ours_ms @ ..] =
                median_tick_ms(layout, entities, contenders);
            let fastest_peer_ms = broccoli_ms.min(parry_ms).min(rstar_ms);

            let label = row_label(layout, entities);
            print!("| {label} | {broccoli_ms:.2} | {parry_ms:.2} | {rstar_ms:.2} |");
            for (ms, log_sum) in ours_ms.into_iter().zip(&mut log_speedup_sums) {
                let speedup = fastest_peer_ms / ms;
                *log_sum += speedup.ln();
                print!(" {ms:.3} ({speedup:.1}x) |");
            }
            println!();
        }
    }

    let rows = (sizes.len() * USUAL_LAYOUTS.len()) as f64;
    let [sweep, grid, tree] = log_speedup_sums.map(|sum| (sum / rows).exp());
    println!("| geometric mean | | | | {sweep:.1}x | {grid:.1}x | {tree:.1}x |");
}

/// Prints `sweep` against broccoli, on the layouts that are not among the usual ones.
pub fn print_other_layouts(sizes: &[u32]) {
    println!("| ms a tick | broccoli | `sweep` |");
    println!("| --- | --- | --- |");

    for layout in Layout::ALL {
        if USUAL_LAYOUTS.contains(&layout) {
            continue;
        }
        for &entities in sizes {
            let contenders = [broccoli(), ours::<Sweep>(1)];
            let [broccoli_ms, sweep_ms] = median_tick_ms(layout, entities, contenders);
            let label = row_label(layout, entities);
            let speedup = broccoli_ms / sweep_ms;
            println!("| {label} | {broccoli_ms:.2} | {sweep_ms:.3} ({speedup:.1}x) |");
        }
    }
}

/// Prints `sweep` on two threads against one, at every size but the smallest.
pub fn print_two_threads(sizes: &[u32]) {
    println!("| `sweep`, ms a tick | one thread | two threads |");
    println!("| --- | --- | --- |");

    for layout in USUAL_LAYOUTS {
        for &entities in &sizes[1..] {
            let contenders = [ours::<Sweep>(1), ours::<Sweep>(2)];
            let [one_ms, two_ms] = median_tick_ms(layout, entities, contenders);
            let label = row_label(layout, entities);
            let speedup = one_ms / two_ms;
            println!("| {label} | {one_ms:.3} | {two_ms:.3} ({speedup:.2}x) |");
        }
    }
}
