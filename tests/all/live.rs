use std::sync::mpsc::channel;
use std::time::Duration;

use framelab::prelude::*;
use framelab::render::GpuTime;
use framelab::session::live::{Command, Live, Presented, Status};
use framelab::session::{Catalog, Headless, Pacer, Scenario};

use crate::support::{scenario, wait_until};

pub fn settled(live: &Live, command: Command) -> Status {
    live.send(command);
    wait_until(|| live.poll().is_settled);
    live.poll()
}

fn state_hash(live: &Live) -> u64 {
    let (reply, answer) = channel();
    live.send(Command::Fork(None, reply));
    answer
        .recv()
        .unwrap()
        .start(&Default::default(), puffin::now_ns, &Default::default())
        .unwrap()
        .simulation
        .hash()
        .unwrap()
}

#[test]
fn rewinding_and_playing_on_gives_the_original_hashes() {
    let live = Live::start(
        scenario("tanks", &["budget_ms=0.001", "optimise_gameplay=true"]),
        true,
        || (),
    );
    let mut hashes = Vec::new();
    for stage in 0..6 {
        match stage {
            1 => *live.input() = Some(Input::default().with(Key::W).with(Key::Space)),
            2 => live.send(Command::Set("time_slicing".into(), true.into())),
            3 => live.send(Command::Set("optimiser".into(), "ladder".into())),
            4 => {
                let fields = serde_json::json!({"model": "heavy", "position": [20.0, 20.0], "heading": "down", "speed": 3.0, "health": 3, "reload_ticks": 0, "shield_ticks": 0,
                    "rapid_fire_ticks": 0, "resolve_ticks": 0, "driving": true, "firing": false, "blocked": false, "moved": [0.0, 0.0]});
                let (reply, answer) = channel();
                live.send(Command::Pick(vec2(400.0, 100.0), 1e4, reply));
                live.send(Command::Edit(0, answer.recv().unwrap().unwrap().1, fields));
            }
            _ => {}
        }
        assert_eq!(settled(&live, Command::Step(65)).trouble, None);
        settled(&live, Command::Step(1));
        hashes.push((live.poll().tick, state_hash(&live)));
    }
    assert_eq!(
        live.poll().settings["ai_interval"],
        4.into(),
        "the optimiser changed the game's state"
    );
    for &(tick, hash) in hashes.iter().rev() {
        assert_eq!(
            (settled(&live, Command::Seek(tick)).tick, state_hash(&live)),
            (tick, hash)
        );
    }
    for &(tick, hash) in &hashes[1..] {
        assert_eq!(
            (settled(&live, Command::Step(66)).tick, state_hash(&live)),
            (tick, hash)
        );
    }
}

#[test]
fn a_change_in_the_past_begins_a_new_future() {
    let live = Live::start(scenario("swarm", &[]), true, || ());
    settled(&live, Command::Step(90));
    settled(&live, Command::Seek(40));
    assert_eq!(
        settled(&live, Command::Set("entities".into(), 50.into())).reach,
        0..40
    );
    assert_eq!(
        live.capture()
            .profile
            .frames
            .iter()
            .filter(|frame| frame.ticks.is_some())
            .count(),
        40
    );
    settled(&live, Command::Step(50));
    let hash = state_hash(&live);
    settled(&live, Command::Seek(0));
    settled(&live, Command::Seek(90));
    assert_eq!(
        (state_hash(&live), live.capture().profile.frames.len()),
        (hash, 140)
    );
}

#[test]
fn brute_force_on_a_huge_swarm_can_be_taken_back() {
    let swarm = scenario("swarm", &["entities=200000"]);
    let live = Live::start(swarm.clone(), true, || ());
    settled(&live, Command::Step(2));
    settled(&live, Command::Set("broad_phase".into(), "brute".into()));
    live.send(Command::Step(1));
    wait_until(|| live.poll().busy.is_some());
    let status = settled(&live, Command::Set("broad_phase".into(), "sweep".into()));
    assert_eq!(
        (status.tick, status.trouble),
        (2, None),
        "the slow tick was abandoned, not finished"
    );
    settled(&live, Command::Step(1));
    assert_eq!(
        format!("{:016x}", state_hash(&live)),
        crate::support::hash(&swarm, 3)
    );
}

#[derive(Clone, serde::Serialize)]
struct Fragile(Vec<u32>);

impl Game for Fragile {
    crate::support::bare_game!("fragile");
    type Settings = ();

