//! On a clock that only the games' own work moves, so that no result depends on the machine.

use framelab::experiment::*;
use framelab::knobs::Value;
use framelab::prelude::*;
use framelab::session::{Catalog, Fork, Scenario};
use framelab::spatial::{self, BroadPhase, Pairs, SearchError, Workers};

use crate::support::{fake_now_ns, hash, pretend, scenario, settings, spent};

fn spend_us(us: f64) {
    spent(us / 1e3);
}

/// A game that costs what its knobs say.
#[derive(Clone, serde::Serialize)]
struct Planted {
    ticks: u64,
}

#[derive(Clone)]
struct Costs {
    entities: u32,
    method: &'static str,
    batch: u32,
    extra_us: f32,
    third_us: f32,
    noise: f32,
    upkeep: &'static str,
    shortcut: bool,
}

impl Default for Costs {
    fn default() -> Self {
        Self {
            entities: 100,
            method: "linear",
            batch: 16,
            extra_us: 0.0,
            third_us: 0.0,
            noise: 0.0,
            upkeep: "steady",
            shortcut: false,
        }
    }
}

impl Game for Planted {
    const NAME: &'static str = "planted";
    type Settings = Costs;
    type Cosmetic = ();
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("entities", 1..=10_000_000, |s| &mut s.entities);
        d.workload("noise", 0.0..=1.0, |s| &mut s.noise);
        d.technique("extra_us", 0.0..=1e7, |s| &mut s.extra_us)
            .approximate();
        d.technique("third_us", 0.0..=1e3, |s| &mut s.third_us)
            .approximate();
        d.technique("method", ["linear", "square", "batched"], |s| &mut s.method);
        d.technique("batch", 1..=256, |s| &mut s.batch)
            .needs("method", "batched");
        d.technique("upkeep", ["steady", "bursty"], |s| &mut s.upkeep);
        // Its claim to be exact is false.
        d.technique("shortcut", [false, true], |s| &mut s.shortcut);
        d.system("work", |game, tick| {
            let Costs {
                entities,
                method,
                batch,
                extra_us,
                noise,
                shortcut,
                ..
            } = *tick.settings;
            let count = f64::from(entities);
            let us = match method {
                "linear" => count,
                "square" => count * count / 300.0,
                _ => count * (0.1 + (f64::from(batch) / 128.0).log2().abs()),
            };
            spend_us(
                (us * if shortcut { 0.5 } else { 1.0 } + f64::from(extra_us))
                    * (1.0 + f64::from(noise) * f64::from(noise_at(fake_now_ns())).powi(2)),
            );
            game.ticks += 1 + u64::from(shortcut);
        });
        d.system("third", |_, tick| {
            spend_us(if tick.number % 3 == 0 {
                3.0 + f64::from(tick.settings.third_us)
            } else {
                0.0
            })
        });
        d.system("upkeep", |_, tick| {
            spend_us(if tick.settings.upkeep == "steady" {
                10.0
            } else {
                f64::from(tick.number % 30 == 0) * 150.0
            })
        });
    }

    fn new(_: u64, _: &Costs) -> Self {
        Self { ticks: 0 }
    }

    fn framing(&self, _: f32) -> Framing {
        Framing::whole([0.0, 0.0, 1.0, 1.0].into())
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

fn planted(assignments: &[&str]) -> Scenario {
    Catalog::default()
        .game::<Planted>()
        .load("planted")
        .unwrap()
        .with(assignments)
        .unwrap()
}

fn contest(scenario: &Scenario, a: &[&str], b: &[&str], allowance: &Allowance) -> Comparison {
    compare(
        &scenario.clone().into(),
        &settings(scenario, a),
        &settings(scenario, b),
        allowance,
        &mut drop,
    )
    .unwrap()
}

#[test]
fn a_planted_slowdown_is_found_through_noise_and_swapping_gives_the_reciprocal() {
    let noisy = planted(&["noise=0.2"]);
    let (forward, back) = (
        contest(&noisy, &[], &["extra_us=3"], &pretend(1.0)),
        contest(&noisy, &["extra_us=3"], &[], &pretend(1.0)),
    );
    assert_eq!(
        (forward.estimate.verdict, back.estimate.verdict),
        (Verdict::Slower, Verdict::Faster)
    );
    assert!(
        (forward.estimate.ratio.unwrap() - 1.027).abs() < 0.008
            && (forward.estimate.ratio.unwrap() * back.estimate.ratio.unwrap() - 1.0).abs() < 0.01
    );
    assert_eq!(
        [1.0, 5.0].map(|percent| forward.estimate.is_slower_by(percent)),
        [Some(true), Some(false)]
    );
    assert_eq!(
        forward
            .estimate
            .is_slower_by((forward.estimate.ratio.unwrap() - 1.0) * 100.0),
        None
    );
    assert_eq!(
        contest(&noisy, &[], &[], &pretend(1.0)).estimate.verdict,
        Verdict::Same
    );
}

#[test]
fn a_cost_in_every_third_tick_is_charged_to_its_system() {
    let result = contest(&planted(&[]), &[], &["third_us=15"], &pretend(1.0));
    let scope = |name: &str| {
        result
            .scopes
            .iter()
            .find(|scope| scope.name == name)
            .unwrap()
    };
    assert_eq!(
        [
            result.estimate,
            scope("third").estimate,
            scope("work").estimate
        ]
        .map(|estimate| estimate.verdict),
        [Verdict::Slower, Verdict::Slower, Verdict::Same]
    );
    assert!((scope("third").b_ms - scope("third").a_ms - 0.005).abs() < 1e-5);
}

#[test]
fn cheaper_on_average_with_a_worse_tail_is_said_so() {
    let result = contest(
        &planted(&["budget_ms=0.2"]),
        &[],
        &["upkeep=bursty"],
        &pretend(1.0),
    );
    assert!(
        result.estimate.verdict == Verdict::Faster
            && result.a.over_budget == 0
            && result.b.over_budget > 0
            && !result.is_clear_win()
    );
    assert!(
        result
            .tail_sentence()
            .unwrap()
            .starts_with("B is cheaper on average but can stutter")
    );
}

#[test]
fn too_little_data_is_inconclusive_and_the_time_is_kept_to() {
    let result = contest(&planted(&[]), &[], &["extra_us=150000"], &pretend(1.0));
    assert_eq!(
        (result.estimate.verdict, result.estimate.interval),
        (Verdict::Inconclusive, None)
    );
    assert!(result.seconds <= 1.0, "{}", result.seconds);
    // This tick would take hours, so returning at all shows that it was stopped.
    let stopped = contest(
        &scenario("swarm", &["entities=2000000"]),
        &[],
        &["broad_phase=brute"],
        &Allowance::seconds(1.0),
    );
    assert_eq!(
        (stopped.estimate.verdict, stopped.same_state),
        (Verdict::Inconclusive, None)
    );
}

#[test]
fn a_cancelled_comparison_reports_what_it_has() {
    let (game, allowance) = (planted(&[]), pretend(100.0));
    let mut stop_early = |so_far: Comparison| {
        if so_far.segments >= 12 {
            allowance.cancel.raise()
        }
    };
    let result = compare(
        &game.clone().into(),
        &settings(&game, &[]),
        &settings(&game, &["extra_us=50"]),
        &allowance,
        &mut stop_early,
    )
    .unwrap();
    assert!(result.estimate.verdict == Verdict::Slower && result.seconds < 1.0);
}

#[test]
fn sweep_beats_brute_force_with_the_same_state() {
    // A clock that counts pair tests stands in for their time.
    #[derive(Clone, serde::Serialize)]
    struct Counted(framelab::games::swarm::Swarm);
    impl Game for Counted {
        const NAME: &'static str = "counted";
        type Settings = ();
        type Cosmetic = ();
        type Scratch = ();

        fn declare(d: &mut Declare<Self>) {
            d.own_broad_phase::<Forgetful>("forgetful");
            d.system("collide", |game, tick| {
                game.0.drift(1.0);
                let pairs = tick.space.pairs(game.0.bounds().0);
                spend_us(pairs.tests() as f64 / 100.0);
                game.0.drift(pairs.len() as f32 / 1000.0);
            });
        }

        fn new(seed: u64, (): &()) -> Self {
            Self(Game::new(
                seed,
                &framelab::games::swarm::Settings {
                    entities: 300,
                    ..Default::default()
                },
            ))
        }

        fn framing(&self, lag: f32) -> Framing {
            self.0.framing(lag)
        }

        fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
    }
    let game = Catalog::default()
        .game::<Counted>()
        .load("counted")
        .unwrap();
    let result = contest(
        &game,
        &["broad_phase=brute"],
        &["broad_phase=sweep"],
        &pretend(0.5),
    );
    assert_eq!(
        (
            result.estimate.verdict,
            result.same_state,
            result.first_divergence
        ),
        (Verdict::Faster, Some(true), None)
    );

    let mut runner =
        framelab::session::Runner::start(&game, puffin::now_ns, Default::default()).unwrap();
    let faulty_tick = (1..).find(|_| {
        let frame = runner.frame(1, 0.0).unwrap();
        (frame
            .counter(runner.recorder.names().find("pairs").unwrap())
            .unwrap() as usize)
            .is_multiple_of(Forgetful::EVERY)
    });
    let caught = contest(&game, &[], &["broad_phase=forgetful"], &pretend(0.1));
    assert!(faulty_tick > Some(2), "the fault must not come at once");
    assert_eq!(
        (caught.same_state, caught.first_divergence),
        (Some(false), faulty_tick)
    );
}

/// Drops one pair whenever their number is a multiple of [`EVERY`](Self::EVERY).
#[derive(Default)]
struct Forgetful(spatial::Brute);

impl Forgetful {
    const EVERY: usize = 29;
}

impl BroadPhase for Forgetful {
    fn build(&mut self, boxes: &[Aabb], workers: &Workers) {
        self.0.build(boxes, workers);
    }

    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError> {
        let mut all = Pairs::default();
        self.0.pairs(&mut all, workers)?;
        out.fill(false, workers, |tester| {
            all.iter()
                .skip(usize::from(all.len().is_multiple_of(Self::EVERY)))
                .for_each(|(a, b)| tester.test((Aabb::default(), a), (Aabb::default(), b)))
        })
    }

    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError> {
        self.0.pairs_with(others, out, workers)
    }

    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize {
        self.0.query(region, found)
    }

    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(spatial::Cell) -> bool) {
        self.0.cells(region, visit);
    }

    fn size(&self) -> spatial::IndexSize {
        self.0.size()
    }
}

