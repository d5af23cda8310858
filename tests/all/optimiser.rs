//! Seeded simulation: a made-up game whose true costs the optimiser is not told.

use std::ops::Range;

use framelab::optimiser::{Lever, Optimiser, Strategy, Timings};
use framelab::prelude::*;

const BUDGET_MS: f64 = 16.7;
const FRAMES_PER_MINUTE: usize = 3600;

/// The positions of the game's two levers.
const EFFECTS: usize = 0;
const PARTICLES: usize = 1;

/// What each level of each lever is worth.
const WORTHS: [[f64; 3]; 2] = [[0.4, 0.75, 1.0], [0.5, 0.8, 1.0]];
/// What each level of each lever costs, relative to the highest.
const TRUE_COSTS: [[f64; 3]; 2] = [[0.15, 0.5, 1.0], [0.25, 0.5, 1.0]];

/// The level of the effects, and that of the particles.
type Levels = [usize; 2];
const HIGHEST: Levels = [2, 2];

/// What the parts of one frame take.
#[derive(Clone, Copy, Debug)]
struct Work {
    effects_ms: f64,
    /// The part that the particles' lever changes.
    draw_ms: f64,
    /// The part that no lever changes.
    rest_ms: f64,
}

fn work(effects_ms: f64, draw_ms: f64, rest_ms: f64) -> Work {
    Work {
        effects_ms,
        draw_ms,
        rest_ms,
    }
}

impl Work {
    /// What this work, given for the highest levels, takes at `levels`.
    fn at(self, levels: Levels) -> Self {
        let effects_ms = self.effects_ms * TRUE_COSTS[EFFECTS][levels[EFFECTS]];
        let draw_ms = self.draw_ms * TRUE_COSTS[PARTICLES][levels[PARTICLES]];
        work(effects_ms, draw_ms, self.rest_ms)
    }

    /// This work with each part longer or shorter at random, by a share of up to `noise`.
    fn with_noise(self, noise: f64, rng: &mut SimRng) -> Self {
        let mut vary = |ms: f64| ms * (1.0 + noise * rng.random_range(-1.0..1.0));
        work(
            vary(self.effects_ms),
            vary(self.draw_ms),
            vary(self.rest_ms),
        )
    }

    fn total_ms(self) -> f64 {
        self.rest_ms + self.effects_ms + self.draw_ms
    }
}

/// The work of each frame at the highest levels, by the frame's index.
type Load = fn(usize) -> Work;

/// A time that is `high_ms` if `frame` is among `frames`, and `usual_ms` otherwise.
fn pulse(frame: usize, frames: Range<usize>, high_ms: f64, usual_ms: f64) -> f64 {
    if frames.contains(&frame) {
        high_ms
    } else {
        usual_ms
    }
}

/// An optimiser that is told that the lower levels cost `cost_error` times what they do.
fn misinformed_optimiser(strategy: Strategy, cost_error: f64) -> Optimiser {
    let lever = |index: usize, name, scope| {
        let [low, medium, high] = TRUE_COSTS[index];
        let declared_costs = [low * cost_error, (medium * cost_error).min(0.95), high];
        Lever::new(name, &WORTHS[index], &declared_costs, &[scope])
    };
    let effects = lever(EFFECTS, "effects", "effects");
    let particles = lever(PARTICLES, "particles", "draw");
    Optimiser::new(strategy, vec![effects, particles])
}

fn optimiser(strategy: Strategy) -> Optimiser {
    misinformed_optimiser(strategy, 1.0)
}

/// How one frame went.
struct Frame {
    levels: Levels,
    is_missed: bool,
}

/// Does one frame's work at the optimiser's levels, and tells it the timings.
fn run_frame(optimiser: &mut Optimiser, full_work: Work) -> Frame {
    let levels = [optimiser.levels()[EFFECTS], optimiser.levels()[PARTICLES]];
    let done = full_work.at(levels);
    optimiser.observe(&Timings {
        budget_ms: BUDGET_MS,
        work_ms: done.total_ms(),
        gpu_ms: None,
        scopes: &[("effects", done.effects_ms), ("draw", done.draw_ms)],
    });
    Frame {
        levels,
        is_missed: done.total_ms() > BUDGET_MS,
    }
}

