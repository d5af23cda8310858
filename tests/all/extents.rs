//! Experiments speak for a whole recording or schedule, on a clock that only the game moves.

use framelab::engine::GameKind;
use framelab::experiment::{
    Allowance, Claim, Comparison, SweepPlan, Verdict, check, compare, tune,
};
use framelab::prelude::*;
use framelab::render::Gpu;
use framelab::session::{Catalog, Fork, Headless, Scenario};
use serde_json::json;

use crate::support::{
    bare_game, capture, fake_now_ns, framelab, pretend, scenario, settings, spent,
};

#[derive(Clone, serde::Serialize)]
struct Crowd {
    total: u64,
}

#[derive(Clone)]
struct Knobs {
    people: u32,
    search: &'static str,
    /// Under `search=pairs` the state goes wrong in this tick alone.
    slip_at: u32,
    rough: bool,
    batch: u32,
    tiny_ns: u32,
    /// What a copy's first tick spends on filling its buffers.
    cold_ms: u32,
}

impl Default for Knobs {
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

impl Game for Crowd {
    bare_game!("crowd");
    type Settings = Knobs;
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
        d.system("search", |game, tick| {
            let Knobs {
                people,
                search,
                slip_at,
                rough,
                ..
            } = *tick.settings;
            if !*tick.scratch {
                spent(f64::from(tick.settings.cold_ms));
                *tick.scratch = true;
            }
            let people = f64::from(people);
            // `pairs` is the cheaper below 50 people.
            spent(
                if search == "sorted" {
                    people
                } else {
                    people * people / 50.0
                } / 1e3,
            );
            game.total = tick.number
                + u64::from(rough)
                + u64::from(search == "pairs" && tick.number + 1 == u64::from(slip_at));
        });
        d.system("tiny", |_, tick| {
            spent(f64::from(tick.settings.tiny_ns) / 1e6)
        });
    }

