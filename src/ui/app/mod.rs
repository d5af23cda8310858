//! The workbench as an eframe app. It owns the state, gives the panels their turn, and then
//! carries out what they asked for.

mod commands;
mod debugging;
mod editor;
mod experiments;
mod file_chooser;
mod file_watcher;
mod files;
mod handover;
mod rebuilding;
mod tasks;
mod verdicts;
mod wide_font;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui_wgpu::RenderState;
use parking_lot::Mutex;

use super::chrome::{self, Dialog};
use super::command::Notice;
use super::context::{Queue, ViewerContext};
use super::dock::Dock;
use super::panel_id::PanelId;
use super::saving::Sessions;
use super::slow_taps::SlowTaps;
use super::state::{BuildStage, Preferences, ViewerState};
use super::theme;
use super::widgets::Readout;
use crate::capture::Server;
use crate::session::Catalog;
use crate::target::{
    Capability, Condition, Connection, InputChange, Listener, Request, Source, StartMode, Watch,
};
use crate::window::{self, Sound};
use files::Files;
pub(crate) use handover::Handover;
use rebuilding::{Rebuilder, Successor};
use wide_font::WideFont;

pub(super) const WINDOW_SIZE: [f32; 2] = [1280.0, 800.0];
/// After a signal, a window that has not closed by then is hidden, and its thread is not being run.
const LONGEST_CLOSING: Duration = Duration::from_secs(5);
/// How often the window looks for the results of work on other threads.
const POLL_PERIOD: Duration = Duration::from_millis(25);
/// How often it is drawn while an experiment runs, which it must not disturb.
const EXPERIMENT_POLL_PERIOD: Duration = Duration::from_millis(200);

/// Opens the workbench on `source`, and returns when its window closes. The frames on show are
/// also sent to `server`. If a new build is to go on with the session, it returns that program and
/// the folder of its [`Handover`].
pub(crate) fn open_window(
    catalog: Catalog,
    source: Source,
    server: Option<Server>,
    handover: Option<Handover>,
) -> eframe::Result<Option<(PathBuf, PathBuf)>> {
    let successor = Successor::default();
    // A window that comes back after a save must leave the keys to the editor.
    let takes_focus = handover.as_ref().is_none_or(|handover| handover.has_focus);
    window::run_native("framelab", WINDOW_SIZE, takes_focus, |creation| {
        let mut app = App::new(
            Platform::from(creation),
            catalog,
            source,
            StartMode::Playing,
        );
        app.server = server;
        app.save_on_signal();
        app.save_on_lost_device();
        app.enable_rebuilding(Arc::clone(&successor), handover);
        app
    })?;
    Ok(successor.lock().take())
}

/// What the app runs on: a real window, or none.
pub(super) struct Platform<'a> {
    pub(super) context: egui::Context,
    pub(super) storage: Option<&'a dyn eframe::Storage>,
    pub(super) render_state: Option<RenderState>,
}

impl<'a> From<&eframe::CreationContext<'a>> for Platform<'a> {
    fn from(creation: &eframe::CreationContext<'a>) -> Self {
        Self {
            context: creation.egui_ctx.clone(),
            storage: creation.storage,
            render_state: creation.wgpu_render_state.clone(),
        }
    }
}

pub(super) struct App {
    pub(super) connection: Connection,
    pub(super) state: ViewerState,
    pub(super) dock: Dock,
    context: egui::Context,
    queue: Queue,
    dialog: Option<Dialog>,
    /// What the status bar says in place of the target's description.
    notice: Option<Notice>,
    files: Files,
    sessions: Arc<Mutex<Sessions>>,
    sound: Sound,
    server: Option<Server>,
    /// `None` where this program cannot be built again.
    rebuilder: Option<Rebuilder>,
    wide_font: WideFont,
    /// The watch that the target last got.
    sent_watch: Option<Watch>,
    was_in_trouble: bool,
    /// What drawing the panels costs.
    own_cost_ms: Readout,
}

/// Starts the target for `source`, with its events waking the window and its sounds on `sound`.
fn connect(source: Source, mode: StartMode, context: &egui::Context, sound: &Sound) -> Connection {
    let context = context.clone();
    let listener = Listener {
        wake: Box::new(move || context.request_repaint()),
        mixer: sound.mixer.clone(),
        ..Listener::default()
    };
    source.connect(mode, listener)
}

