use super::panels::{GamePanel, Panel};
use super::{Bench, fonts};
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
        bench.start(scenario, false);
        Self { bench, panel: GamePanel::plain() }
    }
}

impl eframe::App for Player {
    fn update(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        let bench = &mut self.bench;
        bench.take_view();
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(context, |ui| self.panel.ui(ui, bench));
        bench.live.iter().for_each(|live| live.watch(&bench.watch));
        bench.update_sound();
        bench.finish_tasks();
    }
}
