use std::time::{Duration, Instant};

use super::actions::Action;
use super::layout::Dock;
use super::widgets::Readout;
use super::{Bench, theme, toolbar};
use crate::engine::Input;
use crate::session::{Catalog, Scenario};

/// The workbench as an eframe app.
pub struct App {
    /// What its panels share.
    pub bench: Bench,
    dock: Dock,
    own_cost_ms: Readout,
}

impl App {
    /// A workbench that runs `scenario`.
    pub fn new(creation: &eframe::CreationContext<'_>, catalog: Catalog, scenario: Scenario, paused: bool) -> Self {
        crate::instrument::mute_this_thread();
        theme::install(&creation.egui_ctx);
        let mut bench = Bench::new(creation, catalog);
        bench.start(scenario, paused);
        Self { bench, dock: Dock::load(creation.storage), own_cost_ms: Readout::default() }
    }

    /// The panels' titles, in groups that share a place.
    pub fn tab_groups(&self) -> Vec<Vec<String>> {
        self.dock.state.iter_leaves().map(|(_, leaf)| leaf.tabs.clone()).collect()
    }
}

impl eframe::App for App {
    fn update(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        let (start, bench) = (Instant::now(), &mut self.bench);
        bench.refresh();
        Action::run_shortcuts(bench);
        egui::TopBottomPanel::top("toolbar").show(context, |ui| toolbar::top(ui, bench, &mut self.dock));
        egui::TopBottomPanel::bottom("status").show(context, |ui| toolbar::bottom(ui, bench, self.own_cost_ms.shown()));
        if let Some(title) = bench.panel_wanted.take() {
            self.dock.reveal(title);
        }
        // Each open panel asks again for what it needs.
        (bench.watch.page, bench.watch.index_figures, bench.watch.optimiser) = (None, false, false);
        self.dock.show(context, bench);
        bench.update_files();
        bench.update_lab();
        if let Some(live) = &bench.live {
            live.watch(&bench.watch);
            if !std::mem::take(&mut bench.is_game_shown) {
                live.input().iter_mut().for_each(Input::release_all);
            }
            if !bench.status.paused || !bench.status.is_settled {
                // A slow tick sends nothing, and only polling can interrupt it.
                context.request_repaint_after(Duration::from_millis(100));
            }
        }
        self.own_cost_ms.add(start.elapsed().as_secs_f64() * 1e3);
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        self.dock.save(storage);
    }
}
