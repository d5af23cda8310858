//! Opening a window on the user's display.

use std::sync::Arc;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetupCreateNew};

use super::oversize;
use crate::render::Gpu;

/// Opens a window for the app that `create` makes, and returns when it closes.
pub(crate) fn run_native<A: eframe::App + 'static>(
    name: &str,
    size: [f32; 2],
    takes_focus: bool,
    create: impl FnOnce(&eframe::CreationContext<'_>) -> A,
) -> eframe::Result {
    let setup = WgpuSetupCreateNew {
        device_descriptor: Arc::new(Gpu::device_descriptor),
        ..Default::default()
    };
    let options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_inner_size(size)
            .with_active(takes_focus)
            .with_app_id(name),
        wgpu_options: WgpuConfiguration {
            wgpu_setup: setup.into(),
            ..Default::default()
        },
        ..Default::default()
    };
    eframe::run_native(
        name,
        options,
        Box::new(|creation| {
            oversize::shrink_instead_of_panicking(creation);
            Ok(Box::new(create(creation)))
        }),
    )
}

pub(crate) fn install_fonts(context: &egui::Context) {
    let mut fonts = egui::FontDefinitions::default();
    // The monospace font has the arrows that the proportional one lacks.
    fonts
        .families
        .entry(egui::FontFamily::Proportional)
        .or_default()
        .push("Hack".into());
    context.set_fonts(fonts);
}
