//! Prints what one of 500 empty systems takes, in nanoseconds, under the profiler that is named.
//! `scripts/bench-link` runs it under each in turn.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use bevy_app::{App, Update};
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_framelab::FramelabPlugin;
use bevy_log::{BoxedLayer, LogPlugin};

const SYSTEMS: u32 = 500;
const FRAMES: usize = 600;

/// The file is written for as long as this lives.
static CHROME_GUARD: Mutex<Option<tracing_chrome::FlushGuard>> = Mutex::new(None);

fn chrome_layer(_: &mut App) -> Option<BoxedLayer> {
    let builder = tracing_chrome::ChromeLayerBuilder::new().writer(std::io::sink());
    let (layer, guard) = builder.build();
    *CHROME_GUARD.lock().ok()? = Some(guard);
    Some(Box::new(layer))
}

fn tracy_layer(_: &mut App) -> Option<BoxedLayer> {
    Some(Box::new(tracing_tracy::TracyLayer::default()))
}

fn main() {
    let logging_with = |custom_layer| LogPlugin {
        custom_layer,
        ..LogPlugin::default()
    };
    let mut app = App::new();
    match std::env::args().nth(1).as_deref() {
        Some("framelab") => app.add_plugins(FramelabPlugin),
        Some("chrome") => app.add_plugins(logging_with(chrome_layer)),
        Some("tracy") => app.add_plugins(logging_with(tracy_layer)),
        _ => app.add_plugins(LogPlugin::default()),
    };
    app.edit_schedule(Update, |schedule| {
        schedule.set_executor(SingleThreadedExecutor::new());
    });
    for _ in 0..SYSTEMS {
        app.add_systems(Update, || ());
    }

    let mut times = Vec::new();
    for _ in 0..FRAMES {
        let start = Instant::now();
        app.update();
        times.push(start.elapsed());
        // The profiler's own thread gets its turn, as between a game's frames.
        std::thread::sleep(Duration::from_millis(3));
    }
    // The median moves with the machine by more than the profilers differ.
    times.sort();
    println!("ns a system: {}", (times[FRAMES / 10] / SYSTEMS).as_nanos());
}
