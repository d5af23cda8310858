//! A linked program whose load wanders, and in which `effect=true` plants a known slowdown.
//! `scripts/calibrate-link` runs it as `linked_load CASE WORK_MS FPS`, where 0 fps is unpaced.

use std::hint::black_box;
use std::time::{Duration, Instant};

use framelab::probe::Probe;

const PLANTED_SHARE: f64 = 0.05;
const SWITCH_FRAMES_OF_WORK: f64 = 10.0;
/// The load swings this far each way, once in this many frames, and also walks at random.
const SWING: f64 = 0.3;
const FRAMES_A_SWING: f64 = 300.0;
const WALK_STEP: f64 = 0.01;

fn work(steps: f64) {
    let mut state = 1_u64;
    for step in 0..steps as u64 {
        state = black_box(state ^ step).wrapping_mul(31);
    }
}

fn steps_a_millisecond() -> f64 {
    const STEPS: f64 = 2e6;
    let time_once = |_| {
        let start = Instant::now();
        work(STEPS);
        start.elapsed()
    };
    let least = (0..5).map(time_once).min().unwrap_or_default();
    STEPS / (least.as_secs_f64() * 1e3)
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [case, work_ms, fps] = &arguments[..] else {
        panic!("give a case, the milliseconds of work and the frames a second");
    };
    let usual_steps = work_ms.parse::<f64>().expect("a number") * steps_a_millisecond();
    let period = Duration::try_from_secs_f64(fps.parse::<f64>().expect("a number").recip());
    let period = period.unwrap_or_default();
    if case == "cost" {
        print_cost(usual_steps, period);
    } else {
        play(case, usual_steps, period);
    }
}

fn play(case: &str, usual_steps: f64, period: Duration) {
    let mut probe = Probe::link();
    let mut random = u64::from(std::process::id());
    let mut walk = 0.0;
    let mut had_effect = false;
    for frame in u64::from(std::process::id()).. {
        let start = Instant::now();
        probe.frame();
        if !probe.is_linked() {
            return;
        }
        let has_effect = probe.technique("effect", [false, true]);

        random = random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        walk = walk * 0.995
            + if random >> 63 == 0 {
                WALK_STEP
            } else {
                -WALK_STEP
            };
        let swing = SWING * (frame as f64 / FRAMES_A_SWING * std::f64::consts::TAU).sin();
        let load = (1.0 + swing) * f64::exp(walk);

        let mut extra = match case {
            "steady" | "switching" if has_effect => PLANTED_SHARE,
            "periodic" if has_effect && frame % 3 == 0 => 3.0 * PLANTED_SHARE,
            _ => 0.0,
        };
        if case == "switching" && has_effect != had_effect {
            extra += SWITCH_FRAMES_OF_WORK;
        }
        had_effect = has_effect;
        {
            puffin::profile_scope!("work");
            work(usual_steps * load * (1.0 + extra));
        }
        std::thread::sleep(period.saturating_sub(start.elapsed()));
    }
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Enemy {
    position: [f32; 2],
    velocity: [f32; 2],
    health: u32,
}

/// Times all that a game with 50 scopes, 10 knobs and 100,000 entities asks of the probe.
fn print_cost(usual_steps: f64, period: Duration) {
    const WARM_UP_FRAMES: usize = 120;
    const FRAMES: usize = 600;
    let mut probe = Probe::link();
    let mut enemies = vec![Enemy::default(); 100_000];
    let knobs: Vec<String> = (0..10).map(|knob| format!("technique_{knob}")).collect();

    let mut times_us = Vec::new();
    for _ in 0..WARM_UP_FRAMES + FRAMES {
        let start = Instant::now();
        probe.frame();
        for knob in &knobs {
            black_box(probe.technique(knob, ["one", "other"]));
        }
        probe.edit_all("enemies", &mut enemies);
        {
            puffin::profile_scope!("frame");
            for _ in 1..50 {
                puffin::profile_scope!("system");
            }
        }
        times_us.push(start.elapsed().as_secs_f64() * 1e6);
        work(usual_steps);
        std::thread::sleep(period.saturating_sub(start.elapsed()));
    }

    let times_us = &mut times_us[WARM_UP_FRAMES..];
    times_us.sort_by(f64::total_cmp);
    let mean_us = times_us.iter().sum::<f64>() / FRAMES as f64;
    println!(
        "linked: mean {mean_us:.1} µs a frame, {:.2}% of 4 ms; median {:.1}, p99 {:.1}",
        mean_us / 40.0,
        times_us[FRAMES / 2],
        times_us[FRAMES * 99 / 100]
    );
}
