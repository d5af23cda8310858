//! Steady loads: does a comparison find a planted slowdown, and find none where there is none?

use std::process::Command;

use framelab::experiment::{Comparison, Verdict};
use framelab::session::{Catalog, Scenario};

use crate::planted::Planted;
use crate::run_trial;

/// Trials behind each figure that is a rate.
const MANY_TRIALS: u64 = 40;
/// Trials behind each of the other figures.
const FEW_TRIALS: u64 = 5;
/// Runs of the gate for each build.
const GATE_RUNS: usize = 2;
const SELF_COMPARISON_SECONDS: f64 = 0.3;
const SLOWDOWN_SECONDS: f64 = 1.0;

/// The setting that plants a slowdown, and the ratio of times that it should give.
const SLOWDOWN: &str = "percent=2";
const SLOWDOWN_RATIO: f64 = 1.02;

/// Prints the figures. The builds are the paths of a copy of this program, and of one that is 10% slower.
pub fn print(same_build: &str, slower_build: &str) {
    print_self_comparisons();

    let slowed = run_trials("planted", &[], &[SLOWDOWN], SLOWDOWN_SECONDS, MANY_TRIALS);
    print_slowdown(&slowed);
    print_attribution();
    print_symmetry(&slowed);

    print_gates(same_build, slower_build);
}

/// Prints what is found when both sides are the same, with the details of each false alarm.
fn print_self_comparisons() {
    let mut trials = Vec::new();
    for preset in ["tanks", "swarm", "particles", "world", "planted"] {
        trials.extend(run_trials(
            preset,
            &[],
            &[],
            SELF_COMPARISON_SECONDS,
            MANY_TRIALS,
        ));
    }

    let is_false_alarm =
        |trial: &Comparison| matches!(trial.estimate.verdict, Verdict::Faster | Verdict::Slower);
    let false_alarms = tally(&trials, is_false_alarm);
    println!("A against itself, called faster or slower: {false_alarms}");
    for trial in &trials {
        if is_false_alarm(trial) {
            let frame_ms = mean_frame_ms(trial);
            println!("  frames of {frame_ms:.4} ms: {}", trial.verdict_sentence());
        }
    }

    let same = tally(&trials, |trial| trial.estimate.verdict == Verdict::Same);
    println!("A against itself, called the same: {same}");
}

/// Prints how often the planted slowdown is found, and how often the interval covers its true size.
fn print_slowdown(trials: &[Comparison]) {
    let tick_us = mean_frame_ms(&trials[0]) * 1e3;
    println!("a tick of {tick_us:.0} µs");

    let found = tally(trials, |trial| trial.estimate.verdict == Verdict::Slower);
    println!("2% found in a second: {found}");

    let covered = tally(trials, |trial| match trial.estimate.interval {
        Some([low, high]) => (low..=high).contains(&SLOWDOWN_RATIO),
        None => false,
    });
    println!("2% within the 99% interval: {covered}");
}

/// Prints how often a slowdown of every third tick is charged to the system that has it.
fn print_attribution() {
    let trials = run_trials(
        "planted",
        &[],
        &["third_percent=9"],
        SLOWDOWN_SECONDS,
        FEW_TRIALS,
    );
    let charged = tally(&trials, |trial| {
        trial.estimate.verdict == Verdict::Slower
            && is_scope_slower(trial, "third")
            && !is_scope_slower(trial, "work")
    });
    println!("every third tick, charged to that system alone: {charged}");
}

/// Prints whether swapping the sides of the `slowed` trials gives the reciprocal ratio.
fn print_symmetry(slowed: &[Comparison]) {
    let swapped = run_trials("planted", &[SLOWDOWN], &[], SLOWDOWN_SECONDS, FEW_TRIALS);
    let ratio = geometric_mean_ratio(slowed);
    let swapped_ratio = geometric_mean_ratio(&swapped);
    let product = ratio * swapped_ratio;
    println!("ratio {ratio:.4}, swapped {swapped_ratio:.4}, product {product:.4}");
}

/// Prints the exit status of `compare --fail-if-slower` for each build against this one.
fn print_gates(same_build: &str, slower_build: &str) {
    let this_build = std::env::current_exe().expect("a path");
    let captures = tempfile::tempdir().expect("a folder");

    for (label, build) in [("identical", same_build), ("10% slower", slower_build)] {
        let mut gate = Command::new(build);
        gate.args(["compare", "planted"]);
        gate.args(["--fail-if-slower", "5"]);
        gate.args(["--seconds", "5"]);
        gate.arg("--against").arg(&this_build);
        gate.arg("--captures").arg(captures.path());

        let mut statuses = Vec::new();
        for _ in 0..GATE_RUNS {
            if let Ok(output) = gate.output()
                && let Some(status) = output.status.code()
            {
                statuses.push(status);
            }
        }
        println!("exit status of a 5% gate, {label} build: {statuses:?}");
    }
}

/// Compares the settings `b` against `a` on a preset `count` times, each with another seed.
fn run_trials(preset: &str, a: &[&str], b: &[&str], seconds: f64, count: u64) -> Vec<Comparison> {
    let scenario = Catalog::built_in()
        .game::<Planted>()
        .load(preset)
        .expect("a known preset");

    let mut trials = Vec::new();
    for seed in 0..count {
        let seeded = Scenario {
            seed,
            ..scenario.clone()
        };
        trials.push(run_trial(&seeded, a, b, seconds));
    }
    trials
}

/// For how many of the trials something holds, such as "39 of 40".
fn tally(trials: &[Comparison], holds: impl Fn(&Comparison) -> bool) -> String {
    let count = trials.iter().filter(|trial| holds(trial)).count();
    format!("{count} of {}", trials.len())
}

/// The mean frame of side A, or NaN if none was measured.
fn mean_frame_ms(trial: &Comparison) -> f64 {
    trial.a.frame.map_or(f64::NAN, |frame| frame.mean_ms)
}

fn is_scope_slower(trial: &Comparison, name: &str) -> bool {
    trial
        .scopes
        .iter()
        .any(|scope| scope.name == name && scope.estimate.verdict == Verdict::Slower)
}

/// The geometric mean of the trials' ratios. A trial without a ratio counts as 1.
fn geometric_mean_ratio(trials: &[Comparison]) -> f64 {
    let ratios = trials.iter().filter_map(|trial| trial.estimate.ratio);
    let log_sum: f64 = ratios.map(f64::ln).sum();
    (log_sum / trials.len() as f64).exp()
}
