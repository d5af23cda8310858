//! Experiments speak for a whole recording or schedule, on a clock that only the game moves.

use std::ops::Range;

use framelab::engine::GameKind;
use framelab::experiment::{
    Allowance, Claim, Comparison, SweepPlan, Verdict, check, compare, tune,
};
use framelab::prelude::*;
use framelab::render::Gpu;
use framelab::session::{Catalog, Fork, Headless, Scenario};
use serde_json::json;

use crate::binary::framelab;
use crate::common::{bare_game, capture, fake_now_ns, pretend, scenario, settings, spent};

/// A game whose cheaper way to search depends on how many people there are.
#[derive(Clone, serde::Serialize)]
struct Crowd {
    total: u64,
}

#[derive(Clone)]
struct Settings {
    people: u32,
    search: &'static str,
    /// Under `search=pairs` the state goes wrong in this tick alone.
    slip_at: u32,
    /// An approximate technique, which changes the state.
    rough: bool,
    /// An exact technique that needs `rough`.
    batch: u32,
    /// What the system `tiny` costs.
    tiny_ns: u32,
    /// What a copy's first tick spends on filling its buffers.
    cold_ms: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            people: 10,
            search: "sorted",
            slip_at: 100_000,
            rough: false,
            batch: 1,
            tiny_ns: 0,
            cold_ms: 0,
        }
    }
}

impl Crowd {
    fn search(&mut self, tick: &mut Tick<'_, Self>) {
        let settings = tick.settings;
        let is_warm = &mut *tick.scratch;
        if !*is_warm {
            spent(f64::from(settings.cold_ms));
            *is_warm = true;
        }

        // `pairs` is the cheaper below 50 people.
        let people = f64::from(settings.people);
        let search_us = if settings.search == "sorted" {
            people
        } else {
            people * people / 50.0
        };
        spent(search_us / 1e3);

        self.total = tick.number;
        if settings.rough {
            self.total += 1;
        }
        if settings.search == "pairs" && tick.number + 1 == u64::from(settings.slip_at) {
            self.total += 1;
        }
    }
}

impl Game for Crowd {
    bare_game!("crowd");
    type Settings = Settings;
    /// Whether this copy has run a tick.
    type Scratch = bool;

    fn declare(d: &mut Declare<Self>) {
        d.workload("cold_ms", 0..=100, |s| &mut s.cold_ms);
        d.workload("people", 1..=100_000, |s| &mut s.people);
        d.workload("slip_at", 0..=100_000, |s| &mut s.slip_at);
        d.technique("search", ["sorted", "pairs"], |s| &mut s.search);
        d.technique("rough", [false, true], |s| &mut s.rough)
            .approximate();
        d.technique("batch", [1, 2], |s| &mut s.batch)
            .needs("rough", true);
        d.technique("tiny_ns", 0..=1000, |s| &mut s.tiny_ns)
            .approximate();

        d.system("search", Self::search);
        d.system("tiny", |_, tick| {
            spent(f64::from(tick.settings.tiny_ns) / 1e6);
        });
    }

