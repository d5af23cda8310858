//! A macroquad game with the probe and the optimiser. It plays for 600 frames, and stutters
//! every 90. Then: `framelab report macroquad.framelab`.

use std::time::{Duration, Instant};

use framelab::optimiser::{Lever, Optimiser, Strategy, Timings};
use framelab::probe::Probe;
use macroquad::prelude::*;

const SIDE: f32 = 10.0;
const STARS: [usize; 3] = [200, 1000, 4000];

#[macroquad::main("macroquad with framelab")]
async fn main() {
    let mut probe = Probe::record("macroquad.framelab").expect("the folder can be written to");
    let stars =
        Lever::new("stars", &[0.6, 0.85, 1.0], &[0.05, 0.25, 1.0], &["stars"]).labelled(&STARS);
    let mut optimiser = Optimiser::new(Strategy::Predictive, vec![stars]);
    let random = |limit: f32| vec2(rand::gen_range(0.0, limit), rand::gen_range(0.0, limit));
    let mut rocks: Vec<(Vec2, Vec2)> = (0..400)
        .map(|_| (random(600.0), random(4.0) - 2.0))
        .collect();

    for frame in 1..=600 {
        probe.frame();
        let start = Instant::now();
        {
            puffin::profile_scope!("physics");
            rocks
                .iter_mut()
                .for_each(|(at, velocity)| *at = (*at + *velocity).rem_euclid(Vec2::splat(600.0)));
            probe.boxes(
                rocks
                    .iter()
                    .map(|(at, _)| [at.x, at.y, at.x + SIDE, at.y + SIDE]),
            );
        }
        if frame % 90 == 0 {
            puffin::profile_scope!("autosave");
            std::thread::sleep(Duration::from_millis(25));
        }
        let stars_start = Instant::now();
        {
            puffin::profile_scope!("stars");
            (0..STARS[optimiser.levels()[0]]).for_each(|star| {
                draw_circle(
                    (star * 97 % 800) as f32,
                    (star * 57 % 601) as f32,
                    1.0,
                    GRAY,
                )
            });
        }
        let scopes = [("stars", stars_start.elapsed().as_secs_f64() * 1e3)];
        rocks
            .iter()
            .for_each(|(at, _)| draw_rectangle(at.x, at.y, SIDE, SIDE, ORANGE));
        let timings = Timings {
            budget_ms: 16.7,
            work_ms: start.elapsed().as_secs_f64() * 1e3,
            gpu_ms: None,
            scopes: &scopes,
        };
        optimiser
            .observe(&timings)
            .into_iter()
            .for_each(|decision| probe.mark(decision));
        next_frame().await;
    }
}
