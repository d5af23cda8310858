//! A macroquad game with the probe and the optimiser. It plays for 600 frames, and stutters
//! every 90. Then: `framelab report macroquad.framelab`.

use std::time::{Duration, Instant};

use framelab::optimiser::{Lever, Optimiser, Strategy, Timings};
use framelab::probe::Probe;
use macroquad::prelude::*;

const FRAMES: u32 = 600;
const FRAMES_PER_STUTTER: u32 = 90;
const STUTTER: Duration = Duration::from_millis(25);
const BUDGET_MS: f64 = 16.7;

const FIELD_SIDE_PX: f32 = 600.0;
const ROCK_COUNT: usize = 400;
const ROCK_SIDE_PX: f32 = 10.0;
/// A rock moves at most this far along each axis in a frame.
const MAX_ROCK_STEP_PX: f32 = 2.0;

/// How many stars are drawn at each level of quality.
const STAR_COUNTS: [usize; 3] = [200, 1000, 4000];
/// What each level is worth to the player, 1 at the highest.
const STAR_WORTHS: [f64; 3] = [0.6, 0.85, 1.0];
/// A first guess at what each level costs, relative to the highest.
const STAR_COSTS: [f64; 3] = [0.05, 0.25, 1.0];

#[macroquad::main("macroquad with framelab")]
async fn main() {
    let mut probe = Probe::record("macroquad.framelab").expect("the folder can be written to");
    let stars = Lever::new("stars", &STAR_WORTHS, &STAR_COSTS, &["stars"]).labelled(&STAR_COUNTS);
    let mut optimiser = Optimiser::new(Strategy::Predictive, vec![stars]);
    let mut rocks: Vec<Rock> = (0..ROCK_COUNT).map(|_| Rock::random()).collect();

    for frame in 1..=FRAMES {
        probe.frame();
        let frame_start = Instant::now();

        move_rocks(&mut rocks, &mut probe);
        if frame.is_multiple_of(FRAMES_PER_STUTTER) {
            autosave();
        }

        let star_level = optimiser.levels()[0];
        let stars_start = Instant::now();
        draw_stars(STAR_COUNTS[star_level]);
        let stars_ms = ms_since(stars_start);
        draw_rocks(&rocks);

        let timings = Timings {
            budget_ms: BUDGET_MS,
            work_ms: ms_since(frame_start),
            gpu_ms: None,
            scopes: &[("stars", stars_ms)],
        };
        if let Some(decision) = optimiser.observe(&timings) {
            probe.mark(decision);
        }
        next_frame().await;
    }
}

fn ms_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

struct Rock {
    /// The rock's top left corner.
    position: Vec2,
    velocity: Vec2,
}

impl Rock {
    fn random() -> Self {
        Self {
            position: random_vec2(FIELD_SIDE_PX),
            velocity: random_vec2(2.0 * MAX_ROCK_STEP_PX) - MAX_ROCK_STEP_PX,
        }
    }

    /// The rock's left, top, right and bottom, which is how the probe takes a box.
    fn bounds(&self) -> [f32; 4] {
        let min = self.position;
        let max = self.position + ROCK_SIDE_PX;
        [min.x, min.y, max.x, max.y]
    }
}

/// A vector whose two parts are each from 0 to `limit`.
fn random_vec2(limit: f32) -> Vec2 {
    vec2(rand::gen_range(0.0, limit), rand::gen_range(0.0, limit))
}

/// Moves the rocks, wrapping round the field, and records their boxes.
fn move_rocks(rocks: &mut [Rock], probe: &mut Probe) {
    puffin::profile_scope!("physics");
    for rock in rocks.iter_mut() {
        rock.position = (rock.position + rock.velocity).rem_euclid(Vec2::splat(FIELD_SIDE_PX));
    }
    probe.boxes(rocks.iter().map(Rock::bounds));
}

/// The stutter, which the report names.
fn autosave() {
    puffin::profile_scope!("autosave");
    std::thread::sleep(STUTTER);
}

fn draw_stars(count: usize) {
    puffin::profile_scope!("stars");
    for star in 0..count {
        // Odd strides scatter the stars over the window.
        let x = (star * 97 % 800) as f32;
        let y = (star * 57 % 601) as f32;
        draw_circle(x, y, 1.0, GRAY);
    }
}

fn draw_rocks(rocks: &[Rock]) {
    for rock in rocks {
        let corner = rock.position;
        draw_rectangle(corner.x, corner.y, ROCK_SIDE_PX, ROCK_SIDE_PX, ORANGE);
    }
}
