use egui::Key;

use super::panels::{GamePanel, Panel};
use super::{Bench, fonts};
use crate::session::live::{Command, Live};
use crate::session::{Catalog, Scenario};

/// A game that fills its window, for players.
pub(super) struct Player {
    bench: Bench,
    panel: GamePanel,
}

impl Player {
    pub fn new(creation: &eframe::CreationContext<'_>, scenario: Scenario) -> Self {
        crate::instrument::mute_this_thread();
        fonts::install(&creation.egui_ctx);
        let mut bench = Bench::new(creation, Catalog::default());
        let context = creation.egui_ctx.clone();
        let live = Live::play(scenario, move || context.request_repaint());
        live.send(Command::Listen(bench.sound.mixer.clone()));
        bench.live = Some(live);
        Self {
            bench,
            panel: GamePanel::plain(),
        }
    }
}

impl eframe::App for Player {
    fn update(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        let bench = &mut self.bench;
        bench.take_view();
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(context, |ui| self.panel.ui(ui, bench));
        bench.live.iter().for_each(|live| live.watch(&bench.watch));
        if context.input(|input| input.modifiers.command) {
            let [mute, louder, softer] = [Key::M, Key::ArrowUp, Key::ArrowDown]
                .map(|key| context.input(|input| input.key_pressed(key)));
            bench.preferences.is_muted ^= mute;
            bench.preferences.volume = (bench.preferences.volume
                + 0.1 * (f32::from(louder) - f32::from(softer)))
            .clamp(0.0, 1.0);
        }
        bench.update_sound();
        if let Some(Ok(news) | Err(news)) =
            bench.message.take().filter(|_| !bench.is_busy_with_files())
        {
            eprintln!("{news}");
        }
        bench.finish_tasks();
    }
}