#[test]
fn time_slicing_changes_the_tanks_and_the_first_difference_is_named() {
    let tanks = scenario("tanks", &[]);
    let difference = contest(&tanks, &[], &["time_slicing=true"], &pretend(0.02))
        .divergence
        .unwrap();
    let sliced = scenario("tanks", &["time_slicing=true"]);
    assert!(
        hash(&tanks, difference.tick - 1) == hash(&sliced, difference.tick - 1)
            && hash(&tanks, difference.tick) != hash(&sliced, difference.tick)
    );
    assert!(
        difference.pool.as_deref() == Some("tanks")
            && difference.entity.is_some()
            && difference.field.is_some()
            && difference.a != difference.b,
        "{difference}"
    );
}

#[test]
fn different_workloads_are_labelled_and_not_called_a_divergence() {
    let result = contest(
        &scenario("swarm", &[]),
        &["entities=10"],
        &["entities=20"],
        &pretend(0.002),
    );
    assert_eq!(
        (
            result.different_workload,
            result.same_state,
            result.first_divergence
        ),
        (true, None, None)
    );
}

#[test]
fn the_optimiser_is_held_off_unless_it_is_compared() {
    let starved = scenario(
        "tanks",
        &[
            "optimiser=ladder",
            "budget_ms=0.001",
            "optimise_gameplay=true",
        ],
    );
    let held = contest(
        &starved,
        &["optimise_gameplay=false"],
        &["optimise_gameplay=true"],
        &pretend(0.02),
    );
    assert!(held.same_state == Some(true) && held.ticks_checked > 200);
    assert_eq!(
        contest(
            &starved,
            &["optimiser=off"],
            &["optimiser=ladder"],
            &pretend(0.02)
        )
        .same_state,
        Some(false)
    );
}

