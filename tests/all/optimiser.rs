//! Seeded simulation: a made-up game whose true costs the optimiser is not told.

use framelab::optimiser::{Lever, Optimiser, Strategy, Timings};
use framelab::prelude::*;

const BUDGET_MS: f64 = 16.7;
const WORTHS: [[f64; 3]; 2] = [[0.4, 0.75, 1.0], [0.5, 0.8, 1.0]];
const TRUE_COSTS: [[f64; 3]; 2] = [[0.15, 0.5, 1.0], [0.25, 0.5, 1.0]];

/// Milliseconds at the highest levels: `effects`, `draw`, and the rest.
type Load = fn(usize) -> [f64; 3];

fn optimiser(strategy: Strategy, wrongness: f64) -> Optimiser {
    let declared = |lever: usize| {
        [
            TRUE_COSTS[lever][0] * wrongness,
            (TRUE_COSTS[lever][1] * wrongness).min(0.95),
            1.0,
        ]
    };
    Optimiser::new(
        strategy,
        vec![
            Lever::new("effects", &WORTHS[0], &declared(0), &["effects"]),
            Lever::new("particles", &WORTHS[1], &declared(1), &["draw"]),
        ],
    )
}

/// Each frame's levels, and whether it missed.
fn simulate(
    optimiser: &mut Optimiser,
    load: Load,
    frames: usize,
    noise: f64,
) -> Vec<([usize; 2], bool)> {
    let mut rng = SimRng::seed_from_u64(3);
    let frame = |frame: usize| {
        let levels = [optimiser.levels()[0], optimiser.levels()[1]];
        let [effects, draw, rest] =
            load(frame).map(|ms| ms * (1.0 + noise * rng.random_range(-1.0..1.0)));
        let scopes = [
            ("effects", effects * TRUE_COSTS[0][levels[0]]),
            ("draw", draw * TRUE_COSTS[1][levels[1]]),
        ];
        let work_ms = rest + scopes[0].1 + scopes[1].1;
        optimiser.observe(&Timings {
            budget_ms: BUDGET_MS,
            work_ms,
            gpu_ms: None,
            scopes: &scopes,
        });
        (levels, work_ms > BUDGET_MS)
    };
    (0..frames).map(frame).collect()
}

#[test]
fn the_ladder_steps_by_frame_rate_and_lowers_everything() {
    let levels_after_a_second =
        |load: Load| simulate(&mut optimiser(Strategy::Ladder, 1.0), load, 61, 0.0)[60].0;
    assert_eq!(levels_after_a_second(|_| [0.0, 0.0, 18.0]), [2, 2]);
    assert_eq!(levels_after_a_second(|_| [0.0, 0.0, 20.0]), [1, 1]);
    assert_eq!(levels_after_a_second(|_| [0.0, 0.0, 26.0]), [0, 0]);
}

#[test]
fn predictive_lowers_only_the_knob_that_helps_says_why_and_restores_it() {
    let mut predictive = optimiser(Strategy::Predictive, 1.0);
    let frames = simulate(
        &mut predictive,
        |frame| {
            [
                if (100..400).contains(&frame) {
                    16.0
                } else {
                    3.0
                },
                1.0,
                5.0,
            ]
        },
        600,
        0.0,
    );
    assert_eq!(
        (frames[110], frames[399], frames[570]),
        (([1, 2], false), ([1, 2], false), ([2, 2], false))
    );
    assert_eq!(
        predictive.decisions()[0].to_string(),
        "effects 2 → 1: effects took 16.0 ms of 16.7; expected to save 8.0, saved 8.0"
    );
}

#[test]
fn predictive_ignores_a_hiccup_and_leaves_quality_alone_when_no_knob_can_help() {
    let mut predictive = optimiser(Strategy::Predictive, 1.0);
    simulate(
        &mut predictive,
        |frame| [if frame == 100 { 30.0 } else { 3.0 }, 1.0, 5.0],
        300,
        0.0,
    );
    assert!(predictive.decisions().is_empty());
    simulate(&mut predictive, |_| [1.0, 1.0, 25.0], 300, 0.0);
    assert_eq!(
        (predictive.levels(), predictive.decisions().len()),
        (&[2, 2][..], 1)
    );
    assert!(
        predictive.decisions()[0]
            .to_string()
            .starts_with("no knob can help")
    );
}

