//! The target that runs a `Game` on a thread of its own, so that the window answers whatever the
//! game is doing.

mod capture_publisher;
mod driver;

mod mailbox;
mod presentation;
mod process;
#[cfg(feature = "workbench")]
mod run_again;
mod view_builder;
mod watchdog;

use std::sync::Arc;

use strum::VariantArray;

use super::description::{Capability, Description};
use super::event::{CaptureChange, Event};
use super::request::{InputChange, Request};
use super::status::Progress;
use super::traits::{EventSink, Target};
use crate::assets::Watcher;
use crate::capture::{Capture, CaptureInfo};
use crate::instrument::Cancel;
use crate::session::Scenario;
use driver::Launch;
use mailbox::{Mailbox, Message};
use watchdog::Watchdog;

/// How a hosted game begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StartMode {
    Paused,
    #[cfg(feature = "workbench")]
    Playing,
    /// Playing, for a player. It keeps no frames, log or snapshots, so it cannot be rewound or
    /// saved, and its memory does not grow.
    Shipped,
}

/// A game that this program runs.
pub(crate) struct HostedGame {
    scenario: Scenario,
    mailbox: Mailbox,
    sink: Arc<dyn EventSink>,
    /// Ends the tick that is under way.
    cancel_tick: Cancel,
    /// Ends the replay that checks a recording's hashes.
    cancel_verification: Cancel,
    _watchdog: Watchdog,
    _assets: Watcher,
}

impl HostedGame {
    /// Runs `scenario` from its start.
    pub(crate) fn start(scenario: Scenario, mode: StartMode, sink: Arc<dyn EventSink>) -> Self {
        let mut capture = Capture::default();
        if mode != StartMode::Shipped {
            capture.run = Some(scenario.to_run());
            capture.details = CaptureInfo::here();
        }
        Self::launch(scenario, capture, mode, sink)
    }

    fn launch(
        scenario: Scenario,
        capture: Capture,
        mode: StartMode,
        sink: Arc<dyn EventSink>,
    ) -> Self {
        sink.emit(Event::Described(describe(&scenario, mode)));
        sink.emit(Event::Autopilot(true));
        sink.emit(Event::Progress(Progress {
            is_paused: mode == StartMode::Paused,
            settings: scenario.settings.clone(),
            ..Progress::default()
        }));

        let (mailbox, inbox) = mailbox::new();
        let cancel_tick = Cancel::default();
        let launch = Launch {
            scenario: scenario.clone(),
            mode,
            earlier_frames: capture.profile.clone(),
            hashes: capture
                .run
                .as_ref()
                .map(|run| run.hashes.clone())
                .unwrap_or_default(),
            inbox,
            sink: Arc::clone(&sink),
            cancel: cancel_tick.clone(),
        };
        sink.emit(Event::Capture(CaptureChange::Opened(Box::new(capture))));
        std::thread::Builder::new()
            .name("game".into())
            .spawn(move || driver::run(launch))
            .expect("the system refused to start the game's thread");

        // Without history, an abandoned tick could not be undone.
        let may_interrupt = if mode == StartMode::Shipped {
            None
        } else {
            Some(cancel_tick.clone())
        };
        let asset_mailbox = mailbox.clone();
        Self {
            _watchdog: Watchdog::start(mailbox.shared(), may_interrupt, Arc::clone(&sink)),
            _assets: scenario
                .kind
                .assets
                .watch(move || asset_mailbox.post(Message::AssetsChanged)),
            scenario,
            mailbox,
            sink,
            cancel_tick,
            cancel_verification: Cancel::default(),
        }
    }

    /// Changes the input that the next tick will take. It does not wait for the game's thread.
    fn change_input(&self, change: InputChange) {
        let shared = self.mailbox.shared();
        let input = &mut shared.lock().input;
        let was_autopilot = input.is_none();

        // Only a press takes over from the autopilot, and only in a game that is played.
        let is_playable = !self.scenario.kind.controls.is_empty();
        let takes_over = match change {
            InputChange::Key { is_down, .. } => is_down && is_playable,
            InputChange::Autopilot(is_on) => !is_on,
            _ => false,
        };
        if takes_over {
            input.get_or_insert_default();
        }
        if let Some(held) = input {
            match change {
                InputChange::Key { key, is_down } => held.set(key, is_down),
                InputChange::Pointer(point) => held.pointer = Some(point),
                InputChange::Finger { index, point } => {
                    if let Some(finger) = held.fingers.get_mut(index) {
                        *finger = point;
                    }
                }
                InputChange::ReleaseAll => held.release_all(),
                InputChange::Autopilot(true) => *input = None,
                InputChange::Autopilot(false) => {}
            }
        }

        if input.is_none() != was_autopilot {
            self.sink.emit(Event::Autopilot(input.is_none()));
        }
    }
}

fn describe(scenario: &Scenario, mode: StartMode) -> Description {
    let mut capabilities = Capability::VARIANTS.to_vec();
    capabilities.retain(|capability| match capability {
        Capability::StoredScenes | Capability::PlainBoxes | Capability::Program => false,
        Capability::Rewind
        | Capability::RunAgain
        | Capability::Experiments
        | Capability::Sampling
        | Capability::Restart => mode != StartMode::Shipped,
        _ => true,
    });
    let kind = &scenario.kind;
    Description {
        name: scenario.name.clone(),
        about: scenario.description.clone(),
        capabilities,
        knobs: kind.knobs.to_vec(),
        systems: kind.systems.iter().map(|&name| name.to_owned()).collect(),
        channels: kind.channels.iter().map(|&name| name.to_owned()).collect(),
        controls: kind.controls.into(),
        uses_pointer: kind.uses_pointer,
        seed: Some(scenario.seed),
        ..Description::default()
    }
}

impl Target for HostedGame {
    fn send(&self, request: Request) {
        match request {
            Request::Input(change) => self.change_input(change),
            Request::Presented(presented) => {
                self.mailbox.shared().lock().presentation.add(presented);
            }
            request => self.mailbox.post(Message::Request(request)),
        }
    }

    #[cfg(feature = "workbench")]
    fn close(&self) {
        self.cancel_verification.raise();
    }

    #[cfg(feature = "workbench")]
    fn local_game(&self) -> Option<&dyn super::LocalGame> {
        Some(self)
    }
}

impl Drop for HostedGame {
    fn drop(&mut self) {
        self.mailbox.post(Message::Quit);
        self.cancel_tick.raise();
        self.cancel_verification.raise();
    }
}