#[test]
fn a_sweep_recovers_a_planted_crossover_and_its_exponents() {
    let game = planted(&["upkeep.enabled=false", "third.enabled=false"]);
    let plan = SweepPlan::parse(
        &game.kind.knobs,
        "entities=30,100,1000,3000,10000,1000000",
        Some("method=linear,square"),
    )
    .unwrap();
    let sweep = plan
        .run(&Fork::from(game), &pretend(20.0), &mut drop)
        .unwrap();
    let near = |value: Option<f64>, expected: f64| (value.unwrap() / expected - 1.0).abs() < 0.03;
    assert!(
        near(sweep.curves[0].exponent, 1.0) && near(sweep.curves[1].exponent, 2.0),
        "{:?}",
        sweep.curves
    );
    assert!(
        near(sweep.curves[0].largest_in_budget, 16_667.0)
            && near(sweep.curves[1].largest_in_budget, 2236.0)
    );
    let [crossover] = &sweep.crossovers[..] else {
        panic!("{:?}", sweep.crossovers)
    };
    assert!(
        near(Some(crossover.over), 300.0)
            && (&*crossover.below, &*crossover.above) == ("square", "linear")
    );
    assert_eq!(
        sweep
            .points
            .iter()
            .filter(|point| point.frame_ms.is_none())
            .count(),
        1
    );
    assert!(
        sweep.to_csv().ends_with("1000000,square,\n")
            && sweep.to_svg().unwrap().contains("square, exponent 2.00")
    );
}

