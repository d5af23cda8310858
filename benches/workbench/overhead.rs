use std::time::Duration;

use eframe::App as _;
use framelab::knobs::KnobKind;
use framelab::prelude::*;
use framelab::session::live::{Command, Live};
use framelab::session::{Catalog, Runner};
use framelab::ui::App;

use crate::{median, scenario, timed_ms};

fn step(live: &Live, ticks: u64) {
    live.send(Command::Step(ticks));
    while !live.poll().is_settled {
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// The same ticks, bare and in a live session, in turns.
pub fn session() {
    const TICKS: u64 = 300;
    for (preset, entities) in [
        ("tanks-siege", "entities=3000"),
        ("swarm", "entities=85000"),
    ] {
        let game = scenario(preset, &[entities, "target_fps=none"]);
        let (mut ratios, mut shares, mut tick_ms) = (Vec::new(), Vec::new(), 0.0);
        for _ in 0..15 {
            let bare = || {
                let mut runner =
                    Runner::start(&game, puffin::now_ns, Default::default()).expect("it starts");
                puffin::set_scopes_on(false);
                (0..TICKS)
                    .map(|_| {
                        timed_ms(|| _ = runner.simulation.step().and_then(|()| runner.redraw(0.0)))
                    })
                    .skip(30)
                    .sum::<f64>()
            };
            let bare_ms = std::thread::scope(|scope| scope.spawn(bare).join()).expect("it runs");
            let live = Live::start(game.clone(), true, || ());
            step(&live, TICKS);
            let profile = live.capture().profile.slice(30..TICKS);
            let frame_ms = profile.frame_stats().expect("frames").mean_ms;
            ratios.push(frame_ms * (TICKS - 30) as f64 / bare_ms);
            shares.push(profile.counter_stats()["workbench_ms"].mean / frame_ms);
            tick_ms = profile
                .scope_stats()
                .iter()
                .find(|scope| scope.name == "tick")
                .expect("ticks")
                .call
                .mean_ms;
        }
        println!(
            "{preset}, ticks of {tick_ms:.2} ms: charged {:+.1}% against a bare loop; own cost {:.1}%",
            (median(ratios) - 1.0) * 100.0,
            median(shares) * 100.0
        );
    }
}

/// Layout and tessellation of the whole window after each tick, with each panel in front in turn.
/// The two sizes take turns too, at 60 frames a second or as near as the game allows.
pub fn panels() {
    let mut windows = ["entities=1000", "entities=1000000"].map(|entities| {
        let context = egui::Context::default();
        let mut app = App::new(
            &eframe::CreationContext::_new_kittest(context.clone()),
            Catalog::built_in(),
            scenario("swarm", &[entities]).into(),
            true,
        );
        app.open_every_panel();
        step(app.bench.live.as_ref().expect("a game"), 240);
        (entities, context, app, Vec::new())
    });
    for title in windows[0].2.tab_groups().concat() {
        for (_, context, app, costs) in &mut windows {
            ["Game", "Techniques", "Pools", "Frames", "Systems", &title]
                .into_iter()
                .for_each(|title| app.show_panel(title));
            let pass = |_| {
                let tick_ms = timed_ms(|| step(app.bench.live.as_ref().expect("a game"), 1));
                std::thread::sleep(Duration::from_secs_f64((16.0 - tick_ms).max(0.0) / 1e3));
                let input = egui::RawInput {
                    screen_rect: Some(egui::Rect::from_min_size(
                        egui::Pos2::ZERO,
                        egui::vec2(1280.0, 800.0),
                    )),
                    ..Default::default()
                };
                timed_ms(|| {
                    drop(
                        context.tessellate(
                            context
                                .run(input, |context| {
                                    app.update(context, &mut eframe::Frame::_new_kittest())
                                })
                                .shapes,
                            1.0,
                        ),
                    )
                })
            };
            costs.push((median((0..21).map(pass).collect()), title.clone()));
        }
    }
    for (entities, _, _, mut costs) in windows {
        costs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mean_ms = costs.iter().map(|cost| cost.0).sum::<f64>() / costs.len() as f64;
        println!(
            "{entities}: {mean_ms:.2} ms a frame over {} panels; at worst {:.2} with {} in front",
            costs.len(),
            costs[0].0,
            costs[0].1
        );
    }
}

pub fn start_up() {
    let list = |_| {
        timed_ms(|| {
            assert!(
                std::process::Command::new(env!("CARGO_BIN_EXE_framelab"))
                    .arg("list")
                    .output()
                    .is_ok_and(|output| output.status.success())
            )
        })
    };
    println!(
        "framelab list: {:.1} ms",
        median((0..31).map(list).collect())
    );
}

/// The process's peak memory in each ten minutes of game time.
pub fn an_hour() {
    let (catalog, rng) = (Catalog::built_in(), &mut SimRng::seed_from_u64(1));
    // The slow techniques are switched too, so the largest presets are left out.
    let presets: Vec<_> = catalog
        .games()
        .iter()
        .map(|game| game.name)
        .chain(["tanks-waves", "circle-war-deferred"])
        .collect();
    for (label, switches_games, minutes) in [
        ("games, presets and techniques at random", true, 60),
        ("one swarm of 5,000 with techniques at random", false, 100),
    ] {
        let (mut live, mut peaks_mb) = (
            Live::start(scenario("swarm", &["entities=5000"]), true, || ()),
            vec![0_u64; minutes / 10],
        );
        for stint in 0..minutes * 6 {
            if switches_games && rng.random_bool(0.1) {
                live = Live::start(
                    scenario(presets[rng.random_range(0..presets.len())], &[]),
                    true,
                    || (),
                );
            }
            let exact: Vec<_> = live
                .scenario
                .kind
                .knobs
                .iter()
                .filter(|knob| knob.kind == KnobKind::Exact)
                .collect();
            let knob = exact[rng.random_range(0..exact.len())];
            let values = knob.candidates();
            live.send(Command::Set(
                knob.name.clone(),
                values[rng.random_range(0..values.len())].clone(),
            ));
            step(&live, 20);
            live.send(Command::Set(knob.name.clone(), knob.default.clone()));
            step(&live, 580);
            let profile = live.capture().profile.clone();
            let held = profile
                .frames
                .iter()
                .rev()
                .find_map(|frame| frame.counter(profile.names.find("process_bytes")?));
            peaks_mb[stint / 60] = peaks_mb[stint / 60].max((held.unwrap_or(0.0) / 1e6) as u64);
        }
        println!("{label}: {peaks_mb:?} MB");
    }
}