    fn new(_: u64, _: &Knobs) -> Self {
        Self { total: 0 }
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

const LATE: &str = "game = 'crowd'\n[[at]]\ntick = 1200\nset = { people = 400 }";
const EARLY: &str =
    "game = 'crowd'\n[settings]\npeople = 400\n[[at]]\ntick = 100\nset = { people = 10 }";
const BURST: &str = "game = 'crowd'\n[[at]]\ntick = 700\nset = { people = 900 }\n[[at]]\ntick = 705\nset = { people = 10 }";
const CRUSH: &str = "game = 'crowd'\n[[at]]\ntick = 500\nset = { people = 2000 }";

fn crowd(preset: &'static str) -> Scenario {
    Catalog::default()
        .game::<Crowd>()
        .preset("mine", preset)
        .load("mine")
        .unwrap()
}

fn against_pairs(fork: &Fork, allowance: &Allowance) -> Comparison {
    compare(
        fork,
        &settings(&fork.scenario, &[]),
        &settings(&fork.scenario, &["search=pairs"]),
        allowance,
        &mut drop,
    )
    .unwrap()
}

/// The oracle: the mean frame of one plain run.
fn whole_run_ms(scenario: &Scenario, setting: &str, ticks: u64) -> f64 {
    let run = Headless {
        clock: fake_now_ns,
        ..Headless::of(ticks)
    }
    .run(&scenario.clone().with(&[setting]).unwrap());
    run.capture.report().frame.unwrap().mean_ms
}

#[test]
fn the_ratio_is_that_of_two_whole_runs_wherever_the_load_comes() {
    for (preset, ticks) in [(LATE, 1800), (EARLY, 700), (BURST, 1305)] {
        let scenario = crowd(preset);
        let result = against_pairs(&scenario.clone().into(), &pretend(8.0));
        let truth = whole_run_ms(&scenario, "search=pairs", ticks)
            / whole_run_ms(&scenario, "search=sorted", ticks);
        let [low, high] = result.estimate.interval.unwrap();
        assert!(
            low < truth && truth < high && high / low < 2.0,
            "{truth} against {}",
            result.verdict_sentence()
        );
        assert_eq!(
            (
                result.estimate.verdict,
                result.same_state,
                result.coverage.ticks
            ),
            (Verdict::Slower, Some(true), ticks)
        );
    }
}

#[test]
fn it_says_where_the_sides_trade_places() {
    let result = against_pairs(&crowd(LATE).into(), &pretend(8.0));
    let [early, late] = &result.stretches[..] else {
        panic!("{:?}", result.stretches)
    };
    assert!((early.to, late.from) == (1200, 1200) && early.ratio < 0.3 && late.ratio > 7.0);
    assert!(result.warning_sentences()[0].starts_with("The sides trade places"));
}

#[test]
fn a_side_too_slow_to_finish_fails_the_gate_and_is_not_called_the_same_game() {
    let result = against_pairs(&crowd(CRUSH).into(), &pretend(6.0));
    assert_eq!(
        (
            result.estimate.verdict,
            result.is_slower_by(5.0),
            result.same_state
        ),
        (Verdict::Slower, Some(true), None)
    );
    assert!(result.b.ticks_run < 1100 && result.coverage_sentences()[0].contains("of 1100 ticks"));
    assert!(!result.state_sentence().contains("Same game"));
}

#[test]
fn the_faster_side_is_timed_warm_even_where_the_other_is_too_slow_to_warm_up() {
    let scenario = crowd(CRUSH).with(&["cold_ms=4"]).unwrap();
    let result = against_pairs(&scenario.clone().into(), &pretend(6.0));
    let truth = whole_run_ms(&scenario, "search=pairs", 1100)
        / whole_run_ms(&scenario, "search=sorted", 1100);
    let [low, high] = result.estimate.interval.unwrap();
    assert!(
        low < truth && truth < high && low > truth / 2.0,
        "{truth} against {}",
        result.verdict_sentence()
    );
}

#[test]
fn too_little_of_the_extent_gives_no_verdict() {
    let result = against_pairs(&crowd(LATE).into(), &pretend(0.01));
    assert_eq!(
        (
            result.estimate.verdict,
            result.is_slower_by(5.0),
            result.same_state
        ),
        (Verdict::Inconclusive, None, None)
    );
    assert!(
        result.verdict_sentence().contains("of 1800 ticks"),
        "{}",
        result.verdict_sentence()
    );
    let extended = against_pairs(
        &crowd(LATE).into(),
        &Allowance {
            most_seconds: 20.0,
            ..pretend(0.01)
        },
    );
    assert_eq!(extended.estimate.verdict, Verdict::Slower);
}

#[test]
fn a_difference_in_one_late_tick_is_found() {
    let scenario = crowd(LATE).with(&["slip_at=1402"]).unwrap();
    assert_eq!(
        against_pairs(&scenario.into(), &pretend(8.0)).first_divergence,
        Some(1402)
    );
}

#[test]
fn a_range_is_judged_alone_and_from_its_first_tick() {
    let quiet = against_pairs(
        &Fork {
            ticks: 100..600,
            ..crowd(BURST).into()
        },
        &pretend(0.5),
    );
    assert_eq!(quiet.estimate.verdict, Verdict::Faster);
    let from_the_burst = against_pairs(
        &Fork {
            ticks: 703..760,
            ..crowd(BURST).into()
        },
        &pretend(8.0),
    );
    assert_eq!(from_the_burst.estimate.verdict, Verdict::Slower);
}

#[test]
fn tuning_and_sweeping_weigh_the_late_load() {
    let scenario = crowd(LATE);
    let fork = Fork::from(scenario.clone());
    let tuning = tune(&fork, &pretend(30.0), &mut drop).unwrap();
    assert_eq!(
        (tuning.best["search"].to_string(), tuning.coverage.ticks),
        ("sorted".into(), 1800)
    );
    let from_pairs = tune(
        &scenario.clone().with(&["search=pairs"]).unwrap().into(),
        &pretend(60.0),
        &mut drop,
    )
    .unwrap();
    assert_eq!(from_pairs.changes, settings(&scenario, &["search=sorted"]));
    // The shorter time is too little for whole runs.
    for seconds in [1.0, 30.0] {
        let sweep = SweepPlan::parse(&scenario.kind.knobs, "search", None)
            .unwrap()
            .run(&fork, &pretend(seconds), &mut drop);
        for point in sweep.unwrap().points {
            let truth_ms = whole_run_ms(&scenario, &format!("search={}", point.over), 1800);
            assert!(
                (point.frame_ms.unwrap() / truth_ms - 1.0).abs() < 0.1,
                "{point:?} against {truth_ms}"
            );
        }
    }
}

#[test]
fn a_scope_gets_no_verdict_for_less_than_the_clock_can_resolve() {
    let scenario = crowd(LATE);
    let verdict = |setting| {
        let fork = Fork {
            ticks: 0..200,
            ..scenario.clone().into()
        };
        let result = compare(
            &fork,
            &settings(&scenario, &[]),
            &settings(&scenario, &[setting]),
            &pretend(0.2),
            &mut drop,
        );
        result
            .unwrap()
            .scopes
            .iter()
            .find(|scope| scope.name == "tiny")
            .unwrap()
            .estimate
            .verdict
    };
    assert_eq!(
        [verdict("tiny_ns=30"), verdict("tiny_ns=900")],
        [Verdict::Inconclusive, Verdict::Slower]
    );
}

#[test]
fn a_knob_that_only_relieves_the_gpu_gets_a_verdict_only_with_rendering() {
    let tanks = scenario("tanks", &[]);
    let run = |fork: &Fork, allowance: &Allowance| {
        compare(
            fork,
            &settings(&tanks, &[]),
            &settings(&tanks, &["render_scale=0.8"]),
            allowance,
            &mut drop,
        )
        .unwrap()
    };
    let fork = Fork {
        ticks: 0..30,
        ..tanks.clone().into()
    };
    let blind = run(&fork, &pretend(0.02));
    assert_eq!(
        (blind.estimate.verdict, blind.is_slower_by(5.0)),
        (Verdict::Inconclusive, None)
    );
    assert!(blind.coverage_sentences()[1].starts_with("CPU only"));
    let rendered = run(
        &Fork {
            gpu: Some(Gpu::headless().unwrap()),
            ..fork
        },
        &Allowance::usually(2.0),
    );
    assert!(!rendered.cpu_only && rendered.b.gpu_ms.unwrap() > 0.0);
    assert!(
        rendered
            .scopes
            .iter()
            .any(|scope| scope.name == "upload" && scope.b_ms > 0.0)
    );
}

#[test]
fn the_commands_cover_recordings_ranges_and_files_of_boxes() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        framelab(
            &folder,
            "run swarm --set entities=20 --ticks 750 --out r.framelab"
        )
        .code,
        0
    );
    assert_eq!(
        framelab(&folder, "run r.framelab --json").json()["frames"],
        750
    );
    let against = format!(
        "compare r.framelab --range 700..740 --seconds 2 --json --against {}",
        env!("CARGO_BIN_EXE_framelab")
    );
    let coverage = &framelab(&folder, &against).json()["coverage"];
    assert_eq!(
        json!([coverage["from"], coverage["ticks"], coverage["ticks_run"]]),
        json!([700, 40, 40])
    );
    let rows: String = (0..77).map(|tick| format!("{tick},1,0,0,1,1\n")).collect();
    std::fs::write(
        folder.path().join("b.csv"),
        format!("tick,id,min_x,min_y,max_x,max_y\n{rows}"),
    )
    .unwrap();
    let boxes = framelab(
        &folder,
        "compare swarm --set boxes=b.csv --b broad_phase=grid --seconds 0.5 --json",
    )
    .json();
    assert_eq!(boxes["coverage"]["ticks"], 77);
}

