//! Comparing, sweeping and tuning, on a clock that only the games' own work moves, so that no
//! result depends on the machine.

use framelab::experiment::{
    Allowance, Comparison, ScopeComparison, SweepPlan, Verdict, compare, compare_tuned, tune,
};
use framelab::knobs::Value;
use framelab::prelude::*;
use framelab::session::{Catalog, Fork, Scenario};

use crate::common::{bare_game, fake_now_ns, hash, pretend, scenario, settings, spent};

/// A game that costs what its knobs say.
#[derive(Clone, serde::Serialize)]
struct Planted {
    progress: u64,
}

#[derive(Clone)]
struct Costs {
    entities: u32,
    /// How the cost of the work grows with the entities.
    method: &'static str,
    /// The size of a batch under `method=batched`, which is cheapest at 128.
    batch: u32,
    /// What the work costs besides, in every tick.
    extra_us: f32,
    /// What the system `third` costs besides, in every third tick.
    third_us: f32,
    /// The largest share by which the work takes longer at random.
    noise: f32,
    /// Whether the upkeep costs a little in every tick, or less in all but much at once.
    upkeep: &'static str,
    /// Halves the work. It is declared exact, but changes the state.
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

impl Costs {
    /// What the work costs in a tick, without noise.
    fn work_us(&self) -> f64 {
        let entities = f64::from(self.entities);
        let doublings_from_best_batch = (f64::from(self.batch) / 128.0).log2().abs();
        let method_us = match self.method {
            "linear" => entities,
            // This is the cheaper of the two below 300 entities.
            "square" => entities * entities / 300.0,
            _ => entities * (0.1 + doublings_from_best_batch),
        };
        let share_done = if self.shortcut { 0.5 } else { 1.0 };
        method_us * share_done + f64::from(self.extra_us)
    }
}

fn spend_us(us: f64) {
    spent(us / 1e3);
}

/// A number from 0 to 1 that is unrelated from one moment to the next.
fn noise_at(now_ns: i64) -> f32 {
    SimRng::seed_from_u64(now_ns as u64).random()
}

impl Planted {
    fn work(&mut self, tick: &mut Tick<'_, Self>) {
        let costs = tick.settings;
        let delay = f64::from(costs.noise) * f64::from(noise_at(fake_now_ns())).powi(2);
        spend_us(costs.work_us() * (1.0 + delay));
        self.progress += if costs.shortcut { 2 } else { 1 };
    }

    fn work_in_every_third_tick(&mut self, tick: &mut Tick<'_, Self>) {
        if tick.number.is_multiple_of(3) {
            spend_us(3.0 + f64::from(tick.settings.third_us));
        }
    }

    fn upkeep(&mut self, tick: &mut Tick<'_, Self>) {
        if tick.settings.upkeep == "steady" {
            spend_us(10.0);
        } else if tick.number.is_multiple_of(30) {
            spend_us(150.0);
        }
    }
}

impl Game for Planted {
    bare_game!("planted");
    type Settings = Costs;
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
        d.technique("shortcut", [false, true], |s| &mut s.shortcut);

        d.system("work", Self::work);
        d.system("third", Self::work_in_every_third_tick);
        d.system("upkeep", Self::upkeep);
    }

