//! A session on its own thread. Commands go down and immutable views come up, so the window
//! answers whatever the game is doing.

mod driver;
mod inspection;
mod messages;
mod presentation;
mod process;

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::{Fork, Scenario};
use crate::assets::Watcher;
use crate::capture::{Capture, CaptureInfo, SharedCapture};
use crate::engine::Input;
use crate::instrument::Cancel;
use crate::render::Picture;
pub use inspection::{Branch, Inspection, Overlays, Page, Query, Selection, Spatial, Watch};
pub use messages::{Command, Status, View};
use presentation::Presentation;
pub use presentation::Presented;

/// A frame that has run this long is abandoned when a command is waiting.
const PATIENCE: Duration = Duration::from_millis(250);

/// A game that is stuck, or in a long seek, is not waited for longer than this by one who saves it.
const LONGEST_WAIT_FOR_REPLY: Duration = Duration::from_secs(2);

/// What a command that waits may cut short.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Urgency {
    /// A slow frame, which can be run again.
    Usual,
    /// Also a seek, if it is the next command.
    Seek,
    /// Anything.
    Abort,
}

/// What the two threads share. Neither holds the lock for long.
#[derive(Default)]
struct Shared {
    status: Status,
    watch: Watch,
    /// `None` leaves the game to its autopilot.
    input: Option<Input>,
    view: Option<View>,
    picture: Picture,
    busy_since: Option<Instant>,
    seeking: Option<u64>,
    commands_waiting: VecDeque<Urgency>,
    watches_waiting: usize,
    presentation: Presentation,
}

impl Shared {
    /// A change that is made during a seek is meant for the tick sought, so it must wait.
    fn should_interrupt(&self) -> bool {
        match self.seeking {
            Some(_) => {
                self.commands_waiting.front() == Some(&Urgency::Seek)
                    || self.commands_waiting.contains(&Urgency::Abort)
            }
            None => !self.commands_waiting.is_empty(),
        }
    }
}

/// A way for another thread to ask a session for things.
#[derive(Clone)]
pub struct Remote {
    commands: Sender<Option<Command>>,
    shared: Arc<Mutex<Shared>>,
}

impl Remote {
    fn ask<T>(&self, command: impl FnOnce(Sender<T>) -> Command) -> Option<T> {
        let (reply, answer) = channel();
        send(&self.commands, &self.shared, command(reply));
        answer.recv_timeout(LONGEST_WAIT_FOR_REPLY).ok()
    }

    /// A copy of the game at or before a tick.
    pub fn fork_at(&self, tick: u64) -> Option<Fork> {
        self.ask(|reply| Command::Fork(Some(tick), reply))
    }

    /// The capture, with a hash of the present state at its end.
    pub fn copy_capture(&self) -> Option<Capture> {
        self.ask(Command::Copy)
    }
}

/// The window's end of a running session. Dropping it ends the session.
pub struct Live {
    /// What it was started with.
    pub scenario: Scenario,
    commands: Sender<Option<Command>>,
    shared: Arc<Mutex<Shared>>,
    capture: SharedCapture,
    keeps_history: bool,
    cancel: Cancel,
    _assets: Watcher,
}

fn send(commands: &Sender<Option<Command>>, shared: &Mutex<Shared>, command: Command) {
    let mut shared = shared.lock();
    shared.commands_waiting.push_back(match command {
        Command::Seek(_) => Urgency::Seek,
        Command::Abort => Urgency::Abort,
        _ => Urgency::Usual,
    });
    // The thread is gone only if the game could not start, which the status says.
    let _ = commands.send(Some(command));
}

impl Live {
    /// Starts `scenario`. `notify` is called whenever there is something new to show.
    pub fn start(scenario: Scenario, paused: bool, notify: impl Fn() + Send + 'static) -> Self {
        let capture = Capture {
            run: Some(scenario.to_run()),
            details: CaptureInfo::here(),
            ..Capture::default()
        };
        Self::go_on(scenario, capture, paused, notify)
    }

    /// As [`start`](Self::start), with new frames added to those of a recording.
    pub fn go_on(
        scenario: Scenario,
        capture: Capture,
        paused: bool,
        notify: impl Fn() + Send + 'static,
    ) -> Self {
        Self::spawn(scenario, capture, paused, true, notify)
    }

    /// Starts `scenario` for a player. It keeps no frames, log or snapshots, so it cannot be rewound
    /// or saved, and its memory does not grow.
    pub fn play(scenario: Scenario, notify: impl Fn() + Send + 'static) -> Self {
        Self::spawn(scenario, Capture::default(), false, false, notify)
    }

    fn spawn(
        scenario: Scenario,
        capture: Capture,
        paused: bool,
        keeps_history: bool,
        notify: impl Fn() + Send + 'static,
    ) -> Self {
        let (commands, inbox) = channel();
        let cancel = Cancel::default();
        let capture = Arc::new(Mutex::new(capture));
        let status = Status {
            paused,
            speed: 1.0,
            slowdown: 1.0,
            settings: scenario.settings.clone(),
            budget_ms: 1000.0 / 60.0,
            ..Status::default()
        };
        let shared = Arc::new(Mutex::new(Shared {
            status,
            ..Shared::default()
        }));
        let link = driver::Link {
            inbox,
            shared: Arc::clone(&shared),
            capture: Arc::clone(&capture),
            keeps_history,
            cancel: cancel.clone(),
            notify: Box::new(notify),
        };
        let copy = scenario.clone();
        std::thread::Builder::new()
            .name("game".into())
            .spawn(move || driver::run(&copy, link))
            .expect("the system refused to start the game's thread");
        let (to_game, link) = (commands.clone(), Arc::downgrade(&shared));
        let _assets = scenario.kind.assets.watch(move || {
            link.upgrade()
                .into_iter()
                .for_each(|shared| send(&to_game, &shared, Command::Redraw))
        });
        Self {
            scenario,
            commands,
            shared,
            capture,
            keeps_history,
            cancel,
            _assets,
        }
    }

    /// Sends a command, which runs between two frames.
    pub fn send(&self, command: Command) {
        send(&self.commands, &self.shared, command);
    }

    /// A way for another thread to ask it for things.
    pub fn remote(&self) -> Remote {
        Remote {
            commands: self.commands.clone(),
            shared: Arc::clone(&self.shared),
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
        let busy = shared
            .busy_since
            .map(|since| since.elapsed())
            .filter(|&busy| busy > PATIENCE);
        // Without history, an abandoned tick could not be undone.
        if busy.is_some() && shared.should_interrupt() && self.keeps_history {
            self.cancel.raise();
        }
        let has_ended = Arc::strong_count(&self.shared) == 1;
        Status {
            busy,
            seeking: shared.seeking,
            is_settled: has_ended
                || shared.commands_waiting.len() + shared.watches_waiting == 0
                    && shared.status.is_settled,
            ..shared.status.clone()
        }
    }

    /// If there is a new view, returns it and exchanges `picture` for its picture.
    pub fn take_view(&self, picture: &mut Picture) -> Option<View> {
        let mut shared = self.shared.lock();
        shared
            .view
            .take()
            .inspect(|_| std::mem::swap(picture, &mut shared.picture))
    }

    /// Says what it cost the window to show a picture.
    pub fn presented(&self, presented: Presented) {
        self.shared.lock().presentation.add(presented);
    }

    /// The capture so far. The session waits while this is held, so copy what is needed.
    pub fn capture(&self) -> MutexGuard<'_, Capture> {
        self.capture.lock()
    }

    pub(crate) fn shared_capture(&self) -> SharedCapture {
        Arc::clone(&self.capture)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.cancel.raise();
    }
}
