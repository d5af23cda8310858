//! Seeded simulation: a made-up game whose true costs the optimiser is not told.

use framelab::optimiser::{Lever, Optimiser, Strategy, Timings};
use framelab::prelude::*;

const BUDGET_MS: f64 = 16.7;
const WORTHS: [[f64; 3]; 2] = [[0.4, 0.75, 1.0], [0.5, 0.8, 1.0]];
const TRUE_COSTS: [[f64; 3]; 2] = [[0.15, 0.5, 1.0], [0.25, 0.5, 1.0]];

/// Milliseconds at the highest levels: `effects`, `draw`, and the rest.
type Load = fn(usize) -> [f64; 3];

fn optimiser(strategy: Strategy, wrongness: f64) -> Optimiser {
    let declared = |lever: usize| [TRUE_COSTS[lever][0] * wrongness, (TRUE_COSTS[lever][1] * wrongness).min(0.95), 1.0];
    Optimiser::new(
        strategy,
        vec![
            Lever::new("effects", &WORTHS[0], &declared(0), &["effects"]),
            Lever::new("particles", &WORTHS[1], &declared(1), &["draw"]),
        ],
    )
}

/// Each frame's levels, and whether it missed.
fn simulate(optimiser: &mut Optimiser, load: Load, frames: usize, noise: f64) -> Vec<([usize; 2], bool)> {
    let mut rng = SimRng::seed_from_u64(3);
    let frame = |frame: usize| {
        let levels = [optimiser.levels()[0], optimiser.levels()[1]];
        let [effects, draw, rest] = load(frame).map(|ms| ms * (1.0 + noise * rng.random_range(-1.0..1.0)));
        let scopes = [("effects", effects * TRUE_COSTS[0][levels[0]]), ("draw", draw * TRUE_COSTS[1][levels[1]])];
        let work_ms = rest + scopes[0].1 + scopes[1].1;
        optimiser.observe(&Timings { budget_ms: BUDGET_MS, work_ms, gpu_ms: None, scopes: &scopes });
        (levels, work_ms > BUDGET_MS)
    };
    (0..frames).map(frame).collect()
}

#[test]
fn the_ladder_steps_by_frame_rate_and_lowers_everything() {
    let levels_after_a_second = |load: Load| simulate(&mut optimiser(Strategy::Ladder, 1.0), load, 61, 0.0)[60].0;
    assert_eq!(levels_after_a_second(|_| [0.0, 0.0, 18.0]), [2, 2]);
    assert_eq!(levels_after_a_second(|_| [0.0, 0.0, 20.0]), [1, 1]);
    assert_eq!(levels_after_a_second(|_| [0.0, 0.0, 26.0]), [0, 0]);
}

#[test]
fn predictive_lowers_only_the_knob_that_helps_says_why_and_restores_it() {
    let mut predictive = optimiser(Strategy::Predictive, 1.0);
    let frames =
        simulate(&mut predictive, |frame| [if (100..400).contains(&frame) { 16.0 } else { 3.0 }, 1.0, 5.0], 600, 0.0);
    assert_eq!((frames[110], frames[399], frames[570]), (([1, 2], false), ([1, 2], false), ([2, 2], false)));
    assert_eq!(
        predictive.decisions()[0].to_string(),
        "effects 2 → 1: effects took 16.0 ms of 16.7; expected to save 8.0, saved 8.0"
    );
}

#[test]
fn predictive_ignores_a_hiccup_and_leaves_quality_alone_when_no_knob_can_help() {
    let mut predictive = optimiser(Strategy::Predictive, 1.0);
    simulate(&mut predictive, |frame| [if frame == 100 { 30.0 } else { 3.0 }, 1.0, 5.0], 300, 0.0);
    assert!(predictive.decisions().is_empty());
    simulate(&mut predictive, |_| [1.0, 1.0, 25.0], 300, 0.0);
    assert_eq!((predictive.levels(), predictive.decisions().len()), (&[2, 2][..], 1));
    assert!(predictive.decisions()[0].to_string().starts_with("no knob can help"));
}

#[test]
fn locks_and_floors_are_kept_to() {
    for strategy in [Strategy::Ladder, Strategy::Predictive] {
        let mut optimiser = optimiser(strategy, 1.0);
        optimiser.restrict(0, false, 1);
        optimiser.restrict(1, true, 0);
        let frames = simulate(&mut optimiser, |_| [24.0, 2.0, 2.0], 300, 0.0);
        assert!(
            frames.iter().all(|(levels, _)| levels[0] >= 1 && levels[1] == 2) && frames[70].0 == [1, 2],
            "{strategy}"
        );
    }
}
