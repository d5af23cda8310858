//! A shipped game: its picture fills the window, and there is nothing else.

use eframe::egui_wgpu::RenderState;
use egui::{Key, Ui};

use super::input::{GameInput, InputRules};
use super::native::{install_fonts, run_native};
use super::placement::Placement;
use super::screen::GameScreen;
use super::sound::Sound;
use super::trouble::show_trouble;
use crate::render::DebugView;
use crate::session::Scenario;
use crate::target::{Connection, HostedGame, Listener, Request, StartMode, View, Watch};

const WINDOW_SIZE: [f32; 2] = [960.0, 720.0];
const VOLUME_STEP: f32 = 0.1;

/// Plays a game in a plain window, and returns when that closes.
pub(crate) fn play(scenario: Scenario) -> eframe::Result {
    run_native(scenario.kind.name, WINDOW_SIZE, true, |creation| {
        Player::new(creation, scenario)
    })
}

struct Player {
    connection: Connection,
    view: Option<Box<View>>,
    watch: Watch,
    gpu: Option<RenderState>,
    screen: GameScreen,
    input: GameInput,
    sound: Sound,
    volume: f32,
    is_muted: bool,
}

impl Player {
    fn new(creation: &eframe::CreationContext<'_>, scenario: Scenario) -> Self {
        crate::instrument::mute_this_thread();
        install_fonts(&creation.egui_ctx);
        let sound = Sound::default();
        let context = creation.egui_ctx.clone();
        let listener = Listener {
            wake: Box::new(move || context.request_repaint()),
            mixer: sound.mixer.clone(),
            ..Listener::default()
        };
        let start = |sink| HostedGame::start(scenario, StartMode::Shipped, sink);
        Self {
            connection: Connection::open(listener, start),
            view: None,
            watch: Watch::default(),
            gpu: creation.wgpu_render_state.clone(),
            screen: GameScreen::default(),
            input: GameInput::default(),
            sound,
            volume: Sound::USUAL_VOLUME,
            is_muted: false,
        }
    }

    fn show_game(&mut self, ui: &mut Ui) {
        let status = self.connection.status();
        let Some(area) = self.screen.allocate(ui, self.gpu.as_ref(), &status) else {
            return;
        };
        let rect = area.response.rect;
        if self.watch.viewport.size_px != area.size_px {
            self.watch.viewport.size_px = area.size_px;
            self.connection
                .send(Request::Watch(Box::new(self.watch.clone())));
        }

        let is_view_new = self.connection.update_view(&mut self.view);
        if let Some(view) = &self.view {
            if is_view_new
                && let Some(gpu) = &self.gpu
                && let Some(presented) =
                    self.screen
                        .render(gpu, &view.picture, DebugView::default(), &status)
            {
                self.connection.send(Request::Presented(presented));
            }
            self.screen.paint(ui.painter(), rect);

            let uses_pointer = self.connection.description().uses_pointer;
            let rules = InputRules {
                has_dialog: false,
                follows_pointer: uses_pointer,
                takes_clicks: uses_pointer,
                takes_right_clicks: true,
                is_paused: status.progress.is_paused,
            };
            let placement = Placement {
                rect,
                camera: view.camera,
            };
            for change in self.input.read(&area.response, placement, rules) {
                self.connection.send(Request::Input(change));
            }
        }
        if let Some(request) = show_trouble(ui, rect, &status, |_| ()) {
            self.connection.send(request);
        }
    }

    fn read_volume_keys(&mut self, input: &egui::InputState) {
        if !input.modifiers.command {
            return;
        }
        if input.key_pressed(Key::M) {
            self.is_muted = !self.is_muted;
        }
        if input.key_pressed(Key::ArrowUp) {
            self.volume = (self.volume + VOLUME_STEP).min(1.0);
        }
        if input.key_pressed(Key::ArrowDown) {
            self.volume = (self.volume - VOLUME_STEP).max(0.0);
        }
    }
}

impl eframe::App for Player {
    fn update(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        egui::CentralPanel::default()
            .frame(egui::Frame::NONE)
            .show(context, |ui| self.show_game(ui));
        context.input(|input| self.read_volume_keys(input));
        let volume = if self.is_muted { 0.0 } else { self.volume };
        if let Err(error) = self.sound.update(volume) {
            eprintln!("{error}");
        }
    }
}