    fn new(_: u64, _: &Costs) -> Self {
        Self { progress: 0 }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

fn planted(assignments: &[&str]) -> Scenario {
    let catalog = Catalog::default().game::<Planted>();
    catalog.load("planted").unwrap().with(assignments).unwrap()
}

/// Compares a scenario under the assignments `a` with itself under `b`.
fn compare_sides(scenario: &Scenario, a: &[&str], b: &[&str], allowance: &Allowance) -> Comparison {
    let fork = Fork::from(scenario.clone());
    let a = settings(scenario, a);
    let b = settings(scenario, b);
    compare(&fork, &a, &b, allowance, &mut drop).unwrap()
}

fn scope<'a>(comparison: &'a Comparison, name: &str) -> &'a ScopeComparison {
    let scopes = &comparison.scopes;
    scopes.iter().find(|scope| scope.name == name).unwrap()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() < tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
fn assert_within_3_percent(value: f64, expected: f64) {
    assert_near(value, expected, expected * 0.03);
}

#[test]
fn a_planted_slowdown_is_found_through_noise_and_swapping_gives_the_reciprocal() {
    let noisy = planted(&["noise=0.2"]);

    let forward = compare_sides(&noisy, &[], &["extra_us=3"], &pretend(1.0)).estimate;
    let ratio = forward.ratio.unwrap();
    assert_eq!(forward.verdict, Verdict::Slower);
    assert_near(ratio, 1.027, 0.008);
    assert_eq!(forward.is_slower_by(1.0), Some(true));
    assert_eq!(forward.is_slower_by(5.0), Some(false));
    // A threshold inside the interval gets no answer.
    assert_eq!(forward.is_slower_by((ratio - 1.0) * 100.0), None);

    let swapped = compare_sides(&noisy, &["extra_us=3"], &[], &pretend(1.0)).estimate;
    assert_eq!(swapped.verdict, Verdict::Faster);
    assert_near(ratio * swapped.ratio.unwrap(), 1.0, 0.01);

    let unchanged = compare_sides(&noisy, &[], &[], &pretend(1.0)).estimate;
    assert_eq!(unchanged.verdict, Verdict::Same);
}

#[test]
fn a_cost_in_every_third_tick_is_charged_to_its_system() {
    let result = compare_sides(&planted(&[]), &[], &["third_us=15"], &pretend(1.0));
    assert_eq!(result.estimate.verdict, Verdict::Slower);
    assert_eq!(scope(&result, "work").estimate.verdict, Verdict::Same);

    let third = scope(&result, "third");
    assert_eq!(third.estimate.verdict, Verdict::Slower);
    assert_near(third.b_ms - third.a_ms, 0.005, 1e-5);
}

#[test]
fn a_side_that_is_cheaper_on_average_with_a_worse_tail_is_said_to_stutter() {
    let game = planted(&["budget_ms=0.2"]);
    let result = compare_sides(&game, &[], &["upkeep=bursty"], &pretend(1.0));

    assert_eq!(result.estimate.verdict, Verdict::Faster);
    assert_eq!(result.a.over_budget, 0);
    assert!(result.b.over_budget > 0);
    assert!(!result.is_clear_win());

    let sentence = result.tail_sentence().unwrap();
    assert!(
        sentence.starts_with("B is cheaper on average but can stutter"),
        "{sentence}"
    );
}

#[test]
fn too_little_data_is_inconclusive_and_the_time_is_kept_to() {
    let result = compare_sides(&planted(&[]), &[], &["extra_us=150000"], &pretend(1.0));
    assert_eq!(result.estimate.verdict, Verdict::Inconclusive);
    assert_eq!(result.estimate.interval, None);
    assert!(result.seconds <= 1.0, "{}", result.seconds);
}

#[test]
fn a_tick_that_outlasts_the_allowance_is_stopped() {
    // By brute force this tick would take hours, so returning at all shows that it was stopped.
    let huge = scenario("swarm", &["entities=2000000"]);
    let result = compare_sides(&huge, &[], &["broad_phase=brute"], &Allowance::seconds(1.0));
    assert_eq!(result.estimate.verdict, Verdict::Inconclusive);
    assert_eq!(result.same_state, None);
}

#[test]
fn a_cancelled_comparison_reports_what_it_has() {
    let game = planted(&[]);
    let a = settings(&game, &[]);
    let b = settings(&game, &["extra_us=50"]);
    let allowance = pretend(100.0);
    let mut cancel_early = |so_far: Comparison| {
        if so_far.segments >= 12 {
            allowance.cancel.raise();
        }
    };

    let result = compare(&Fork::from(game), &a, &b, &allowance, &mut cancel_early).unwrap();
    assert_eq!(result.estimate.verdict, Verdict::Slower);
    assert!(result.seconds < 1.0, "{}", result.seconds);
}

#[test]
fn time_slicing_changes_the_tanks_and_the_first_difference_is_named() {
    let plain = scenario("tanks", &[]);
    let result = compare_sides(&plain, &[], &["time_slicing=true"], &pretend(0.02));
    let difference = result.divergence.unwrap();

    let sliced = scenario("tanks", &["time_slicing=true"]);
    let tick = difference.tick;
    assert_eq!(hash(&plain, tick - 1), hash(&sliced, tick - 1));
    assert_ne!(hash(&plain, tick), hash(&sliced, tick));

    assert_eq!(difference.pool.as_deref(), Some("tanks"), "{difference}");
    assert!(difference.entity.is_some(), "{difference}");
    assert!(difference.field.is_some(), "{difference}");
    assert_ne!(difference.a, difference.b, "{difference}");
}

#[test]
fn different_workloads_are_labelled_and_not_called_a_divergence() {
    let swarm = scenario("swarm", &[]);
    let result = compare_sides(&swarm, &["entities=10"], &["entities=20"], &pretend(0.002));
    assert!(result.different_workload);
    assert_eq!(result.same_state, None);
    assert_eq!(result.first_divergence, None);
}

/// Tanks whose optimiser, if it runs, changes the gameplay, since no frame fits the budget.
fn tanks_over_budget() -> Scenario {
    let assignments = [
        "optimiser=ladder",
        "budget_ms=0.001",
        "optimise_gameplay=true",
    ];
    scenario("tanks", &assignments)
}

#[test]
fn the_optimiser_is_held_off_while_another_knob_is_compared() {
    let result = compare_sides(
        &tanks_over_budget(),
        &["optimise_gameplay=false"],
        &["optimise_gameplay=true"],
        &pretend(0.02),
    );
    assert_eq!(result.same_state, Some(true));
    assert!(result.ticks_checked > 200, "{}", result.ticks_checked);
}

#[test]
fn the_optimiser_runs_while_it_is_compared_itself() {
    let result = compare_sides(
        &tanks_over_budget(),
        &["optimiser=off"],
        &["optimiser=ladder"],
        &pretend(0.02),
    );
    assert_eq!(result.same_state, Some(false));
}

#[test]
fn a_sweep_recovers_a_planted_crossover_and_its_exponents() {
    let game = planted(&["upkeep.enabled=false", "third.enabled=false"]);
    let over = "entities=30,100,1000,3000,10000,1000000";
    let plan = SweepPlan::parse(&game.kind.knobs, over, Some("method=linear,square")).unwrap();
    let fork = Fork::from(game);
    let sweep = plan.run(&fork, &pretend(20.0), &mut drop).unwrap();

    let linear = &sweep.curves[0];
    assert_within_3_percent(linear.exponent.unwrap(), 1.0);
    assert_within_3_percent(linear.largest_in_budget.unwrap(), 16_667.0);

    let square = &sweep.curves[1];
    assert_within_3_percent(square.exponent.unwrap(), 2.0);
    assert_within_3_percent(square.largest_in_budget.unwrap(), 2236.0);
    assert!(sweep.to_svg().unwrap().contains("square, exponent 2.00"));

    let [crossover] = &sweep.crossovers[..] else {
        panic!("there is not one crossover: {:?}", sweep.crossovers)
    };
    assert_within_3_percent(crossover.over, 300.0);
    assert_eq!(crossover.below, "square");
    assert_eq!(crossover.above, "linear");

    // Only the last point is too slow to be measured.
    let skipped = sweep.points.iter().filter(|point| point.frame_ms.is_none());
    assert_eq!(skipped.count(), 1);
    assert!(sweep.to_csv().ends_with("1000000,square,\n"));
}

#[test]
fn tuning_finds_the_best_parameters_and_takes_no_false_or_stuttering_saving() {
    let game = planted(&["entities=1000", "method=square", "budget_ms=0.2"]);
    let tuning = tune(&Fork::from(game.clone()), &pretend(60.0), &mut drop).unwrap();

    let best_changes = settings(&game, &["method=batched", "batch=128"]);
    assert_eq!(tuning.changes, best_changes);
    assert_eq!(tuning.techniques[0].knob, "method");

    // A tick costs 3344 µs before, and 111 µs after.
    let saved_ms: f64 = tuning.techniques.iter().map(|step| step.saved_ms).sum();
    assert_near(saved_ms, 3.233, 0.01);
    assert_near(tuning.ratio, 111.0 / 3344.0, 0.002);
}

#[test]
fn a_comparison_can_tune_both_sides_first() {
    let game = planted(&[]);
    let linear = settings(&game, &["method=linear"]);
    let batched = settings(&game, &["method=batched"]);
    let fork = Fork::from(game);

    let untuned = compare(&fork, &linear, &batched, &pretend(2.0), &mut drop).unwrap();
    assert_eq!(untuned.estimate.verdict, Verdict::Slower);

    let tuned = compare_tuned(&fork, &linear, &batched, &pretend(2.0), &mut drop).unwrap();
    assert_eq!(tuned.estimate.verdict, Verdict::Faster);
    assert_eq!(tuned.b.settings["batch"], Value::Count(128));
}
