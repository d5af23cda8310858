//! Loads that come early, late and in bursts: does the interval cover the ratio of two whole runs?

use framelab::session::{Catalog, Headless, Scenario};

use crate::run_trial;

const TRIALS: usize = 30;
const TRIAL_SECONDS: f64 = 1.5;
/// The true ratio is taken from this many whole runs of each side.
const WHOLE_RUNS: usize = 9;
/// `brute` is the cheaper in the quiet stretches, and many times the dearer in the others.
const SIDE_A: &str = "broad_phase=sweep";
const SIDE_B: &str = "broad_phase=brute";

/// A swarm that begins with 30 boxes, and whose count changes as it runs.
struct Load {
    name: &'static str,
    /// Each tick at which the count of boxes changes, with the new count.
    steps: &'static [(u64, u32)],
}

const LOADS: [Load; 3] = [
    Load {
        name: "early",
        steps: &[(1, 900), (150, 30)],
    },
    Load {
        name: "late",
        steps: &[(1500, 500)],
    },
    Load {
        name: "in bursts",
        steps: &[
            (200, 1200),
            (210, 30),
            (730, 700),
            (760, 30),
            (1111, 1500),
            (1114, 30),
        ],
    },
];

impl Load {
    fn scenario(&self) -> Scenario {
        let mut preset = "game = 'swarm'\n[settings]\nentities = 30\n".to_owned();
        for (tick, entities) in self.steps {
            preset += &format!("[[at]]\ntick = {tick}\nset = {{ entities = {entities} }}\n");
        }
        Catalog::built_in()
            .preset("uneven", preset.leak())
            .load("uneven")
            .expect("a valid preset")
    }
}

/// The time of side B over that of side A, from whole runs that are made in turns.
fn whole_run_ratio(scenario: &Scenario, ticks: u64) -> f64 {
    let mut runs_a = Vec::new();
    let mut runs_b = Vec::new();
    for _ in 0..WHOLE_RUNS {
        runs_a.push(tick_times_ns(scenario, SIDE_A, ticks));
        runs_b.push(tick_times_ns(scenario, SIDE_B, ticks));
    }
    total_work_ns(&runs_b, ticks) as f64 / total_work_ns(&runs_a, ticks) as f64
}

/// The time that each tick takes in one run under `setting`.
fn tick_times_ns(scenario: &Scenario, setting: &str, ticks: u64) -> Vec<i64> {
    let scenario = scenario.clone().with(&[setting]).expect("a valid setting");
    let frames = Headless::of(ticks).run(&scenario).capture.profile.frames;
    frames.iter().map(|frame| frame.work_ns).collect()
}

/// The time of a typical run. Each tick counts with its median, which leaves the machine's hiccups out.
fn total_work_ns(runs: &[Vec<i64>], ticks: u64) -> i64 {
    let mut total_ns = 0;
    for tick in 0..ticks as usize {
        let mut times_ns: Vec<i64> = runs.iter().map(|run| run[tick]).collect();
        times_ns.sort_unstable();
        total_ns += times_ns[WHOLE_RUNS / 2];
    }
    total_ns
}

/// Prints how often the interval covers the true ratio for one load, with the details of each miss.
fn print_coverage(load: &Load) {
    let scenario = load.scenario();
    let mut true_ratio = 0.0;
    // Half the width of each interval that covers the true ratio, as a share of its middle.
    let mut half_widths = Vec::new();
    for _ in 0..TRIALS {
        let trial = run_trial(&scenario, &[SIDE_A], &[SIDE_B], TRIAL_SECONDS);
        true_ratio = whole_run_ratio(&scenario, trial.coverage.ticks);
        if let Some([low, high]) = trial.estimate.interval
            && (low..=high).contains(&true_ratio)
        {
            half_widths.push((high / low).sqrt() - 1.0);
        } else {
            println!(
                "  whole runs give {true_ratio:.3}: {}",
                trial.verdict_sentence()
            );
        }
    }

    let covered = half_widths.len();
    half_widths.sort_by(f64::total_cmp);
    let median_percent = half_widths.get(covered / 2).unwrap_or(&f64::NAN) * 100.0;
    println!(
        "a load that comes {}, a ratio of {true_ratio:.2} within the interval: \
         {covered} of {TRIALS}, at ±{median_percent:.1}%",
        load.name
    );
}

/// Prints the figures for every load.
pub fn print() {
    for load in &LOADS {
        print_coverage(load);
    }
}