fn simulate(
    optimiser: &mut Optimiser,
    load: impl Fn(usize) -> Work,
    frame_count: usize,
    noise: f64,
) -> Vec<Frame> {
    let mut rng = SimRng::seed_from_u64(3);
    let mut frames = Vec::new();
    for index in 0..frame_count {
        let full_work = load(index).with_noise(noise, &mut rng);
        frames.push(run_frame(optimiser, full_work));
    }
    frames
}

#[test]
fn the_ladder_steps_by_frame_rate_and_lowers_everything() {
    let levels_after_a_second = |frame_ms| {
        let mut ladder = optimiser(Strategy::Ladder);
        let frames = simulate(&mut ladder, |_| work(0.0, 0.0, frame_ms), 61, 0.0);
        frames[60].levels
    };
    assert_eq!(levels_after_a_second(18.0), [2, 2]);
    assert_eq!(levels_after_a_second(20.0), [1, 1]);
    assert_eq!(levels_after_a_second(26.0), [0, 0]);
}

/// A load that fits the budget from frame 100 to frame 400 only with the effects one level down.
fn heavy_effects(frame: usize) -> Work {
    work(pulse(frame, 100..400, 16.0, 3.0), 1.0, 5.0)
}

#[test]
fn predictive_lowers_only_the_knob_that_helps_says_why_and_restores_it() {
    let mut predictive = optimiser(Strategy::Predictive);
    let frames = simulate(&mut predictive, heavy_effects, 600, 0.0);

    for (index, levels) in [(110, [1, 2]), (399, [1, 2]), (570, HIGHEST)] {
        assert_eq!(frames[index].levels, levels, "frame {index}");
        assert!(!frames[index].is_missed, "frame {index}");
    }
    assert_eq!(
        predictive.decisions()[0].to_string(),
        "effects 2 → 1: effects took 16.0 ms of 16.7; expected to save 8.0, saved 8.0"
    );
}

#[test]
fn predictive_ignores_a_hiccup_and_leaves_quality_alone_when_no_knob_can_help() {
    let mut predictive = optimiser(Strategy::Predictive);
    let hiccup = |frame| work(pulse(frame, 100..101, 30.0, 3.0), 1.0, 5.0);
    simulate(&mut predictive, hiccup, 300, 0.0);
    assert!(predictive.decisions().is_empty());

    simulate(&mut predictive, |_| work(1.0, 1.0, 25.0), 300, 0.0);
    assert_eq!(predictive.levels(), HIGHEST);
    assert_eq!(predictive.decisions().len(), 1);
    let decision = predictive.decisions()[0].to_string();
    assert!(decision.starts_with("no knob can help"), "{decision}");
}

#[test]
fn locks_and_floors_are_kept_to() {
    for strategy in [Strategy::Ladder, Strategy::Predictive] {
        let mut optimiser = optimiser(strategy);
        // The effects get a floor, and the particles a lock.
        optimiser.restrict(EFFECTS, false, 1);
        optimiser.restrict(PARTICLES, true, 0);
        let frames = simulate(&mut optimiser, |_| work(24.0, 2.0, 2.0), 300, 0.0);

        assert_eq!(frames[70].levels, [1, 2], "{strategy}");
        for frame in frames {
            assert!(frame.levels[EFFECTS] >= 1, "{strategy}");
            assert_eq!(frame.levels[PARTICLES], 2, "{strategy}");
        }
    }
}

/// A changed restriction makes the strategy forget the misses that it has seen, and lowering takes
/// more than one. So a floor that is cut down to the top level must not count as changed each time.
#[test]
fn repeating_a_floor_above_the_top_level_does_not_stop_predictive_lowering_another_lever() {
    let mut predictive = optimiser(Strategy::Predictive);
    let above_the_top = predictive.levers()[PARTICLES].top() + 1;

    for frame in 0..120 {
        predictive.restrict(PARTICLES, false, above_the_top);
        run_frame(&mut predictive, heavy_effects(frame));
    }
    assert_eq!(predictive.levels(), [1, 2]);
}

#[test]
fn a_stall_lowers_nothing() {
    let stall = |frame| work(pulse(frame, 100..101, 5000.0, 3.0), 1.0, 5.0);
    for strategy in [Strategy::Ladder, Strategy::Predictive] {
        let mut optimiser = optimiser(strategy);
        simulate(&mut optimiser, stall, 300, 0.0);
        assert_eq!(optimiser.score().changes, 0, "{strategy}");
    }
}

