//! An eframe app that serves its puffin scopes, and stutters every 60 frames. While it runs:
//! `framelab attach`.

use std::time::Duration;

use eframe::egui;

const DEFAULT_ADDRESS: &str = "127.0.0.1:8585";
const FRAMES_PER_STUTTER: u32 = 60;
const STUTTER: Duration = Duration::from_millis(30);
const FRAMES_TO_FILL_BAR: u32 = 200;

fn main() -> eframe::Result {
    let address = std::env::args().nth(1).unwrap_or(DEFAULT_ADDRESS.into());
    // The server stops when it is dropped, so it needs a name.
    let _server = puffin_http::Server::new(&address).expect("the port is free");
    puffin::set_scopes_on(true);

    let options = eframe::NativeOptions::default();
    let mut frame = 0;
    eframe::run_simple_native("eframe with framelab", options, move |context, _| {
        puffin::GlobalProfiler::lock().new_frame();
        frame += 1;
        update(context, frame);
    })
}

fn update(context: &egui::Context, frame: u32) {
    puffin::profile_scope!("update");
    if frame.is_multiple_of(FRAMES_PER_STUTTER) {
        reload_thumbnails();
    }
    show_panel(context, frame);
}

/// The stutter, which the report names.
fn reload_thumbnails() {
    puffin::profile_scope!("reload_thumbnails");
    std::thread::sleep(STUTTER);
}

fn show_panel(context: &egui::Context, frame: u32) {
    puffin::profile_scope!("panel");
    let progress = (frame % FRAMES_TO_FILL_BAR) as f32 / FRAMES_TO_FILL_BAR as f32;
    egui::CentralPanel::default().show(context, |ui| {
        ui.add(egui::ProgressBar::new(progress));
    });
    context.request_repaint();
}