fn rescue_and_close(sessions: &Mutex<Sessions>, context: &egui::Context) {
    for sentence in sessions.lock().rescue() {
        // After SIGHUP there may be no terminal left to tell.
        let _ = writeln!(std::io::stderr(), "{sentence}");
    }
    context.send_viewport_cmd(egui::ViewportCommand::Close);
}

impl App {
    pub(super) fn new(
        platform: Platform<'_>,
        catalog: Catalog,
        source: Source,
        mode: StartMode,
    ) -> Self {
        let Platform {
            context,
            storage,
            render_state,
        } = platform;
        crate::instrument::mute_this_thread();
        // The flame graph complains if scopes are off, even when it shows a file.
        puffin::set_scopes_on(true);
        window::install_fonts(&context);
        theme::install(&context);
        context.add_plugin(SlowTaps::default());

        let sound = Sound::default();
        let is_preset = matches!(source, Source::Game(_));
        let mut app = Self {
            connection: connect(source, mode, &context, &sound),
            state: ViewerState {
                preferences: Preferences::load(storage),
                catalog,
                render_state,
                folder: ".".into(),
                ..ViewerState::default()
            },
            dock: Dock::load(storage),
            context,
            queue: Queue::default(),
            dialog: None,
            notice: None,
            files: Files::default(),
            sessions: Arc::default(),
            sound,
            server: None,
            rebuilder: None,
            wide_font: WideFont::default(),
            sent_watch: None,
            was_in_trouble: false,
            own_cost_ms: Readout::default(),
        };
        app.begin_session(is_preset);
        app.show_main_panel();
        app
    }

    /// Has a signal save all that is unsaved and close the window.
    fn save_on_signal(&self) {
        let sessions = Arc::clone(&self.sessions);
        let context = self.context.clone();
        crate::signals::on_stop(move || {
            rescue_and_close(&sessions, &context);
            std::thread::sleep(LONGEST_CLOSING);
            std::process::exit(0);
        });
    }

    /// Has the loss of the graphics device, as when its driver is reset, save the session and close
    /// the window, which can no longer be drawn.
    pub(super) fn save_on_lost_device(&self) {
        let Some(render_state) = &self.state.render_state else {
            return;
        };
        let sessions = Arc::clone(&self.sessions);
        let context = self.context.clone();
        render_state
            .device
            .set_device_lost_callback(move |_, cause| {
                let _ = writeln!(std::io::stderr(), "The graphics device was lost: {cause}");
                // This is done at once, since egui may panic at its next use of the device.
                sessions.lock().shown.mark_timings_unsaved();
                rescue_and_close(&sessions, &context);
            });
    }

    /// Brings the game to the front, or for a target without one the panel that describes it.
    fn show_main_panel(&mut self) {
        let target = &self.state.target;
        let is_unlinked = target.status.condition != Condition::Linked;
        let has_only_samples = target.with_capture(|capture| {
            capture.profile.span_count() == 0 && capture.profile.samples().next().is_some()
        });
        if has_only_samples {
            self.dock.reveal(PanelId::Functions);
            self.dock.reveal(PanelId::Source);
        }
        self.dock
            .reveal(if target.can(Capability::Program) && is_unlinked {
                PanelId::Program
            } else if target.can(Capability::Picture) {
                PanelId::Game
            } else {
                PanelId::Capture
            });
    }

    /// Whether another frame of the window would show anything new without the user's doing.
    pub(super) fn is_working(&self) -> bool {
        self.files.is_busy()
            || self.state.debugger.is_busy()
            || self.state.timeline.is_summarising()
            || self.state.samples.is_pending()
            || self.state.alerts.is_searching
    }

    /// Runs one frame of the window.
    pub(super) fn run_frame(&mut self) {
        let start = Instant::now();
        self.take_in_events();
        self.show_chrome();

        self.refresh_flags();
        self.dock
            .show(&self.context, ViewerContext::new(&self.state, &self.queue));
        self.run_commands();

        self.update_files();
        self.land_search();
        self.update_rebuilding();
        self.resume_after_experiment();
        self.update_outputs();
        self.send_watch();

        let picture_time = self.queue.picture_time.take();
        if picture_time.is_none() {
            // The game is behind another tab, and will not hear when a key goes up.
            self.connection
                .send(Request::Input(InputChange::ReleaseAll));
        }
        self.request_repaint_for_work();
        let own_cost = start
            .elapsed()
            .saturating_sub(picture_time.unwrap_or_default());
        self.own_cost_ms.add(own_cost.as_secs_f64() * 1e3);
    }