#[test]
fn a_hiccup_of_two_frames_lowers_quality_only_for_a_while() {
    let hiccup = |frame| work(pulse(frame, 100..102, 20.0, 8.0), 2.0, 5.0);
    let frames = simulate(&mut optimiser(Strategy::Predictive), hiccup, 400, 0.02);

    assert_ne!(frames[105].levels, HIGHEST);
    assert!(frames[270..].iter().all(|frame| frame.levels == HIGHEST));
}

#[test]
fn a_steady_load_settles_and_stays_settled() {
    const FRAMES_TO_SETTLE: usize = 900;
    let steady_loads = [
        work(9.5, 3.0, 4.0),
        work(12.0, 3.0, 4.0),
        work(18.0, 6.0, 4.0),
        work(30.0, 12.0, 4.0),
    ];

    for steady in steady_loads {
        for (noise, cost_error) in [(0.02, 1.0), (0.02, 2.0), (0.15, 0.5)] {
            let mut predictive = misinformed_optimiser(Strategy::Predictive, cost_error);
            let frames = simulate(&mut predictive, |_| steady, 2 * FRAMES_PER_MINUTE, noise);

            let settled = &frames[FRAMES_TO_SETTLE..];
            assert!(
                settled
                    .iter()
                    .all(|frame| frame.levels == settled[0].levels),
                "{steady:?}, noise {noise}, costs ×{cost_error}: {:#?}",
                predictive.decisions()
            );
        }
    }
}

/// A load that lasts a minute.
struct Case {
    name: &'static str,
    load: Load,
    /// If the load steps up and down: the frames from its last step up to its step down.
    peak: Option<Range<usize>>,
}

const CASES: [Case; 6] = [
    Case {
        name: "step",
        load: |frame| work(pulse(frame, 600..1800, 17.0, 3.0), 3.0, 4.0),
        peak: Some(600..1800),
    },
    Case {
        name: "steps in both",
        load: |frame| {
            let effects_ms = pulse(frame, 400..2600, 14.0, 3.0);
            let draw_ms = pulse(frame, 1200..2600, 15.0, 2.0);
            work(effects_ms, draw_ms, 3.0)
        },
        peak: Some(1200..2600),
    },
    Case {
        name: "ramp",
        load: |frame| {
            let distance_from_middle = (frame as f64 / 1800.0 - 1.0).abs();
            work(2.0 + 30.0 * (1.0 - distance_from_middle), 4.0, 4.0)
        },
        peak: None,
    },
    Case {
        name: "bursts",
        load: |frame| work(pulse(frame % 900, 780..900, 24.0, 3.0), 3.0, 4.0),
        peak: None,
    },
    Case {
        name: "periodic system",
        load: |frame| {
            if frame.is_multiple_of(3) {
                work(pulse(frame, 600..2400, 16.0, 4.0), 3.0, 4.0)
            } else {
                work(0.0, 3.0, 4.0)
            }
        },
        peak: Some(600..2400),
    },
    Case {
        name: "hiccups",
        load: |frame| work(3.0, 3.0, pulse(frame % 500, 250..251, 40.0, 4.0)),
        peak: None,
    },
];

fn worth(levels: Levels) -> f64 {
    (WORTHS[EFFECTS][levels[EFFECTS]] + WORTHS[PARTICLES][levels[PARTICLES]]) / 2.0
}

/// The best quality that keeps this frame and the next two in budget, knowing the true costs. A
/// frame that no lever can help does not count.
fn oracle_quality(load: Load, frame: usize) -> f64 {
    let mut best = worth([0, 0]);
    for effects in 0..3 {
        for particles in 0..3 {
            let levels = [effects, particles];
            let fits =
                |work: Work| work.rest_ms > BUDGET_MS || work.at(levels).total_ms() <= BUDGET_MS;
            if (frame..frame + 3).map(load).all(fits) {
                best = best.max(worth(levels));
            }
        }
    }
    best
}

fn share_missed(frames: &[Frame]) -> f64 {
    let missed = frames.iter().filter(|frame| frame.is_missed).count();
    missed as f64 / frames.len() as f64
}

/// How an optimiser did over a case's minute.
#[derive(Debug)]
struct Outcome {
    /// The share of frames missed, less the share that the lowest levels miss.
    avoidable_misses: f64,
    /// The mean quality, as a share of the oracle's.
    share_of_oracle: f64,
    changes: u64,
    /// How many frames of the peak passed before six in a row fitted the budget.
    frames_to_fit: usize,
    /// How many frames passed after the peak before the levels were the highest again.
    frames_to_restore: usize,
}

