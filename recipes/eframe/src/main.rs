//! An eframe app with the link and its picture. It stutters every 60 frames.
//!
//!     framelab -- cargo run --release -p eframe-recipe

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use eframe::egui;
use framelab::probe::{Picture, Probe};

const FRAMES_PER_STUTTER: u32 = 60;
const STUTTER: Duration = Duration::from_millis(30);
const FRAMES_TO_FILL_BAR: u32 = 200;

fn main() -> eframe::Result {
    let mut probe = Probe::link();
    let options = eframe::NativeOptions::default();
    let mut frame = 0;
    let (sender, screenshots) = channel::<Arc<egui::ColorImage>>();
    eframe::run_ui_native("eframe with framelab", options, move |ui, _| {
        probe.frame();
        frame += 1;
        update(ui, frame, probe.workload("bars", 1..=1000, 10));
        probe.edit("frame", &mut frame);
        while let Ok(image) = screenshots.try_recv() {
            send_picture(&mut probe, &image);
        }
        if probe.wants_picture().is_some() {
            ask_for_screenshot(ui.ctx(), sender.clone());
        }
    })
}

/// egui takes a screenshot after the frame that asks for it.
fn ask_for_screenshot(context: &egui::Context, sender: Sender<Arc<egui::ColorImage>>) {
    context.request_screenshot(move |image| {
        // Nobody waits for it once the app has ended.
        let _ = sender.send(image);
    });
}

fn send_picture(probe: &mut Probe, image: &egui::ColorImage) {
    let size_px = image.resolution().map(|side| side as u32);
    probe.picture(Picture::rgba(size_px, image.as_raw().to_vec()));
}

fn update(ui: &mut egui::Ui, frame: u32, bars: u32) {
    puffin::profile_scope!("update");
    if frame.is_multiple_of(FRAMES_PER_STUTTER) {
        reload_thumbnails();
    }
    show_panel(ui, frame, bars);
}

/// The stutter, which the report names.
fn reload_thumbnails() {
    puffin::profile_scope!("reload_thumbnails");
    std::thread::sleep(STUTTER);
}

fn show_panel(ui: &mut egui::Ui, frame: u32, bars: u32) {
    puffin::profile_scope!("panel");
    let progress = (frame % FRAMES_TO_FILL_BAR) as f32 / FRAMES_TO_FILL_BAR as f32;
    egui::CentralPanel::default().show(ui, |ui| {
        for _ in 0..bars {
            ui.add(egui::ProgressBar::new(progress));
        }
    });
    ui.ctx().request_repaint();
}
