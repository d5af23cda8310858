//! A session on its own thread. Commands go down and immutable views come up, so the window
//! answers whatever the game is doing.

mod driver;
mod inspection;
mod messages;
mod process;

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::{Fork, Scenario};
use crate::assets::Watcher;
use crate::capture::{Capture, Details};
use crate::engine::Input;
use crate::instrument::Cancel;
use crate::render::Picture;
pub use inspection::{Branch, Inspection, Overlays, Page, Query, Selection, Spatial, Watch};
pub use messages::{Command, Status, View};

/// A frame that has run this long is abandoned when a command is waiting.
const PATIENCE: Duration = Duration::from_millis(250);

/// What the two threads share. Neither holds the lock for long.
#[derive(Default)]
struct Shared {
    capture: Capture,
    status: Status,
    watch: Watch,
    /// `None` leaves the game to its autopilot.
    input: Option<Input>,
    view: Option<View>,
    picture: Picture,
    busy_since: Option<Instant>,
    commands_waiting: usize,
    watches_waiting: usize,
    presented: Option<(Duration, Option<f64>)>,
}

/// The window's end of a running session. Dropping it ends the session.
pub struct Live {
    /// What it was started with.
    pub scenario: Scenario,
    commands: Sender<Option<Command>>,
    shared: Arc<Mutex<Shared>>,
    cancel: Cancel,
    _assets: Watcher,
}

fn send(commands: &Sender<Option<Command>>, shared: &Mutex<Shared>, command: Command) {
    shared.lock().commands_waiting += 1;
    // The thread is gone only if the game could not start, which the status says.
    let _ = commands.send(Some(command));
}

impl Live {
    /// Starts `scenario`. `notify` is called whenever there is something new to show.
    pub fn start(scenario: Scenario, paused: bool, notify: impl Fn() + Send + 'static) -> Self {
        let capture = Capture { run: Some(scenario.to_run()), details: Details::here(), ..Capture::default() };
        Self::go_on(scenario, capture, paused, notify)
    }

    /// As [`start`](Self::start), with new frames added to those of a recording.
    pub fn go_on(scenario: Scenario, capture: Capture, paused: bool, notify: impl Fn() + Send + 'static) -> Self {
        let ((commands, inbox), cancel) = (channel(), Cancel::default());
        let status = Status {
            paused,
            speed: 1.0,
            slowdown: 1.0,
            settings: scenario.settings.clone(),
            budget_ms: 1000.0 / 60.0,
            ..Status::default()
        };
        let shared = Arc::new(Mutex::new(Shared { capture, status, ..Shared::default() }));
        let link =
            driver::Link { inbox, shared: Arc::clone(&shared), cancel: cancel.clone(), notify: Box::new(notify) };
        let copy = scenario.clone();
        std::thread::Builder::new()
            .name("game".into())
            .spawn(move || driver::run(&copy, link))
            .expect("the system refused to start the game's thread");
        let (to_game, link) = (commands.clone(), Arc::downgrade(&shared));
        let _assets = scenario
            .kind
            .assets
            .watch(move || link.upgrade().into_iter().for_each(|shared| send(&to_game, &shared, Command::Redraw)));
        Self { scenario, commands, shared, cancel, _assets }
    }

    /// Sends a command, which runs between two frames.
    pub fn send(&self, command: Command) {
        send(&self.commands, &self.shared, command);
    }

    /// A way for another thread to get a copy of the game at or before a tick.
    pub fn forker(&self) -> impl Fn(u64) -> Option<Fork> + Send + use<> {
        let (commands, shared) = (self.commands.clone(), Arc::clone(&self.shared));
        move |tick| {
            let (reply, answer) = channel();
            send(&commands, &shared, Command::Fork(Some(tick), reply));
            answer.recv().ok()
        }
    }

    /// Says what the window wants to see.
    pub fn watch(&self, watch: &Watch) {
        let mut shared = self.shared.lock();
        if shared.watch != *watch {
            shared.watch.clone_from(watch);
            shared.watches_waiting += 1;
            let _ = self.commands.send(None);
        }
    }

    /// The input that the next tick will get; `None` for the autopilot.
    pub fn input(&self) -> MappedMutexGuard<'_, Option<Input>> {
        MutexGuard::map(self.shared.lock(), |shared| &mut shared.input)
    }

    /// Where the session stands. Call it regularly: it is also what interrupts a frame that
    /// keeps a command waiting.
    pub fn poll(&self) -> Status {
        let shared = self.shared.lock();
        let busy = shared.busy_since.map(|since| since.elapsed()).filter(|&busy| busy > PATIENCE);
        if busy.is_some() && shared.commands_waiting > 0 {
            self.cancel.raise();
        }
        let has_ended = Arc::strong_count(&self.shared) == 1;
        Status {
            busy,
            is_settled: has_ended || shared.commands_waiting + shared.watches_waiting == 0 && shared.status.is_settled,
            ..shared.status.clone()
        }
    }

    /// If there is a new view, returns it and exchanges `picture` for its picture.
    pub fn take_view(&self, picture: &mut Picture) -> Option<View> {
        let mut shared = self.shared.lock();
        shared.view.take().inspect(|_| std::mem::swap(picture, &mut shared.picture))
    }

    /// Says how long the window took between two frames, and the GPU for a recent one.
    pub fn presented(&self, interval: Duration, gpu_ms: Option<f64>) {
        let mut shared = self.shared.lock();
        shared.presented = Some((shared.presented.map_or(interval, |(longest, _)| longest.max(interval)), gpu_ms));
    }

    /// The capture so far. The session waits while this is held, so copy what is needed.
    pub fn capture(&self) -> MappedMutexGuard<'_, Capture> {
        MutexGuard::map(self.shared.lock(), |shared| &mut shared.capture)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.cancel.raise();
    }
}