    fn new(_: u64, _: &Settings) -> Self {
        Self { total: 0 }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

const LATE_LOAD: &str = "
game = 'crowd'
[[at]]
tick = 1200
set = { people = 400 }";

const EARLY_LOAD: &str = "
game = 'crowd'
[settings]
people = 400
[[at]]
tick = 100
set = { people = 10 }";

const BRIEF_LOAD: &str = "
game = 'crowd'
[[at]]
tick = 700
set = { people = 900 }
[[at]]
tick = 705
set = { people = 10 }";

/// A load under which `search=pairs` cannot reach the end in the time that the tests allow.
const CRUSHING_LOAD: &str = "
game = 'crowd'
[[at]]
tick = 500
set = { people = 2000 }";

/// Loads a preset of the game `G` from its text.
fn load<G: Game>(preset: &'static str) -> Scenario {
    let catalog = Catalog::default().game::<G>().preset("mine", preset);
    catalog.load("mine").unwrap()
}

fn crowd(preset: &'static str) -> Scenario {
    load::<Crowd>(preset)
}

fn part_of(scenario: Scenario, ticks: Range<u64>) -> Fork {
    let mut fork = Fork::from(scenario);
    fork.ticks = ticks;
    fork
}

/// Compares a fork as it is with itself under one assignment.
fn compare_with(fork: &Fork, assignment: &str, allowance: &Allowance) -> Comparison {
    let a = settings(&fork.scenario, &[]);
    let b = settings(&fork.scenario, &[assignment]);
    compare(fork, &a, &b, allowance, &mut drop).unwrap()
}

fn against_pairs(fork: impl Into<Fork>, allowance: &Allowance) -> Comparison {
    compare_with(&fork.into(), "search=pairs", allowance)
}

/// The oracle: the mean frame of one plain run.
fn whole_run_ms(scenario: &Scenario, assignment: &str, ticks: u64) -> f64 {
    let scenario = scenario.clone().with(&[assignment]).unwrap();
    let headless = Headless {
        clock: fake_now_ns,
        ..Headless::of(ticks)
    };
    let report = headless.run(&scenario).capture.report();
    report.frame.unwrap().mean_ms
}

/// The ratio that [`against_pairs`] should estimate.
fn true_ratio(scenario: &Scenario, ticks: u64) -> f64 {
    whole_run_ms(scenario, "search=pairs", ticks) / whole_run_ms(scenario, "search=sorted", ticks)
}

#[test]
fn the_ratio_is_that_of_two_whole_runs_wherever_the_load_comes() {
    for (preset, ticks) in [(LATE_LOAD, 1800), (EARLY_LOAD, 700), (BRIEF_LOAD, 1305)] {
        let result = against_pairs(crowd(preset), &pretend(8.0));
        assert_eq!(result.estimate.verdict, Verdict::Slower);
        assert_eq!(result.same_state, Some(true));
        assert_eq!(result.coverage.ticks, ticks);

        let truth = true_ratio(&crowd(preset), ticks);
        let [low, high] = result.estimate.interval.unwrap();
        let context = format!("{truth} against {}", result.verdict_sentence());
        assert!(low < truth, "{context}");
        assert!(truth < high, "{context}");
        assert!(high / low < 2.0, "{context}");
    }
}

#[test]
fn a_comparison_says_where_the_sides_trade_places() {
    let result = against_pairs(crowd(LATE_LOAD), &pretend(8.0));
    let [early, late] = &result.stretches[..] else {
        panic!("there are not two stretches: {:?}", result.stretches)
    };
    assert_eq!(early.to, 1200);
    assert!(early.ratio < 0.3, "{early:?}");
    assert_eq!(late.from, 1200);
    assert!(late.ratio > 7.0, "{late:?}");
    assert!(result.warning_sentences()[0].starts_with("The sides trade places"));
}

#[test]
fn a_side_too_slow_to_finish_fails_the_gate_and_is_not_called_the_same_game() {
    let result = against_pairs(crowd(CRUSHING_LOAD), &pretend(6.0));
    assert!(result.b.ticks_run < 1100, "{}", result.b.ticks_run);
    assert!(result.coverage_sentences()[0].contains("of 1100 ticks"));

    assert_eq!(result.estimate.verdict, Verdict::Slower);
    assert_eq!(result.is_slower_by(5.0), Some(true));

    assert_eq!(result.same_state, None);
    assert!(!result.state_sentence().contains("Same game"));
}

#[test]
fn the_faster_side_is_timed_warm_even_where_the_other_is_too_slow_to_warm_up() {
    let scenario = crowd(CRUSHING_LOAD).with(&["cold_ms=4"]).unwrap();
    let result = against_pairs(scenario.clone(), &pretend(6.0));

    let truth = true_ratio(&scenario, 1100);
    let [low, high] = result.estimate.interval.unwrap();
    let context = format!("{truth} against {}", result.verdict_sentence());
    assert!(low < truth, "{context}");
    assert!(truth < high, "{context}");
    assert!(low > truth / 2.0, "{context}");
}

#[test]
fn too_little_of_the_extent_gives_no_verdict() {
    let result = against_pairs(crowd(LATE_LOAD), &pretend(0.01));
    assert_eq!(result.estimate.verdict, Verdict::Inconclusive);
    assert_eq!(result.is_slower_by(5.0), None);
    assert_eq!(result.same_state, None);

    let sentence = result.verdict_sentence();
    assert!(sentence.contains("of 1800 ticks"), "{sentence}");
}

#[test]
fn an_allowance_that_may_be_extended_reaches_a_verdict() {
    let extendable = Allowance {
        most_seconds: 20.0,
        ..pretend(0.01)
    };
    let result = against_pairs(crowd(LATE_LOAD), &extendable);
    assert_eq!(result.estimate.verdict, Verdict::Slower);
}

#[test]
fn a_difference_in_one_late_tick_is_found() {
    let scenario = crowd(LATE_LOAD).with(&["slip_at=1402"]).unwrap();
    let result = against_pairs(scenario, &pretend(8.0));
    assert_eq!(result.first_divergence, Some(1402));
}

#[test]
fn a_range_is_judged_alone_and_from_its_first_tick() {
    let before_the_load = against_pairs(part_of(crowd(BRIEF_LOAD), 100..600), &pretend(0.5));
    assert_eq!(before_the_load.estimate.verdict, Verdict::Faster);

    let from_the_load = against_pairs(part_of(crowd(BRIEF_LOAD), 703..760), &pretend(8.0));
    assert_eq!(from_the_load.estimate.verdict, Verdict::Slower);
}

#[test]
fn tuning_weighs_the_late_load() {
    let sorted = crowd(LATE_LOAD);
    let from_sorted = tune(&Fork::from(sorted.clone()), &pretend(30.0), &mut drop).unwrap();
    assert_eq!(from_sorted.best["search"].to_string(), "sorted");
    assert_eq!(from_sorted.coverage.ticks, 1800);

    let pairs = crowd(LATE_LOAD).with(&["search=pairs"]).unwrap();
    let from_pairs = tune(&Fork::from(pairs), &pretend(60.0), &mut drop).unwrap();
    assert_eq!(from_pairs.changes, settings(&sorted, &["search=sorted"]));
}

#[test]
fn sweeping_weighs_the_late_load() {
    let scenario = crowd(LATE_LOAD);
    let fork = Fork::from(scenario.clone());
    let plan = SweepPlan::parse(&scenario.kind.knobs, "search", None).unwrap();

    // The shorter time is too little for whole runs.
    for seconds in [1.0, 30.0] {
        let sweep = plan.run(&fork, &pretend(seconds), &mut drop).unwrap();
        for point in sweep.points {
            let truth_ms = whole_run_ms(&scenario, &format!("search={}", point.over), 1800);
            let error = point.frame_ms.unwrap() / truth_ms - 1.0;
            assert!(error.abs() < 0.1, "{point:?} against {truth_ms}");
        }
    }
}

#[test]
fn a_scope_gets_no_verdict_for_less_than_the_clock_can_resolve() {
    let fork = part_of(crowd(LATE_LOAD), 0..200);
    let verdict_on_tiny = |assignment| {
        let scopes = compare_with(&fork, assignment, &pretend(0.2)).scopes;
        let tiny = scopes.iter().find(|scope| scope.name == "tiny").unwrap();
        tiny.estimate.verdict
    };
    assert_eq!(verdict_on_tiny("tiny_ns=30"), Verdict::Inconclusive);
    assert_eq!(verdict_on_tiny("tiny_ns=900"), Verdict::Slower);
}

#[test]
fn a_knob_that_only_relieves_the_gpu_gets_a_verdict_only_with_rendering() {
    let mut fork = part_of(scenario("tanks", &[]), 0..30);
    let unrendered = compare_with(&fork, "render_scale=0.8", &pretend(0.02));
    assert_eq!(unrendered.estimate.verdict, Verdict::Inconclusive);
    assert_eq!(unrendered.is_slower_by(5.0), None);
    assert!(unrendered.coverage_sentences()[1].starts_with("CPU only"));

    fork.gpu = Some(Gpu::headless().unwrap());
    let rendered = compare_with(&fork, "render_scale=0.8", &Allowance::usually(2.0));
    assert!(!rendered.cpu_only);
    assert!(rendered.b.gpu_ms.unwrap() > 0.0);
    let upload = rendered.scopes.iter().find(|scope| scope.name == "upload");
    assert!(upload.unwrap().b_ms > 0.0);
}

#[test]
fn the_commands_cover_a_recording_or_a_range_of_it() {
    let folder = tempfile::tempdir().unwrap();
    let record = "run swarm --set entities=20 --ticks 750 --out r.framelab";
    assert_eq!(framelab(&folder, record).code, 0);

    let replay = framelab(&folder, "run r.framelab --json").json();
    assert_eq!(replay["frames"], 750);

    let compare_builds = format!(
        "compare r.framelab --range 700..740 --seconds 2 --json --against {}",
        env!("CARGO_BIN_EXE_framelab")
    );
    let coverage = &framelab(&folder, &compare_builds).json()["coverage"];
    assert_eq!(coverage["from"], 700);
    assert_eq!(coverage["ticks"], 40);
    assert_eq!(coverage["ticks_run"], 40);
}

#[test]
fn the_commands_cover_a_file_of_boxes() {
    let folder = tempfile::tempdir().unwrap();
    let rows: String = (0..77).map(|tick| format!("{tick},1,0,0,1,1\n")).collect();
    let csv = format!("tick,id,min_x,min_y,max_x,max_y\n{rows}");
    std::fs::write(folder.path().join("b.csv"), csv).unwrap();

    let command = "compare swarm --set boxes=b.csv --b broad_phase=grid --seconds 0.5 --json";
    let comparison = framelab(&folder, command).json();
    assert_eq!(comparison["coverage"]["ticks"], 77);
}

/// No frame fits the first budget, and every frame fits the second.
const TWO_BUDGETS: &str = "
game = 'tanks'
[settings]
budget_ms = 0.001
optimiser = 'ladder'
entities = 300
[[at]]
tick = 100
set = { budget_ms = 1000, optimiser = 'off' }";

#[test]
fn a_warm_up_and_a_range_apply_to_every_figure() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("p.toml"), TWO_BUDGETS).unwrap();
    let churn = |report: &serde_json::Value| report["pools"][0]["churn"].as_u64().unwrap();

