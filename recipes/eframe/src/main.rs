//! An eframe app that serves its puffin scopes, and stutters every 60 frames. While it runs:
//! `framelab attach`.

use eframe::egui;

fn main() -> eframe::Result {
    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:8585".into());
    let _server = puffin_http::Server::new(&address).expect("the port is free");
    puffin::set_scopes_on(true);
    let mut frames = 0_u32;
    eframe::run_simple_native(
        "eframe with framelab",
        Default::default(),
        move |context, _| {
            puffin::GlobalProfiler::lock().new_frame();
            puffin::profile_scope!("update");
            frames += 1;
            if frames.is_multiple_of(60) {
                puffin::profile_scope!("reload_thumbnails");
                std::thread::sleep(std::time::Duration::from_millis(30));
            }
            puffin::profile_scope!("panel");
            egui::CentralPanel::default().show(context, |ui| {
                ui.add(egui::ProgressBar::new((frames % 200) as f32 / 200.0))
            });
            context.request_repaint();
        },
    )
}
