//! Loads that come early, late and in bursts: does the interval cover the ratio of two whole runs?

use framelab::experiment::{Allowance, Comparison, compare};
use framelab::session::{Catalog, Headless, Scenario};

const TRIALS: usize = 30;
const SECONDS: f64 = 1.5;
const WHOLE_RUNS: usize = 9;
/// `brute` is the cheaper in the quiet stretches, and many times the dearer in the others.
const SIDES: [&str; 2] = ["broad_phase=sweep", "broad_phase=brute"];

/// Each load's name, and the ticks at which the count of boxes changes.
const LOADS: [(&str, &[(u64, u32)]); 3] = [
    ("early", &[(1, 900), (150, 30)]),
    ("late", &[(1500, 500)]),
    (
        "in bursts",
        &[
            (200, 1200),
            (210, 30),
            (730, 700),
            (760, 30),
            (1111, 1500),
            (1114, 30),
        ],
    ),
];

fn scenario(steps: &[(u64, u32)]) -> Scenario {
    let mut preset = "game = 'swarm'\n[settings]\nentities = 30\n".to_owned();
    for (tick, entities) in steps {
        preset += &format!("[[at]]\ntick = {tick}\nset = {{ entities = {entities} }}\n");
    }
    Catalog::built_in()
        .preset("uneven", preset.leak())
        .load("uneven")
        .expect("a valid preset")
}

/// The ratio of whole runs, made in turns. Each tick counts with its median, which leaves the machine's hiccups out.
fn whole_run_ratio(scenario: &Scenario, ticks: u64) -> f64 {
    let mut runs = [Vec::new(), Vec::new()];
    for _ in 0..WHOLE_RUNS {
        for (side, setting) in SIDES.into_iter().enumerate() {
            let scenario = scenario.clone().with(&[setting]).expect("a valid setting");
            runs[side].push(Headless::of(ticks).run(&scenario).capture.profile.frames);
        }
    }
    let mut totals_ns = [0, 0];
    for (side, runs) in runs.iter().enumerate() {
        for tick in 0..ticks as usize {
            let mut times_ns: Vec<i64> = runs.iter().map(|frames| frames[tick].work_ns).collect();
            times_ns.sort_unstable();
            totals_ns[side] += times_ns[WHOLE_RUNS / 2];
        }
    }
    totals_ns[1] as f64 / totals_ns[0] as f64
}

fn trial(scenario: &Scenario) -> Comparison {
    let [a, b] =
        SIDES.map(|setting| [scenario.kind.knobs.parse(setting).expect("a valid setting")].into());
    compare(
        &scenario.clone().into(),
        &a,
        &b,
        &Allowance::seconds(SECONDS),
        &mut drop,
    )
    .expect("the game runs")
}

pub fn print() {
    for (name, steps) in LOADS {
        let scenario = scenario(steps);
        let mut covered = 0;
        let mut widths = Vec::new();
        let mut truth = 0.0;
        for _ in 0..TRIALS {
            let result = trial(&scenario);
            truth = whole_run_ratio(&scenario, result.coverage.ticks);
            match result.estimate.interval {
                Some([low, high]) if (low..=high).contains(&truth) => {
                    covered += 1;
                    widths.push((high / low).sqrt() - 1.0);
                }
                _ => println!(
                    "  whole runs give {truth:.3}: {}",
                    result.verdict_sentence()
                ),
            }
        }
        widths.sort_by(f64::total_cmp);
        let width = widths.get(widths.len() / 2).unwrap_or(&f64::NAN) * 100.0;
        println!(
            "a load that comes {name}, a ratio of {truth:.2} within the interval: {covered} of {TRIALS}, at ±{width:.1}%"
        );
    }
}