#[test]
fn tuning_finds_the_best_parameters_and_takes_no_false_or_stuttering_saving() {
    let game = planted(&["entities=1000", "method=square", "budget_ms=0.2"]);
    let tuning = tune(&game.clone().into(), &pretend(60.0), &mut drop).unwrap();
    assert_eq!(
        tuning.changes,
        settings(&game, &["method=batched", "batch=128"])
    );
    assert!(
        (tuning.ratio - 111.0 / 3344.0).abs() < 0.002,
        "{}",
        tuning.ratio
    );
    let saved_ms: f64 = tuning.techniques.iter().map(|step| step.saved_ms).sum();
    assert!((saved_ms - 3.233).abs() < 0.01 && tuning.techniques[0].knob == "method");
}

#[test]
fn a_comparison_can_tune_both_sides_first() {
    let (game, fork) = (planted(&[]), Fork::from(planted(&[])));
    let (a, b) = (
        settings(&game, &["method=linear"]),
        settings(&game, &["method=batched"]),
    );
    assert_eq!(
        compare(&fork, &a, &b, &pretend(2.0), &mut drop)
            .unwrap()
            .estimate
            .verdict,
        Verdict::Slower
    );
    let tuned = compare_tuned(&fork, &a, &b, &pretend(2.0), &mut drop).unwrap();
    assert_eq!(
        (tuned.estimate.verdict, &tuned.b.settings["batch"]),
        (Verdict::Faster, &Value::Count(128))
    );
}

/// From 0 to 1, and unrelated from one moment to the next.
fn noise_at(now_ns: i64) -> f32 {
    SimRng::seed_from_u64(now_ns as u64).random()
}