    fn take_in_events(&mut self) {
        let was_linked = self.state.target.status.condition == Condition::Linked;
        if let Some(frame) = self.state.refresh(&self.connection) {
            self.react_to_spike(frame);
        }
        for reply in self.connection.take_replies() {
            self.handle_reply(reply);
        }

        if was_linked != (self.state.target.status.condition == Condition::Linked) {
            self.show_main_panel();
        }

        // The game's panel is where trouble is told, and where it can be taken back.
        let status = &self.state.target.status;
        let is_in_trouble = status.progress.trouble.is_some() || status.is_stuck();
        if is_in_trouble && !self.was_in_trouble {
            self.dock.reveal(PanelId::Game);
        }
        self.was_in_trouble = is_in_trouble;
    }

    fn refresh_flags(&mut self) {
        self.state.has_dialog = self.dialog.is_some() || self.files.has_dialog();
        self.state.is_recording = self.sessions.lock().recorder.is_some();
    }

    /// Shows all that is around the dock: the dialog, and the bars above and below.
    fn show_chrome(&mut self) {
        self.refresh_flags();
        chrome::read_shortcuts(&self.context, ViewerContext::new(&self.state, &self.queue));
        self.run_commands();

        let context = &self.context;
        let is_closing = context.input(|input| input.viewport().close_requested());
        if is_closing && self.sessions.lock().would_lose_work() {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            self.dialog = Some(Dialog::Unsaved);
        }
        let viewer = ViewerContext::new(&self.state, &self.queue);
        if let Some(dialog) = &mut self.dialog
            && dialog.show(context, viewer, &self.sessions).is_break()
        {
            self.dialog = None;
        }
        chrome::show_toolbar(context, viewer, &self.dock, &self.sessions);
        chrome::show_guide(context, viewer);
        chrome::show_status_bar(
            context,
            viewer,
            self.notice.as_ref(),
            self.own_cost_ms.shown(),
        );
        chrome::show_time_bar(context, viewer);
        chrome::show_fault_bar(context, viewer);
        self.run_commands();
    }

    fn resume_after_experiment(&mut self) {
        let lab = &mut self.state.lab;
        if lab.resumes_game && !lab.is_busy() {
            lab.resumes_game = false;
            self.connection.send(Request::Play);
        }
    }

    /// Keeps the sound, the server and the fonts up with what is on show.
    fn update_outputs(&mut self) {
        if let Err(no_device) = self.sound.update(self.state.preferences.audible_volume()) {
            self.notice = Some(Notice::Info(no_device.to_string()));
        }
        if let Some(server) = &mut self.server {
            server.send(&self.connection.capture().profile);
        }
        if self.wide_font.has_become_needed(&self.state) {
            self.find_wide_font();
        }
    }

    /// Tells the target what the open panels need, if that has changed.
    fn send_watch(&mut self) {
        let display = &self.state.display;
        let watch = Watch {
            viewport: display.viewport,
            hidden_layers: display.hidden_layers.clone(),
            channels: display.channels.clone(),
            overlays: display.tools.overlays,
            query: display.query,
            box_index: display.tools.box_index,
            entity: self.state.selection.entity,
            needs: self.queue.needs.take(),
        };
        if self.sent_watch.as_ref() != Some(&watch) {
            self.connection
                .send(Request::Watch(Box::new(watch.clone())));
            self.sent_watch = Some(watch);
        }
    }

    fn request_repaint_for_work(&self) {
        if self.state.alerts.is_searching {
            self.context.request_repaint();
        } else if self.state.builds.stage == BuildStage::Compiling {
            self.context.request_repaint_after(4 * POLL_PERIOD);
        } else if self.is_working() || self.is_building() {
            self.context.request_repaint_after(POLL_PERIOD);
        } else if self.state.lab.is_busy() {
            self.context.request_repaint_after(EXPERIMENT_POLL_PERIOD);
        }
    }
}

impl eframe::App for App {
    fn update(&mut self, _: &egui::Context, _: &mut eframe::Frame) {
        self.run_frame();
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        self.dock.save(storage);
        self.state.preferences.save(storage);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn on_exit(&mut self) {
        self.sessions.lock().hurry.raise();
        let recorder = self.sessions.lock().recorder.take();
        if let Some(recorder) = recorder
            && let Err(error) = recorder.finish()
        {
            let _ = writeln!(std::io::stderr(), "error: {error}");
        }
        self.rebuilder = None;
        self.connection.close_and_wait();
    }
}
