//! What hosting a game and drawing the panels cost, in time and in memory.

use std::process::Command;
use std::time::Duration;

use framelab::Offscreen;
use framelab::knobs::{Knob, KnobKind};
use framelab::prelude::*;
use framelab::session::{BareLoop, Catalog, Scenario};

use crate::{median, scenario, timed_ms, workbench};

const TICKS: u64 = 300;
/// The first ticks, in which buffers grow, are left out.
const WARM_TICKS: u64 = 30;

/// The same ticks, bare and in a hosted game, in turns.
pub fn session() {
    for (preset, entities) in [
        ("tanks-siege", "entities=3000"),
        ("swarm", "entities=85000"),
    ] {
        let settings = [entities, "target_fps=none"];
        let mut ratios = Vec::new();
        let mut own_shares = Vec::new();
        let mut ticks_ms = Vec::new();
        for _ in 0..15 {
            let game = scenario(preset, &settings);
            // A hosted game has a new thread too.
            let bare_ms = std::thread::spawn(move || bare_frame_ms(&game))
                .join()
                .expect("it runs");

            let mut hosted = workbench(preset, &settings);
            hosted.step(TICKS);
            let report = hosted.capture().slice(WARM_TICKS..TICKS).report();
            let frame_ms = report.frame.expect("frames").mean_ms;
            ratios.push(frame_ms / bare_ms);
            own_shares.push(report.counters["workbench_ms"].mean / frame_ms);
            let tick = report
                .scopes
                .iter()
                .find(|scope| scope.name == "tick")
                .expect("ticks");
            ticks_ms.push(tick.call.mean_ms);
        }
        println!(
            "{preset}, ticks of {:.2} ms: charged {:+.1}% against a bare loop; own cost {:.1}%",
            median(ticks_ms),
            (median(ratios) - 1.0) * 100.0,
            median(own_shares) * 100.0
        );
    }
}

/// The mean time of a frame with puffin's scopes off.
fn bare_frame_ms(scenario: &Scenario) -> f64 {
    let mut game = BareLoop::start(scenario).expect("it starts");
    puffin::set_scopes_on(false);
    let mut total_ms = 0.0;
    for tick in 0..TICKS {
        let frame_ms = timed_ms(|| game.frame().expect("it runs"));
        if tick >= WARM_TICKS {
            total_ms += frame_ms;
        }
    }
    total_ms / (TICKS - WARM_TICKS) as f64
}

/// A workbench, and what a frame of its window costs with each panel in front.
struct MeasuredWindow {
    entities: &'static str,
    workbench: Offscreen,
    costs_ms: Vec<(String, f64)>,
}

/// Layout and tessellation of the whole window after each tick, with each panel in front in turn.
/// The two sizes take turns too.
pub fn panels() {
    let mut windows = Vec::new();
    for entities in ["entities=1000", "entities=1000000"] {
        let mut workbench = workbench("swarm", &[entities]);
        for title in Offscreen::panel_titles() {
            workbench.show_panel(&title);
        }
        workbench.step(240);
        windows.push(MeasuredWindow {
            entities,
            workbench,
            costs_ms: Vec::new(),
        });
    }

    for title in Offscreen::panel_titles() {
        for window in &mut windows {
            for shown in ["Game", "Techniques", "Pools", "Frames", "Systems", &title] {
                window.workbench.show_panel(shown);
            }
            let cost_ms = median((0..21).map(|_| window_frame_ms(&mut window.workbench)));
            window.costs_ms.push((title.clone(), cost_ms));
        }
    }

    for MeasuredWindow {
        entities, costs_ms, ..
    } in windows
    {
        let panels = costs_ms.len();
        let mean_ms = costs_ms.iter().map(|(_, cost_ms)| cost_ms).sum::<f64>() / panels as f64;
        let (title, worst_ms) = costs_ms
            .iter()
            .max_by(|(_, a), (_, b)| a.total_cmp(b))
            .expect("panels");
        println!(
            "{entities}: {mean_ms:.2} ms a frame over {panels} panels; at worst {worst_ms:.2} with {title} in front"
        );
    }
}

/// Runs a tick, and times the window's next frame, at 60 a second or as near as the game allows.
fn window_frame_ms(workbench: &mut Offscreen) -> f64 {
    let tick_ms = timed_ms(|| workbench.step(1));
    std::thread::sleep(Duration::from_secs_f64((16.0 - tick_ms).max(0.0) / 1e3));
    timed_ms(|| workbench.run_frame())
}

pub fn start_up() {
    let list = || {
        let output = Command::new(env!("CARGO_BIN_EXE_framelab"))
            .arg("list")
            .output();
        assert!(output.expect("it starts").status.success());
    };
    println!(
        "framelab list: {:.1} ms",
        median((0..31).map(|_| timed_ms(list)))
    );
}

/// A stint is ten seconds of game time.
const STINTS_PER_TEN_MINUTES: usize = 60;

/// The process's peak memory in each ten minutes of game time.
pub fn an_hour() {
    let catalog = Catalog::built_in();
    // The slow techniques are switched too, so the largest presets are left out.
    let mut presets: Vec<&str> = catalog.games().iter().map(|game| game.name).collect();
    presets.extend(["tanks-waves", "circle-war-deferred"]);
    let mut rng = SimRng::seed_from_u64(1);

    let peaks_mb = peaks_mb_over(6, &presets, &mut rng);
    println!("games, presets and techniques at random: {peaks_mb:?} MB");
    let peaks_mb = peaks_mb_over(10, &[], &mut rng);
    println!("one swarm of 5,000 with techniques at random: {peaks_mb:?} MB");
}

/// Plays for some tens of minutes, now and then switching to one of `other_presets`.
fn peaks_mb_over(tens_of_minutes: usize, other_presets: &[&str], rng: &mut SimRng) -> Vec<u64> {
    let mut game = scenario("swarm", &["entities=5000"]);
    let mut workbench = Offscreen::new(Catalog::built_in(), game.clone());
    let mut peaks_mb = Vec::new();
    for _ in 0..tens_of_minutes {
        let mut peak_mb = 0;
        for _ in 0..STINTS_PER_TEN_MINUTES {
            if !other_presets.is_empty() && rng.random_bool(0.1) {
                game = scenario(other_presets[rng.random_range(0..other_presets.len())], &[]);
                workbench = Offscreen::new(Catalog::built_in(), game.clone());
            }
            play_stint(&mut workbench, &game, rng);
            peak_mb = peak_mb.max(process_mb(&workbench));
        }
        peaks_mb.push(peak_mb);
    }
    peaks_mb
}

/// Tries one technique at random for a moment, and plays on with its default.
fn play_stint(workbench: &mut Offscreen, game: &Scenario, rng: &mut SimRng) {
    let techniques: Vec<&Knob> = game
        .kind
        .knobs
        .iter()
        .filter(|knob| knob.kind == KnobKind::Exact)
        .collect();
    let knob = techniques[rng.random_range(0..techniques.len())];
    let values = knob.candidates();
    workbench.set(
        &knob.name,
        values[rng.random_range(0..values.len())].clone(),
    );
    workbench.step(20);
    workbench.set(&knob.name, knob.default.clone());
    workbench.step(580);
}

/// The process's memory as the game last read it.
fn process_mb(workbench: &Offscreen) -> u64 {
    let profile = workbench.capture().profile;
    let Some(counter) = profile.names.find("process_bytes") else {
        return 0;
    };
    let bytes = profile
        .frames
        .iter()
        .rev()
        .find_map(|frame| frame.counter(counter));
    (bytes.unwrap_or(0.0) / 1e6) as u64
}
