//! A macroquad game with the link, its picture and the optimiser. It stutters every 90 frames.
//!
//!     framelab -- cargo run --release -p macroquad-recipe

use std::time::Duration;

use framelab::probe::{Picture, Probe};
use macroquad::prelude::*;

const FRAMES_PER_STUTTER: u32 = 90;
const STUTTER: Duration = Duration::from_millis(25);
const BUDGET_MS: f64 = 16.7;

const FIELD_SIDE_PX: f32 = 600.0;

const ROCK_SIDE_PX: f32 = 10.0;
/// A rock moves at most this far along each axis in a frame.
const MAX_ROCK_STEP_PX: f32 = 2.0;

#[macroquad::main("macroquad with framelab")]
async fn main() {
    let mut probe = Probe::link();
    probe.optimise(BUDGET_MS);
    let mut rocks = Vec::new();

    for frame in 1..=u32::MAX {
        probe.frame();
        rocks.resize_with(probe.workload("rocks", 1..=100_000, 400), Rock::random);
        move_rocks(&mut rocks);
        if frame.is_multiple_of(FRAMES_PER_STUTTER) {
            autosave();
        }

        draw_stars(probe.quality("stars", [4000, 1000, 200]));
        draw_rocks(&rocks);
        show(&mut probe, &mut rocks);
        next_frame().await;
    }
}

/// Gives a linked workbench the rocks and the picture, in the frames in which it wants them.
fn show(probe: &mut Probe, rocks: &mut [Rock]) {
    probe.edit_all("rocks", rocks);
    probe.locate("rocks", rocks.iter().map(Rock::bounds).enumerate());
    probe.boxes(rocks.iter().map(Rock::bounds));
    if probe.wants_picture().is_some() {
        let screen = get_screen_data();
        let size_px = [screen.width.into(), screen.height.into()];
        let picture = Picture::rgba(size_px, screen.bytes).bottom_row_first();
        probe.picture(picture.showing([0.0, 0.0, screen_width(), screen_height()]));
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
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

/// Moves the rocks, wrapping round the field.
fn move_rocks(rocks: &mut [Rock]) {
    puffin::profile_scope!("physics");
    for rock in rocks.iter_mut() {
        rock.position = (rock.position + rock.velocity).rem_euclid(Vec2::splat(FIELD_SIDE_PX));
    }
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
    puffin::profile_scope!("rocks");
    for rock in rocks {
        let corner = rock.position;
        draw_rectangle(corner.x, corner.y, ROCK_SIDE_PX, ROCK_SIDE_PX, ORANGE);
    }
}
