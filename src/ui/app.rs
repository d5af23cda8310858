use std::time::{Duration, Instant};

use super::actions::Action;
use super::layout::Dock;
use super::taps::SlowTaps;
use super::widgets::Readout;
use super::{Bench, Start, fonts, guide, theme, toolbar};
use crate::capture::Server;
use crate::engine::Input;
use crate::session::Catalog;

/// The workbench as an eframe app.
pub struct App {
    /// What its panels share.
    pub bench: Bench,
    /// Where the frames on show are also sent.
    pub server: Option<Server>,
    dock: Dock,
    was_in_trouble: bool,
    /// What drawing the panels costs.
    own_cost_ms: Readout,
    /// The names last checked for the need of a wide font, by their count; `None` once it is asked for.
    names_checked: Option<(String, usize)>,
}

impl App {
    /// A workbench that shows `start`.
    pub fn new(
        creation: &eframe::CreationContext<'_>,
        catalog: Catalog,
        start: Start,
        paused: bool,
    ) -> Self {
        crate::instrument::mute_this_thread();
        // The flame graph complains if they are off, even when it shows a file.
        puffin::set_scopes_on(true);
        fonts::install(&creation.egui_ctx);
        theme::install(&creation.egui_ctx);
        creation.egui_ctx.add_plugin(SlowTaps::default());
        let mut bench = Bench::new(creation, catalog);
        bench.panel_wanted = Some("Game");
        bench.start(start, paused);
        Self {
            bench,
            server: None,
            was_in_trouble: false,
            dock: Dock::load(creation.storage),
            own_cost_ms: Default::default(),
            names_checked: Some(Default::default()),
        }
    }

    /// The panels' titles, in groups that share a place.
    pub fn tab_groups(&self) -> Vec<Vec<String>> {
        self.dock
            .state
            .iter_leaves()
            .map(|(_, leaf)| leaf.tabs.clone())
            .collect()
    }

    /// Brings a panel to the front.
    pub fn show_panel(&mut self, title: &str) {
        self.dock.reveal(title);
    }

    /// Brings every panel that there is into the layout.
    pub fn open_every_panel(&mut self) {
        super::panels::all()
            .iter()
            .for_each(|panel| self.dock.reveal(panel.title()));
    }

    fn load_wide_font_if_needed(&mut self) {
        let (bench, Some((source, count))) = (&mut self.bench, &mut self.names_checked) else {
            return;
        };
        let (names, known) = (
            &bench.timeline.shown.names,
            if *source == bench.source.name {
                *count
            } else {
                0
            },
        );
        source.clone_from(&bench.source.name);
        *count = names.iter().len();
        let markers = bench
            .timeline
            .shown
            .frames
            .back()
            .into_iter()
            .flat_map(|frame| frame.markers.last())
            .map(|marker| marker.text.as_str());
        let note = bench.with_capture(|capture| fonts::needs_wide(&capture.details.note));
        let is_needed = note
            || names
                .iter()
                .skip(known)
                .chain(markers)
                .chain([source.as_str()])
                .any(fonts::needs_wide);
        if is_needed {
            self.names_checked = None;
            bench.in_background("Looking for a font…".into(), false, || {
                let font = fonts::find_wide();
                Box::new(|bench| {
                    bench.message = font.is_none().then(|| {
                        Err("This system has no font for Chinese, Japanese or Korean names".into())
                    });
                    font.into_iter()
                        .for_each(|font| bench.context.add_font(font));
                })
            });
        }
    }
}

impl eframe::App for App {
    fn update(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        let (start, bench) = (Instant::now(), &mut self.bench);
        bench.refresh();
        Action::run_shortcuts(bench);
        bench.show_dialog();
        egui::TopBottomPanel::top("toolbar")
            .show(context, |ui| toolbar::top(ui, bench, &mut self.dock));
        guide::show(context, bench);
        egui::TopBottomPanel::bottom("status").show(context, |ui| {
            toolbar::bottom(ui, bench, self.own_cost_ms.shown())
        });
        // The game's panel is where that is told, and where it can be taken back.
        let is_in_trouble = bench.status.trouble.is_some() || bench.is_stuck();
        if !std::mem::replace(&mut self.was_in_trouble, is_in_trouble) && is_in_trouble {
            bench.panel_wanted = Some("Game");
        }
        self.dock.suit(bench.live.is_some());
        if std::mem::take(&mut bench.wants_default_layout) {
            self.dock.reset();
        }
        if let Some(title) = bench.panel_wanted.take() {
            self.dock.reveal(title);
        }
        // Each open panel asks again for what it needs.
        (
            bench.watch.page,
            bench.watch.index_figures,
            bench.watch.optimiser,
            bench.watch.open_nodes,
        ) = Default::default();
        self.dock.show(context, bench);
        bench.update_files();
        bench.update_lab();
        bench.update_sound();
        bench.update_recording();
        self.server
            .iter_mut()
            .for_each(|server| bench.with_capture(|capture| server.send(&capture.profile)));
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
        self.load_wide_font_if_needed();
        let upload = std::mem::take(&mut self.bench.upload);
        self.own_cost_ms
            .add((start.elapsed() - upload).as_secs_f64() * 1e3);
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        self.dock.save(storage);
        self.bench.preferences.save(storage);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn on_exit(&mut self) {
        self.bench.sessions.lock().hurry.raise();
        self.bench.stop_recording();
    }
}
