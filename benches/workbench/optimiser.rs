//! The predictive optimiser against the ladder, and how exactly frames are paced.

use std::time::Duration;

use framelab::Cancel;
use framelab::experiment::scoreboard;
use framelab::optimiser::{Score, Strategy};
use framelab::session::{Catalog, Headless, Scenario};

use crate::{median, workbench};

const SIEGE_RUSH: &str = "
game = 'tanks'
seed = 21
settings = { entities = 200, crowding = 4, debris = 2 }
at = [
    { tick = 300, set.debris = 20 },
    { tick = 600, set.debris = 4 },
    { tick = 800, set.debris = 35 },
    { tick = 1300, set.debris = 2 },
]";
const SHORT_BURSTS: &str = "
game = 'tanks'
seed = 99
settings = { entities = 8, crowding = 6, debris = 30 }
at = [
    { tick = 200, set.debris = 900 },
    { tick = 330, set.debris = 30 },
    { tick = 700, set.debris = 700 },
    { tick = 900, set.debris = 30 },
    { tick = 1300, set.debris = 1000 },
    { tick = 1500, set.debris = 30 },
]";
const ROUNDS: usize = 5;

/// The budget is halfway between the p99 of `low` and of `high`. Each figure is a median.
pub fn against_the_ladder() {
    let catalog = Catalog::built_in()
        .preset("siege-rush", SIEGE_RUSH)
        .preset("short-bursts", SHORT_BURSTS);
    println!("| missed, quality | budget, ms | `off` | `ladder` | `predictive` |");
    println!("| --- | --- | --- | --- | --- |");
    for preset in ["tanks-waves", "siege-rush", "short-bursts"] {
        let scenario = catalog.load(preset).expect("a valid preset");
        let budget_ms =
            p99_ms(&scenario, "quality=low").midpoint(p99_ms(&scenario, "quality=high"));
        let scenario = scenario
            .with(&[format!("budget_ms={budget_ms}")])
            .expect("a valid budget");

        let mut scores = Vec::new();
        for _ in 0..ROUNDS {
            scores.extend(scoreboard(&scenario, &Cancel::default()).expect("it runs"));
        }
        let cells = Strategy::ALL.map(|strategy| describe_median(&scores, strategy));
        println!("| {preset} | {budget_ms:.2} | {} |", cells.join(" | "));
    }
}

fn p99_ms(scenario: &Scenario, quality: &str) -> f64 {
    let scenario = scenario
        .clone()
        .with(&["optimiser=off", quality])
        .expect("valid settings");
    let report = Headless::of(1800).run(&scenario).capture.report();
    report.frame.expect("frames").p99_ms
}

fn describe_median(scores: &[(Strategy, Score)], wanted: Strategy) -> String {
    let own_scores = scores
        .iter()
        .filter(|(strategy, _)| *strategy == wanted)
        .map(|(_, score)| score);
    let missed = median(own_scores.clone().map(|score| score.missed));
    let quality = median(own_scores.map(|score| score.quality));
    format!("{:.1}%, {quality:.3}", missed * 100.0)
}

/// Four games play side by side for ten seconds, each at its own frame rate.
pub fn limiter() {
    let mut games = Vec::new();
    for fps in [30, 45, 60, 144] {
        let mut game = workbench("swarm", &[&format!("target_fps={fps}")]);
        game.play();
        games.push((fps, game));
    }
    std::thread::sleep(Duration::from_secs(10));

    for (wanted_fps, game) in games {
        let frames = game.capture().profile.frames;
        let first = frames.front().expect("frames");
        let last = frames.back().expect("frames");
        let seconds = (last.start_ns - first.start_ns) as f64 / 1e9;
        let ticks =
            last.ticks.as_ref().expect("ticks").end - first.ticks.as_ref().expect("ticks").end;
        let fps = (frames.len() - 1) as f64 / seconds;
        println!(
            "{wanted_fps} fps: {:+.3}% off, {:.2} ticks a second",
            (fps / f64::from(wanted_fps) - 1.0) * 100.0,
            ticks as f64 / seconds
        );
    }
}
