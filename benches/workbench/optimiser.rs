use std::time::Duration;

use framelab::experiment::scoreboard;
use framelab::session::live::Live;
use framelab::session::{Catalog, Headless};

use crate::{median, scenario};

const SIEGE_RUSH: &str = "game = 'tanks'\nseed = 21\nsettings = { entities = 200, crowding = 4, debris = 2 }
at = [{ tick = 300, set.debris = 20 }, { tick = 600, set.debris = 4 }, { tick = 800, set.debris = 35 }, { tick = 1300, set.debris = 2 }]";
const SHORT_BURSTS: &str = "game = 'tanks'\nseed = 99\nsettings = { entities = 8, crowding = 6, debris = 30 }
at = [{ tick = 200, set.debris = 900 }, { tick = 330, set.debris = 30 }, { tick = 700, set.debris = 700 }, { tick = 900, set.debris = 30 },
      { tick = 1300, set.debris = 1000 }, { tick = 1500, set.debris = 30 }]";

/// The budget is halfway between the p99 of `low` and of `high`. Each figure is a median of five.
pub fn against_the_ladder() {
    let catalog = Catalog::built_in()
        .preset("siege-rush", SIEGE_RUSH)
        .preset("short-bursts", SHORT_BURSTS);
    println!(
        "| missed, quality | budget, ms | `off` | `ladder` | `predictive` |\n|{}",
        " --- |".repeat(5)
    );
    for preset in ["tanks-waves", "siege-rush", "short-bursts"] {
        let with = |settings: &[&str]| {
            catalog
                .load(preset)
                .expect("a valid preset")
                .with(settings)
                .expect("valid settings")
        };
        let peak_ms = |quality| {
            Headless::of(1800)
                .run(&with(&["optimiser=off", quality]))
                .capture
                .report()
                .frame
                .expect("frames")
                .p99_ms
        };
        let budget_ms = peak_ms("quality=low").midpoint(peak_ms("quality=high"));
        let boards: Vec<_> = (0..5)
            .map(|_| {
                scoreboard(
                    &with(&[&format!("budget_ms={budget_ms}")]),
                    &Default::default(),
                )
                .expect("it runs")
            })
            .collect();
        let cell = |row: usize| {
            let scores = || boards.iter().map(|board| board[row].1);
            format!(
                "{:.1}%, {:.3}",
                median(scores().map(|score| score.missed * 100.0).collect()),
                median(scores().map(|score| score.quality).collect())
            )
        };
        println!(
            "| {preset} | {budget_ms:.2} | {} |",
            [0, 1, 2].map(cell).join(" | ")
        );
    }
}

pub fn limiter() {
    let sessions = [30, 45, 60, 144].map(|fps| {
        (
            fps,
            Live::start(
                scenario("swarm", &[&format!("target_fps={fps}")]),
                false,
                || (),
            ),
        )
    });
    std::thread::sleep(Duration::from_secs(10));
    for (fps, live) in sessions {
        let frames = live.capture().profile.frames.clone();
        let (first, last) = (&frames[0], &frames[frames.len() - 1]);
        let (seconds, ticks) = (
            (last.start_ns - first.start_ns) as f64 / 1e9,
            [first, last].map(|frame| frame.ticks.clone().expect("ticks").end),
        );
        println!(
            "{fps} fps: {:+.3}% off, {:.2} ticks a second",
            ((frames.len() - 1) as f64 / seconds / f64::from(fps) - 1.0) * 100.0,
            (ticks[1] - ticks[0]) as f64 / seconds
        );
    }
}
