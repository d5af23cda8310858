//! The window: one file a panel, around one shared [`Bench`].

mod actions;
mod alerts;
mod app;
mod bench;
mod dialogs;
mod files;
mod fonts;
mod guide;
mod knobs;
mod lab;
mod layout;
mod oversize;
mod palette;
mod panels;
mod player;
mod plots;
mod preferences;
mod recorder;
mod saving;
mod sound;
mod source;
mod taps;
mod theme;
mod timeline;
mod toolbar;
mod unsaved;
mod widgets;

use std::io::Write;
use std::sync::Arc;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetupCreateNew};
use egui_kittest::Harness;

use crate::capture::Server;
use crate::render::Gpu;
use crate::session::live::Command;
use crate::session::{Catalog, Scenario};
pub use app::App;
pub use bench::Bench;
pub use source::Start;

const DEFAULT_SIZE: [f32; 2] = [1280.0, 800.0];

/// After a signal, a window that has not closed by then is hidden, and its thread is not being run.
const LONGEST_CLOSING: std::time::Duration = std::time::Duration::from_secs(5);

/// Has a signal save all that is unsaved and close the window.
fn save_on_signal(bench: &Bench) {
    let sessions = Arc::clone(&bench.sessions);
    let context = bench.context.clone();
    crate::signals::on_stop(move || {
        for outcome in sessions.lock().rescue() {
            // After SIGHUP there may be no terminal left to tell.
            let _ = writeln!(std::io::stderr(), "{outcome}");
        }
        context.send_viewport_cmd(egui::ViewportCommand::Close);
        std::thread::sleep(LONGEST_CLOSING);
        std::process::exit(0);
    });
}

fn options(name: &str, size: [f32; 2]) -> eframe::NativeOptions {
    let wgpu_setup = WgpuSetupCreateNew {
        device_descriptor: Arc::new(Gpu::wishes),
        ..Default::default()
    }
    .into();
    eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_inner_size(size)
            .with_app_id(name),
        wgpu_options: WgpuConfiguration {
            wgpu_setup,
            ..Default::default()
        },
        ..Default::default()
    }
}

/// Plays a game in a plain window, and returns when that closes.
pub(crate) fn play(scenario: Scenario) -> eframe::Result {
    let name = scenario.kind.name;
    eframe::run_native(
        name,
        options(name, [960.0, 720.0]),
        Box::new(|creation| {
            oversize::shrink_instead_of_panicking(creation);
            Ok(Box::new(player::Player::new(creation, scenario)))
        }),
    )
}

/// Opens the window and returns when it closes.
pub(crate) fn open(catalog: Catalog, start: Start, server: Option<Server>) -> eframe::Result {
    let options = options("framelab", DEFAULT_SIZE);
    eframe::run_native(
        "framelab",
        options,
        Box::new(|creation| {
            oversize::shrink_instead_of_panicking(creation);
            let mut app = App::new(creation, catalog, start, false);
            save_on_signal(&app.bench);
            app.server = server;
            Ok(Box::new(app))
        }),
    )
}

/// The workbench with no display, paused at the start, for tests and pictures.
pub fn offscreen(catalog: Catalog, start: impl Into<Start>) -> Harness<'static, App> {
    let start = start.into();
    if let Start::Game(scenario)
    | Start::Capture {
        scenario: Ok(scenario),
        ..
    } = &start
    {
        scenario.kind.assets.load(|| ());
    }
    let mut harness = Harness::builder()
        .with_size(DEFAULT_SIZE)
        .wgpu()
        .build_eframe(|context| App::new(context, catalog, start, true));
    settle(&mut harness);
    harness
}

/// Runs an offscreen workbench until its session has done all that was asked and shows it.
pub fn settle(harness: &mut Harness<'_, App>) {
    // A panel asks in one frame, the session answers, and the panel shows it in the next.
    for _ in 0..4 {
        harness.step();
        loop {
            let bench = &harness.state().bench;
            if bench.is_busy_with_files()
                || bench.timeline.is_summarising()
                || bench.alerts.is_searching
            {
                harness.step();
            } else if bench
                .live
                .as_ref()
                .is_none_or(|live| live.poll().is_settled)
            {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
    harness.step();
}

/// A picture of the whole workbench after `ticks` ticks.
pub fn photograph(catalog: Catalog, start: Start, ticks: u64) -> Result<image::RgbaImage, String> {
    let command = if let Start::Game(_) = start {
        Command::Step(ticks)
    } else {
        Command::Seek(ticks)
    };
    let mut harness = offscreen(catalog, start);
    harness.state().bench.send(command);
    settle(&mut harness);
    harness.render()
}