    let whole = framelab(&folder, "run p.toml --ticks 200 --out r.framelab --json").json();
    assert_eq!(whole["optimiser"]["missed"], json!(0.5));
    assert_eq!(whole["optimiser"]["changes"], 1);

    let warm_up = "run p.toml --ticks 200 --warmup 100 --fail-if optimiser.missed>0 --json";
    let second_half = framelab(&folder, warm_up).json();
    assert_eq!(second_half["optimiser"]["changes"], 0);
    assert!(churn(&second_half) < 300, "{second_half}");
    assert!(churn(&second_half) < churn(&whole));

    let early = framelab(&folder, "report r.framelab --range 0..50 --json").json();
    let score = json!({"missed": 1.0, "quality": 1.0, "changes": 0});
    assert_eq!(early["optimiser"], score);
    assert_eq!(early["settings"]["optimiser"], "ladder");
    assert_eq!(early["pools"], json!([]));
}

#[test]
fn check_gives_its_baseline_a_knobs_prerequisites() {
    let findings = check(&crowd(LATE_LOAD), 30, &Allowance::seconds(600.0)).unwrap();
    let claim = Claim::Exact("batch".into(), 2.into());
    let batch = findings.iter().find(|found| found.claim == claim).unwrap();
    assert_eq!(batch.fault, None);
    assert_eq!(batch.ticks_checked, 30);
}

