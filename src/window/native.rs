//! Opening a window on the user's display.

use std::sync::Arc;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuError, WgpuSetupCreateNew};

use super::oversize;
use crate::render::{Gpu, adapters};

/// Opens a window for the app that `create` makes, on the best adapter that works, and returns
/// when it closes.
pub(crate) fn run_native<A: eframe::App + 'static>(
    name: &str,
    size: [f32; 2],
    takes_focus: bool,
    create: impl FnOnce(&eframe::CreationContext<'_>) -> A,
) -> eframe::Result {
    let mut create = Some(create);
    let mut failed_adapters = 0;
    loop {
        let options = eframe::NativeOptions {
            viewport: egui::ViewportBuilder::default()
                .with_inner_size(size)
                .with_active(takes_focus)
                .with_app_id(name),
            wgpu_options: configuration_without_failed(failed_adapters),
            ..Default::default()
        };
        let create_app: eframe::AppCreator<'_> = Box::new(|creation| {
            oversize::shrink_instead_of_panicking(creation);
            let create = create.take().ok_or("the app has been made already")?;
            Ok(Box::new(create(creation)))
        });
        match eframe::run_native(name, options, create_app) {
            Err(eframe::Error::Wgpu(WgpuError::RequestDeviceError(error))) => {
                eprintln!("note: a graphics adapter failed ({error}), so the next one is tried");
                failed_adapters += 1;
            }
            outcome => return outcome,
        }
    }
}

/// Takes the best adapter that can draw on the window, after the first `failed_adapters` of them.
pub(crate) fn configuration_without_failed(failed_adapters: usize) -> WgpuConfiguration {
    let select = move |all: &[wgpu::Adapter], surface: Option<&wgpu::Surface<'_>>| {
        let mut usable = adapters::best_first(all.to_vec());
        if let Some(surface) = surface {
            usable.retain(|adapter| adapter.is_surface_supported(surface));
        }
        let adapter = usable.into_iter().nth(failed_adapters);
        adapter.ok_or_else(|| "no graphics adapter works".to_owned())
    };
    let setup = WgpuSetupCreateNew {
        native_adapter_selector: Some(Arc::new(select)),
        device_descriptor: Arc::new(Gpu::device_descriptor),
        ..Default::default()
    };
    WgpuConfiguration {
        wgpu_setup: setup.into(),
        ..Default::default()
    }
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