#[test]
fn a_warm_up_and_a_range_apply_to_every_figure() {
    let folder = tempfile::tempdir().unwrap();
    // No frame fits the first budget, and every frame fits the second.
    let preset = "game = 'tanks'\n[settings]\nbudget_ms = 0.001\noptimiser = 'ladder'\nentities = 300\n\
        [[at]]\ntick = 100\nset = { budget_ms = 1000, optimiser = 'off' }";
    std::fs::write(folder.path().join("p.toml"), preset).unwrap();
    let whole = framelab(&folder, "run p.toml --ticks 200 --out r.framelab --json").json();
    assert_eq!(
        json!([whole["optimiser"]["missed"], whole["optimiser"]["changes"]]),
        json!([0.5, 1])
    );
    let warm = framelab(
        &folder,
        "run p.toml --ticks 200 --warmup 100 --fail-if optimiser.missed>0 --json",
    )
    .json();
    assert!(
        warm["optimiser"]["changes"] == 0 && warm["pools"][0]["churn"].as_u64() < Some(300),
        "{warm}"
    );
    assert!(
        whole["pools"][0]["churn"].as_u64().unwrap() > warm["pools"][0]["churn"].as_u64().unwrap()
    );
    let early = framelab(&folder, "report r.framelab --range 0..50 --json").json();
    assert_eq!(
        json!([
            early["optimiser"],
            early["settings"]["optimiser"],
            early["pools"]
        ]),
        json!([{"missed": 1.0, "quality": 1.0, "changes": 0}, "ladder", []])
    );
}

#[test]
fn check_gives_its_baseline_a_knobs_prerequisites() {
    let findings = check(&crowd(LATE), 30, &Allowance::seconds(600.0)).unwrap();
    let batch = findings
        .iter()
        .find(|finding| finding.claim == Claim::Exact("batch".into(), 2.into()))
        .unwrap();
    assert_eq!((batch.fault, batch.ticks_checked), (None, 30));
}

/// Reads its one knob only as it begins. `LEAST` is the least that the knob takes, and its default is 0.
#[derive(Clone, serde::Serialize)]
struct Flock<const LEAST: u32>(u32);

impl<const LEAST: u32> Game for Flock<LEAST> {
    bare_game!("flock");
    type Settings = u32;
    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.workload("birds", LEAST..=100, |birds| birds);
        d.system("count", |game, tick| {
            tick.counters.set("birds", game.0.into())
        });
    }

    fn new(_: u64, birds: &u32) -> Self {
        Self(*birds)
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

#[test]
fn a_workload_works_without_settings_changed_by_restarting_and_saying_so() {
    let preset = "game = 'flock'\n[[at]]\ntick = 3\nset = { birds = 40 }";
    let played = capture(
        &Catalog::default()
            .game::<Flock<0>>()
            .preset("more", preset)
            .load("more")
            .unwrap(),
        6,
    );
    assert_eq!(played.report().counters["birds"].mean, 20.0);
    assert!(
        played.profile.frames[3].markers[1]
            .text
            .contains("restarted")
    );
    let read_by_a_system = capture(&crowd(EARLY), 101);
    assert_eq!(read_by_a_system.profile.frames[100].markers.len(), 1);
}

#[test]
#[should_panic(
    expected = "flock declares the knob `birds` with the default `0`, which it cannot take"
)]
fn a_default_that_a_knob_cannot_take_is_refused_as_it_is_declared() {
    GameKind::of::<Flock<1>>();
}