/// A game that reads its one knob only as it begins. The knob's default is 0.
#[derive(Clone, serde::Serialize)]
struct Flock<const MIN_BIRDS: u32> {
    birds: u32,
}

impl<const MIN_BIRDS: u32> Game for Flock<MIN_BIRDS> {
    bare_game!("flock");
    type Settings = u32;
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("birds", MIN_BIRDS..=100, |birds| birds);
        d.system("count", |game, tick| {
            tick.counters.set("birds", game.birds.into());
        });
    }

    fn new(_: u64, birds: &u32) -> Self {
        Self { birds: *birds }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

#[test]
fn a_workload_works_without_settings_changed_by_restarting_and_saying_so() {
    let preset = "game = 'flock'\n[[at]]\ntick = 3\nset = { birds = 40 }";
    let played = capture(&load::<Flock<0>>(preset), 6);
    // Three ticks have no birds, and three have 40.
    assert_eq!(played.report().counters["birds"].mean, 20.0);

    let markers = &played.profile.frames[3].markers;
    assert!(markers[1].text().contains("restarted"), "{markers:?}");
}

#[test]
fn a_workload_that_a_system_reads_restarts_nothing() {
    let played = capture(&crowd(EARLY_LOAD), 101);
    // The one marker is that of the change itself.
    assert_eq!(played.profile.frames[100].markers.len(), 1);
}

#[test]
#[should_panic(
    expected = "flock declares the knob `birds` with the default `0`, which it cannot take"
)]
fn a_default_that_a_knob_cannot_take_is_refused_as_it_is_declared() {
    GameKind::of::<Flock<1>>();
}