fn run_case(case: &Case, mut subject: Optimiser, noise: f64) -> Outcome {
    let frames = simulate(&mut subject, case.load, FRAMES_PER_MINUTE, noise);

    let mut lowest = optimiser(Strategy::Off);
    lowest.set_level(EFFECTS, 0);
    lowest.set_level(PARTICLES, 0);
    let lowest_frames = simulate(&mut lowest, case.load, FRAMES_PER_MINUTE, noise);

    let oracle_total: f64 = (0..FRAMES_PER_MINUTE)
        .map(|frame| oracle_quality(case.load, frame))
        .sum();
    let oracle_mean = oracle_total / FRAMES_PER_MINUTE as f64;

    let mut outcome = Outcome {
        avoidable_misses: share_missed(&frames) - share_missed(&lowest_frames),
        share_of_oracle: subject.score().quality / oracle_mean,
        changes: subject.score().changes,
        frames_to_fit: 0,
        frames_to_restore: 0,
    };
    if let Some(peak) = &case.peak {
        // What never happens takes longer than any target allows.
        outcome.frames_to_fit = frames[peak.start..]
            .windows(6)
            .position(|six| six.iter().all(|frame| !frame.is_missed))
            .unwrap_or(usize::MAX);
        outcome.frames_to_restore = frames[peak.end..]
            .iter()
            .position(|frame| frame.levels == HIGHEST)
            .unwrap_or(usize::MAX);
    }
    outcome
}

/// The declared costs are right, half the true ones, or double.
const COST_ERRORS: [f64; 3] = [1.0, 0.5, 2.0];

/// Asserts that the predictive strategy does no worse than `worst` in any case, in any respect.
fn assert_predictive_meets(worst: &Outcome, noise: f64) {
    for cost_error in COST_ERRORS {
        for case in &CASES {
            let predictive = misinformed_optimiser(Strategy::Predictive, cost_error);
            let outcome = run_case(case, predictive, noise);
            // A test that fails shows what it printed, so the last line is the case at fault.
            println!("{}, costs ×{cost_error}: {outcome:?}", case.name);

            assert!(outcome.avoidable_misses <= worst.avoidable_misses);
            assert!(outcome.share_of_oracle >= worst.share_of_oracle);
            assert!(outcome.changes <= worst.changes);
            assert!(outcome.frames_to_fit <= worst.frames_to_fit);
            assert!(outcome.frames_to_restore <= worst.frames_to_restore);
            if case.name == "hiccups" {
                assert_eq!(outcome.changes, 0);
            }
        }
    }
}

#[test]
fn predictive_meets_its_targets_on_every_load_with_little_noise() {
    let worst = Outcome {
        avoidable_misses: 0.005,
        share_of_oracle: 0.95,
        changes: 25,
        frames_to_fit: 10,
        frames_to_restore: 170,
    };
    assert_predictive_meets(&worst, 0.02);
}

#[test]
fn predictive_meets_its_targets_on_every_load_with_much_noise() {
    let worst = Outcome {
        avoidable_misses: 0.015,
        share_of_oracle: 0.90,
        changes: 35,
        frames_to_fit: 10,
        frames_to_restore: 250,
    };
    assert_predictive_meets(&worst, 0.15);
}

/// A strategy's avoidable misses, added up over all the cases.
fn total_avoidable_misses(strategy: Strategy, cost_error: f64, noise: f64) -> f64 {
    let mut total = 0.0;
    for case in &CASES {
        let optimiser = misinformed_optimiser(strategy, cost_error);
        total += run_case(case, optimiser, noise).avoidable_misses;
    }
    total
}

#[test]
fn with_little_noise_predictive_has_at_most_a_tenth_of_the_ladders_avoidable_misses() {
    for cost_error in COST_ERRORS {
        let predictive = total_avoidable_misses(Strategy::Predictive, cost_error, 0.02);
        let ladder = total_avoidable_misses(Strategy::Ladder, cost_error, 0.02);
        println!("costs ×{cost_error}: {predictive:.4} against the ladder's {ladder:.4}");
        assert!(predictive <= ladder / 10.0);
    }
}
