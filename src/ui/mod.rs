//! The window: one file a panel, around one shared [`Bench`].

mod actions;
mod app;
mod bench;
mod files;
mod lab;
mod layout;
mod panels;
mod theme;
mod timeline;
mod toolbar;
mod widgets;

use std::sync::Arc;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetupCreateNew};
use egui_kittest::Harness;

use crate::render::Gpu;
use crate::session::live::Command;
use crate::session::{Catalog, Scenario};
pub use app::App;
pub use bench::Bench;

const DEFAULT_SIZE: [f32; 2] = [1280.0, 800.0];

/// Opens the window and returns when it closes.
pub fn open(catalog: Catalog, scenario: Scenario) -> eframe::Result {
    let wgpu_setup = WgpuSetupCreateNew { device_descriptor: Arc::new(Gpu::wishes), ..Default::default() }.into();
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size(DEFAULT_SIZE).with_app_id("framelab"),
        wgpu_options: WgpuConfiguration { wgpu_setup, ..Default::default() },
        ..Default::default()
    };
    eframe::run_native(
        "framelab",
        options,
        Box::new(|context| Ok(Box::new(App::new(context, catalog, scenario, false)))),
    )
}

/// The workbench with no display, paused at the start, for tests and pictures.
pub fn offscreen(catalog: Catalog, scenario: Scenario) -> Harness<'static, App> {
    let mut harness = Harness::builder()
        .with_size(DEFAULT_SIZE)
        .wgpu()
        .build_eframe(|context| App::new(context, catalog, scenario, true));
    settle(&mut harness);
    harness
}

/// Runs an offscreen workbench until its session has done all that was asked and shows it.
pub fn settle(harness: &mut Harness<'_, App>) {
    // A panel asks in one frame, the session answers, and the panel shows it in the next.
    for _ in 0..4 {
        harness.step();
        while harness.state().bench.live.as_ref().is_some_and(|live| !live.poll().is_settled) {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
    harness.step();
}

/// A picture of the whole workbench after `ticks` ticks.
pub fn photograph(catalog: Catalog, scenario: Scenario, ticks: u64) -> Result<image::RgbaImage, String> {
    let mut harness = offscreen(catalog, scenario);
    harness.state().bench.send(Command::Step(ticks));
    settle(&mut harness);
    harness.render()
}
