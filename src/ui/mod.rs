//! The window: one file a panel, around one shared [`Bench`].

mod actions;
mod alerts;
mod app;
mod bench;
mod dialogs;
mod files;
mod fonts;
mod guide;
mod lab;
mod layout;
mod palette;
mod panels;
mod plots;
mod preferences;
mod saving;
mod source;
mod theme;
mod timeline;
mod toolbar;
mod widgets;

use std::sync::Arc;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetupCreateNew};
use egui_kittest::Harness;

use crate::capture::Server;
use crate::render::Gpu;
use crate::session::Catalog;
use crate::session::live::Command;
pub use app::App;
pub use bench::Bench;
pub use source::Start;

const DEFAULT_SIZE: [f32; 2] = [1280.0, 800.0];

/// Opens the window and returns when it closes.
pub fn open(catalog: Catalog, start: Start, server: Option<Server>) -> eframe::Result {
    let wgpu_setup = WgpuSetupCreateNew { device_descriptor: Arc::new(Gpu::wishes), ..Default::default() }.into();
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size(DEFAULT_SIZE).with_app_id("framelab"),
        wgpu_options: WgpuConfiguration { wgpu_setup, ..Default::default() },
        ..Default::default()
    };
    eframe::run_native(
        "framelab",
        options,
        Box::new(|creation| {
            let (context, mut app) = (creation.egui_ctx.clone(), App::new(creation, catalog, start, false));
            let mut is_second = false;
            // Ctrl-C asks the window to close, which keeps what was recorded. A host program's own handler stays.
            let _ = ctrlc::set_handler(move || {
                if std::mem::replace(&mut is_second, true) {
                    std::process::exit(130)
                } else {
                    context.send_viewport_cmd(egui::ViewportCommand::Close)
                }
            });
            app.server = server;
            Ok(Box::new(app))
        }),
    )
}

/// The workbench with no display, paused at the start, for tests and pictures.
pub fn offscreen(catalog: Catalog, start: impl Into<Start>) -> Harness<'static, App> {
    let mut harness = Harness::builder()
        .with_size(DEFAULT_SIZE)
        .wgpu()
        .build_eframe(|context| App::new(context, catalog, start.into(), true));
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
            if bench.is_busy_with_files() || bench.timeline.is_summarising() {
                harness.step();
            } else if bench.live.as_ref().is_none_or(|live| live.poll().is_settled) {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
    harness.step();
}

/// A picture of the whole workbench after `ticks` ticks.
pub fn photograph(catalog: Catalog, start: Start, ticks: u64) -> Result<image::RgbaImage, String> {
    let command = if let Start::Game(_) = start { Command::Step(ticks) } else { Command::Seek(ticks) };
    let mut harness = offscreen(catalog, start);
    harness.state().bench.send(command);
    settle(&mut harness);
    harness.render()
}
