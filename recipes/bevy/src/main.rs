//! A Bevy app that knows nothing of framelab. With the whole engine, the feature `trace_chrome`
//! does what this one's Cargo.toml does. It stutters every 120 frames.
//!
//!     TRACE_CHROME=bevy.json cargo run --release -p bevy-recipe
//!     framelab report bevy.json

use std::time::Duration;

use bevy_app::{App, Startup, Update};
use bevy_ecs::prelude::*;

const FRAMES: u32 = 800;
const FRAMES_PER_STUTTER: u32 = 120;
const STUTTER: Duration = Duration::from_millis(20);

const DROPS: u32 = 100_000;
const SKY_HEIGHT: f32 = 600.0;

/// How high a drop of rain is.
#[derive(Component)]
struct Height(f32);

fn spawn_rain(mut commands: Commands) {
    commands.spawn_batch((0..DROPS).map(|drop| Height(drop as f32)));
}

fn fall(mut drops: Query<&mut Height>) {
    for mut height in drops.iter_mut() {
        height.0 = (height.0 - 1.0).rem_euclid(SKY_HEIGHT);
    }
}

/// The stutter, which the report names.
fn rebuild_navmesh(mut frames: Local<u32>) {
    *frames += 1;
    if frames.is_multiple_of(FRAMES_PER_STUTTER) {
        std::thread::sleep(STUTTER);
    }
}

fn main() {
    let mut app = App::new();
    app.add_plugins(bevy_log::LogPlugin::default())
        .add_systems(Startup, spawn_rain)
        .add_systems(Update, (fall, rebuild_navmesh));

    for _ in 0..FRAMES {
        app.update();
    }
}
