//! A Bevy app that knows nothing of framelab. With the whole engine, the feature `trace_chrome`
//! does what this one's Cargo.toml does. It stutters every 120 frames.
//!
//!     TRACE_CHROME=bevy.json cargo run --release -p bevy-recipe
//!     framelab report bevy.json

use bevy_app::{App, Startup, Update};
use bevy_ecs::prelude::*;

#[derive(Component)]
struct Height(f32);

fn spawn_rain(mut commands: Commands) {
    commands.spawn_batch((0..100_000).map(|drop| Height(drop as f32)));
}

fn fall(mut drops: Query<&mut Height>) {
    drops
        .iter_mut()
        .for_each(|mut height| height.0 = (height.0 - 1.0).rem_euclid(600.0));
}

fn rebuild_navmesh(mut frames: Local<u32>) {
    *frames += 1;
    if frames.is_multiple_of(120) {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

fn main() {
    let mut app = App::new();
    app.add_plugins(bevy_log::LogPlugin::default())
        .add_systems(Startup, spawn_rain)
        .add_systems(Update, (fall, rebuild_navmesh));
    (0..800).for_each(|_| app.update());
}