    type Scratch = ();

    fn declare(d: &mut Declare<Self>) {
        d.system("late", |game, tick| {
            assert!(
                tick.number < 5 && game.0.last() == Some(&1),
                "broke at {}",
                tick.number
            );
            game.0.push(2);
        })
        .priority(1);
        d.system("early", |game, _| game.0.push(1));
    }

    fn new(_: u64, (): &()) -> Self {
        Self(Vec::new())
    }

    fn draw(&self, _: &mut Scene<'_, Self>, _: &mut DrawList) {}
}

#[test]
fn a_panic_stops_the_session_at_its_last_whole_tick_and_keeps_the_capture() {
    let fragile: Scenario = Catalog::default()
        .game::<Fragile>()
        .load("fragile")
        .unwrap();
    let live = Live::start(fragile.clone(), true, || ());
    let status = settled(&live, Command::Step(20));
    assert_eq!(
        (status.tick, status.trouble.as_deref()),
        (5, Some("at tick 5, the game panicked: broke at 5"))
    );
    assert_eq!(
        format!("{:016x}", state_hash(&live)),
        crate::support::hash(&fragile, 5)
    );
    assert_eq!(
        [
            live.capture().profile.frames.len(),
            Headless::of(20).run(&fragile).capture.profile.frames.len()
        ],
        [5, 5]
    );
}

/// Frames and ticks in ten seconds, where each wake-up is a little late.
fn pace(fps: f64, tick_cost: Duration, stall: Duration) -> (u32, u32, u32) {
    let (mut pacer, mut now, mut frames, mut total, mut most) =
        (Pacer::new(Duration::ZERO), Duration::ZERO, 0, 0, 0);
    while now < Duration::from_secs(10) {
        now = now.max(pacer.next_due(Some(fps)))
            + Duration::from_micros(700)
            + if frames == 100 { stall } else { Duration::ZERO };
        let (ticks, _) = pacer.begin_frame(now, Some(fps), 60.0, tick_cost);
        (now, frames, total, most) = (
            now + tick_cost * ticks,
            frames + 1,
            total + ticks,
            most.max(ticks),
        );
    }
    (frames, total, most)
}

#[test]
fn the_game_keeps_its_speed_at_any_frame_rate_and_catching_up_is_capped() {
    for fps in [30, 45, 60, 144] {
        let (frames, ticks, _) = pace(fps.into(), Duration::from_millis(1), Duration::ZERO);
        assert!(
            frames.abs_diff(fps * 10) <= 1 && ticks.abs_diff(600) <= 1,
            "{fps}: {frames} frames, {ticks} ticks"
        );
    }
    assert!(pace(60.0, Duration::from_millis(1), Duration::from_secs(5)).2 == 1);
    assert!(pace(60.0, Duration::from_millis(1), Duration::from_millis(150)).2 <= 6);
    assert_eq!(pace(60.0, Duration::from_millis(40), Duration::ZERO).2, 1);
}

#[test]
fn the_windows_upload_is_charged_to_the_game_and_its_gpu_time_moves_the_render_scale() {
    let live = Live::start(
        scenario("tanks", &["optimiser=predictive", "budget_ms=500"]),
        true,
        || (),
    );
    for frame in 0..40 {
        let scale = live.poll().settings["render_scale"].as_number().unwrap();
        // A GPU that takes 700 ms at full size, and whose times come three frames late.
        let gpu = GpuTime {
            frame: frame.max(3) - 3,
            ms: 700.0 * scale * scale,
            is_timestamped: false,
        };
        live.presented(Presented {
            interval: None,
            upload: Duration::from_millis(7),
            gpu: Some(gpu),
        });
        settled(&live, Command::Step(1));
    }
    let report = live.capture().report();
    let total_ms = |name: &str| {
        report
            .scopes
            .iter()
            .find(|scope| scope.name == name)
            .unwrap()
            .total_ms
    };
    assert!(
        total_ms("upload") == 280.0
            && total_ms("render") > 280.0
            && report.frame.unwrap().min_ms > 7.0
    );
    assert!(
        report.optimiser.unwrap().missed > 0.0
            && report.sentences().concat().contains("the GPU limits")
    );
    assert_eq!(
        [
            &report.settings["render_scale"],
            &report.settings["effects"]
        ]
        .map(ToString::to_string),
        ["0.8", "all"]
    );
}
