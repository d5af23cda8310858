//! Checks that comparisons are as trustworthy as they claim. scripts/calibrate runs it.
//!
//! `calibration table SAME_BUILD SLOWER_BUILD`, `calibration uneven` and `calibration blame` print
//! the figures. With other arguments it is a workbench for the planted game, which is what makes
//! two builds of it comparable.

mod blame;
mod uneven;

use std::process::{Command, ExitCode};
use std::time::Instant;

use framelab::Workbench;
use framelab::engine::KnobValues;
use framelab::experiment::{Allowance, Comparison, Verdict, compare};
use framelab::games::swarm::{self, Swarm};
use framelab::prelude::*;
use framelab::session::Catalog;

/// About 100 µs of real collision detection a tick, then a wait of a known share of that.
#[derive(Clone, serde::Serialize)]
struct Planted(Swarm);

#[derive(Clone)]
struct Delays {
    percent: f32,
    third_percent: f32,
}

impl Default for Delays {
    fn default() -> Self {
        Self {
            percent: option_env!("PLANTED_PERCENT")
                .map_or(0.0, |percent| percent.parse().expect("a number")),
            third_percent: 0.0,
        }
    }
}

fn wait_us(us: f32) {
    let start = Instant::now();
    while start.elapsed().as_secs_f32() * 1e6 < us {}
}

impl Game for Planted {
    const NAME: &'static str = "planted";
    type Settings = Delays;
    type Cosmetic = ();
    /// How long this tick's real work took, in microseconds.
    type Scratch = f32;

    fn declare(d: &mut Declare<Self>) {
        d.technique("percent", 0.0..=100.0, |s| &mut s.percent);
        d.technique("third_percent", 0.0..=100.0, |s| &mut s.third_percent);
        d.system("work", |game, tick| {
            let start = Instant::now();
            game.0.drift(1.0);
            tick.space.pairs(game.0.bounds().0);
            *tick.scratch = start.elapsed().as_secs_f32() * 1e6;
            wait_us(*tick.scratch * tick.settings.percent / 100.0);
        });
        d.system("third", |_, tick| {
            wait_us(if tick.number % 3 == 0 {
                *tick.scratch * tick.settings.third_percent / 100.0
            } else {
                0.0
            })
        });
    }

    fn new(seed: u64, _: &Delays) -> Self {
        Self(Swarm::new(
            seed,
            &swarm::Settings {
                entities: 8000,
                ..Default::default()
            },
        ))
    }

    fn framing(&self, lag: f32) -> Framing {
        self.0.framing(lag)
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

fn trials(preset: &str, a: &[&str], b: &[&str], seconds: f64, count: u64) -> Vec<Comparison> {
    let scenario = Catalog::built_in()
        .game::<Planted>()
        .load(preset)
        .expect("a known preset");
    let [a, b] = [a, b].map(|side| {
        side.iter()
            .map(|assignment| {
                scenario
                    .kind
                    .knobs
                    .parse(assignment)
                    .expect("a valid setting")
            })
            .collect::<KnobValues>()
    });
    let trial = |seed| {
        compare(
            &framelab::session::Scenario {
                seed,
                ..scenario.clone()
            }
            .into(),
            &a,
            &b,
            &Allowance::seconds(seconds),
            &mut drop,
        )
    };
    (0..count)
        .map(|seed| trial(seed).expect("the game runs"))
        .collect()
}

fn tally(trials: &[Comparison], holds: impl Fn(&Comparison) -> bool) -> String {
    format!(
        "{} of {}",
        trials.iter().filter(|trial| holds(trial)).count(),
        trials.len()
    )
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["table", same_build, slower_build] => print_steady(same_build, slower_build),
        ["uneven"] => uneven::print(),
        ["blame"] => blame::print(),
        _ => return Workbench::new().game::<Planted>().run(),
    }
    ExitCode::SUCCESS
}

fn print_steady(same_build: &str, slower_build: &str) {
    let itself: Vec<_> = ["tanks", "swarm", "particles", "world", "planted"]
        .into_iter()
        .flat_map(|preset| trials(preset, &[], &[], 0.3, 40))
        .collect();
    println!(
        "A against itself, called faster or slower: {}",
        tally(&itself, |trial| matches!(
            trial.estimate.verdict,
            Verdict::Faster | Verdict::Slower
        ))
    );
    for trial in itself
        .iter()
        .filter(|trial| matches!(trial.estimate.verdict, Verdict::Faster | Verdict::Slower))
    {
        println!(
            "  frames of {:.4} ms: {}",
            trial.a.frame.map_or(f64::NAN, |frame| frame.mean_ms),
            trial.verdict_sentence()
        );
    }
    println!(
        "A against itself, called the same: {}",
        tally(&itself, |trial| trial.estimate.verdict == Verdict::Same)
    );

    let slower = trials("planted", &[], &["percent=2"], 1.0, 40);
    println!(
        "a tick of {:.0} µs",
        slower[0]
            .a
            .frame
            .map_or(f64::NAN, |frame| frame.mean_ms * 1e3)
    );
    println!(
        "2% found in a second: {}",
        tally(&slower, |trial| trial.estimate.verdict == Verdict::Slower)
    );
    println!(
        "2% within the 99% interval: {}",
        tally(&slower, |trial| trial
            .estimate
            .interval
            .is_some_and(|[low, high]| (low..=high).contains(&1.02)))
    );

    let third = trials("planted", &[], &["third_percent=9"], 1.0, 5);
    let is_slower = |trial: &Comparison, name: &str| {
        trial
            .scopes
            .iter()
            .any(|scope| scope.name == name && scope.estimate.verdict == Verdict::Slower)
    };
    println!(
        "every third tick, charged to that system alone: {}",
        tally(&third, |trial| trial.estimate.verdict == Verdict::Slower
            && is_slower(trial, "third")
            && !is_slower(trial, "work"))
    );

    let mean_ratio = |trials: &[Comparison]| {
        (trials
            .iter()
            .filter_map(|trial| trial.estimate.ratio)
            .map(f64::ln)
            .sum::<f64>()
            / trials.len() as f64)
            .exp()
    };
    let (forward, back) = (
        mean_ratio(&slower),
        mean_ratio(&trials("planted", &["percent=2"], &[], 1.0, 5)),
    );
    println!(
        "ratio {forward:.4}, swapped {back:.4}, product {:.4}",
        forward * back
    );

    let (this_build, captures) = (
        std::env::current_exe().expect("a path"),
        tempfile::tempdir().expect("a folder"),
    );
    for (label, build) in [("identical", same_build), ("10% slower", slower_build)] {
        let gate = |_| {
            Command::new(build)
                .args([
                    "compare",
                    "planted",
                    "--fail-if-slower",
                    "5",
                    "--seconds",
                    "5",
                    "--against",
                ])
                .arg(&this_build)
                .arg("--captures")
                .arg(captures.path())
                .output()
                .ok()?
                .status
                .code()
        };
        println!(
            "exit status of a 5% gate, {label} build: {:?}",
            (0..2).filter_map(gate).collect::<Vec<_>>()
        );
    }
}