#[test]
fn locks_and_floors_are_kept_to() {
    for strategy in [Strategy::Ladder, Strategy::Predictive] {
        let mut optimiser = optimiser(strategy, 1.0);
        optimiser.restrict(0, false, 1);
        optimiser.restrict(1, true, 0);
        let frames = simulate(&mut optimiser, |_| [24.0, 2.0, 2.0], 300, 0.0);
        assert!(
            frames
                .iter()
                .all(|(levels, _)| levels[0] >= 1 && levels[1] == 2)
                && frames[70].0 == [1, 2],
            "{strategy}"
        );
    }
}

const MINUTE: usize = 3600;

/// A name, a load, and the frames at which it steps up and down, if it does.
type Case = (&'static str, Load, Option<(usize, usize)>);

const LOADS: [Case; 6] = [
    (
        "step",
        |frame| {
            [
                if (600..1800).contains(&frame) {
                    17.0
                } else {
                    3.0
                },
                3.0,
                4.0,
            ]
        },
        Some((600, 1800)),
    ),
    (
        "steps in both",
        |frame| {
            [
                if (400..2600).contains(&frame) {
                    14.0
                } else {
                    3.0
                },
                if (1200..2600).contains(&frame) {
                    15.0
                } else {
                    2.0
                },
                3.0,
            ]
        },
        Some((1200, 2600)),
    ),
    (
        "ramp",
        |frame| {
            [
                2.0 + 30.0 * (1.0 - (frame as f64 / 1800.0 - 1.0).abs()),
                4.0,
                4.0,
            ]
        },
        None,
    ),
    (
        "bursts",
        |frame| [if frame % 900 >= 780 { 24.0 } else { 3.0 }, 3.0, 4.0],
        None,
    ),
    (
        "periodic system",
        |frame| {
            [
                if frame % 3 != 0 {
                    0.0
                } else if (600..2400).contains(&frame) {
                    16.0
                } else {
                    4.0
                },
                3.0,
                4.0,
            ]
        },
        Some((600, 2400)),
    ),
    (
        "hiccups",
        |frame| [3.0, 3.0, if frame % 500 == 250 { 40.0 } else { 4.0 }],
        None,
    ),
];

fn worth(levels: [usize; 2]) -> f64 {
    (WORTHS[0][levels[0]] + WORTHS[1][levels[1]]) / 2.0
}

/// The best quality that keeps this frame and the next two in budget, knowing the true costs.
fn oracle_quality(load: Load, frame: usize) -> f64 {
    let fits = |levels: &[usize; 2]| {
        (frame..frame + 3).map(load).all(|[effects, draw, rest]| {
            rest > BUDGET_MS
                || effects * TRUE_COSTS[0][levels[0]] + draw * TRUE_COSTS[1][levels[1]] + rest
                    <= BUDGET_MS
        })
    };
    (0..9)
        .map(|both| [both / 3, both % 3])
        .filter(fits)
        .map(worth)
        .fold(worth([0, 0]), f64::max)
}

#[test]
fn predictive_meets_its_targets_on_every_load() {
    let share_missed = |frames: &[([usize; 2], bool)]| {
        frames.iter().filter(|frame| frame.1).count() as f64 / MINUTE as f64
    };
    let mut failures = Vec::new();
    for (noise, extra_missed, of_oracle, most_changes, to_restore) in
        [(0.02, 0.005, 0.95, 25, 170), (0.15, 0.015, 0.90, 35, 250)]
    {
        for wrongness in [1.0, 0.5, 2.0] {
            let (mut avoidable, mut avoidable_by_ladder) = (0.0, 0.0);
            for (name, load, step) in LOADS {
                let (mut predictive, mut lowest) = (
                    optimiser(Strategy::Predictive, wrongness),
                    optimiser(Strategy::Off, 1.0),
                );
                (0..2).for_each(|lever| lowest.set_level(lever, 0));
                let frames = simulate(&mut predictive, load, MINUTE, noise);
                let floor = share_missed(&simulate(&mut lowest, load, MINUTE, noise));
                avoidable += share_missed(&frames) - floor;
                avoidable_by_ladder += share_missed(&simulate(
                    &mut optimiser(Strategy::Ladder, wrongness),
                    load,
                    MINUTE,
                    noise,
                )) - floor;
                let quality = predictive.score().quality
                    / ((0..MINUTE)
                        .map(|frame| oracle_quality(load, frame))
                        .sum::<f64>()
                        / MINUTE as f64);
                let (to_fit, to_full) = step.map_or((0, 0), |(up, down)| {
                    (
                        frames[up..]
                            .windows(6)
                            .position(|six| six.iter().all(|frame| !frame.1))
                            .unwrap(),
                        frames[down..]
                            .iter()
                            .position(|frame| frame.0 == [2, 2])
                            .unwrap(),
                    )
                });
                let (missed, changes) = (share_missed(&frames) - floor, predictive.score().changes);
                let figures = format!(
                    "{name}, noise {noise}, costs ×{wrongness}: missed {missed:.4}, quality {quality:.3}, {changes} changes, {to_fit} to fit, {to_full} to restore"
                );
                println!("{figures}");
                let holds = missed <= extra_missed
                    && quality >= of_oracle
                    && changes <= most_changes
                    && to_fit <= 10
                    && to_full <= to_restore;
                failures.extend((!holds || name == "hiccups" && changes > 0).then_some(figures));
            }
            println!(
                "avoidable misses, of the ladder's: {:.3}",
                avoidable / avoidable_by_ladder
            );
            failures.extend(
                (noise < 0.1 && avoidable > avoidable_by_ladder / 10.0)
                    .then(|| format!("{avoidable} against the ladder's {avoidable_by_ladder}")),
            );
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_steady_load_settles_and_stays_settled() {
    let loads: [Load; 4] = [
        |_| [9.5, 3.0, 4.0],
        |_| [12.0, 3.0, 4.0],
        |_| [18.0, 6.0, 4.0],
        |_| [30.0, 12.0, 4.0],
    ];
    for (load, noise, wrongness) in loads
        .into_iter()
        .flat_map(|load| [(load, 0.02, 1.0), (load, 0.02, 2.0), (load, 0.15, 0.5)])
    {
        let mut predictive = optimiser(Strategy::Predictive, wrongness);
        let frames = simulate(&mut predictive, load, 2 * MINUTE, noise);
        let log: Vec<_> = predictive
            .decisions()
            .iter()
            .map(|decision| format!("{}: {decision}", decision.frame))
            .collect();
        let changes = frames[900..]
            .windows(2)
            .filter(|pair| pair[0].0 != pair[1].0)
            .count();
        assert_eq!(
            changes,
            0,
            "{:?}, noise {noise}, costs ×{wrongness}: {log:#?}",
            load(0)
        );
    }
}

#[test]
fn a_stall_lowers_nothing() {
    for strategy in [Strategy::Ladder, Strategy::Predictive] {
        let mut optimiser = optimiser(strategy, 1.0);
        simulate(
            &mut optimiser,
            |frame| [if frame == 100 { 5000.0 } else { 3.0 }, 1.0, 5.0],
            300,
            0.0,
        );
        assert_eq!(optimiser.score().changes, 0, "{strategy}");
    }
}

#[test]
fn a_hiccup_of_two_frames_teaches_no_lasting_lesson() {
    let frames = simulate(
        &mut optimiser(Strategy::Predictive, 1.0),
        |frame| {
            [
                if (100..102).contains(&frame) {
                    20.0
                } else {
                    8.0
                },
                2.0,
                5.0,
            ]
        },
        400,
        0.02,
    );
    assert!(frames[105].0 != [2, 2] && frames[270..].iter().all(|frame| frame.0 == [2, 2]));
}
