//! Where the frames on show come from: a game, a file, or another program.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Bench;
use super::unsaved::Session;
use crate::capture::{Address, Attachment, Capture, SharedCapture};
use crate::experiment::{Allowance, Job};
use crate::profile::Profile;
use crate::session::live::{Command, Live, Status, Watch};
use crate::session::{Agreement, Catalog, LoadError, Scenario, Viewport};

/// Something that the window can show.
#[allow(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Start {
    /// A game.
    Game(Scenario),
    /// A capture.
    Capture {
        /// Its file.
        name: String,
        /// What it holds.
        capture: Capture,
        /// How to run it again, or why that cannot be done.
        scenario: Result<Scenario, String>,
    },
    /// The program that serves puffin_http at this address.
    Attached(Address),
}

impl From<Scenario> for Start {
    fn from(scenario: Scenario) -> Self {
        Self::Game(scenario)
    }
}

impl Start {
    /// A preset by its name, or any file that the window can open.
    pub fn open(catalog: &Catalog, name: &str) -> Result<Self, LoadError> {
        let Some(capture) = catalog.capture_at(name)? else {
            return catalog.load(name).map(Self::Game);
        };
        if !capture.boxes.is_empty() {
            // Here, off the window's thread, is where the viewer's own reading of the file is paid for.
            let _ = catalog
                .load("swarm")
                .map(|swarm| swarm.with(&[format!("boxes={name}")]));
        }
        Ok(Self::Capture {
            name: name.into(),
            scenario: catalog
                .recorded(name, &capture)
                .map_err(|why| why.to_string()),
            capture,
        })
    }
}

/// What goes with the frames on show, apart from a running game.
#[derive(Default)]
pub(super) struct Source {
    /// The preset, file or address.
    pub name: String,
    pub capture: SharedCapture,
    /// Why a capture has no game behind it.
    pub why_no_game: Option<String>,
    pub attachment: Option<Attachment>,
    /// A recording's replay against its hashes.
    pub verification: Option<Job<Agreement>>,
}

impl Bench {
    /// Shows `start` in place of what is on show. A recording always opens paused.
    pub fn start(&mut self, start: impl Into<Start>, paused: bool) {
        let (start, context) = (start.into(), self.context.clone());
        let notify = move || context.request_repaint();

        let was_recording = self.is_recording();
        self.stop_recording();
        // Freeing a long capture takes a while.
        let replaced = (
            self.live.take(),
            std::mem::take(&mut self.source),
            std::mem::take(&mut self.timeline),
        );
        std::thread::spawn(move || drop(replaced));
        (self.view, self.alerts, self.lab) = Default::default();
        (
            self.changes,
            self.last_changed,
            self.debug_view,
            self.message,
        ) = Default::default();
        self.status = Status {
            paused: true,
            budget_ms: 1000.0 / 60.0,
            ..Status::default()
        };
        self.watch = Watch {
            viewport: Viewport {
                size_px: self.watch.viewport.size_px,
                ..Viewport::default()
            },
            overlays: self.watch.overlays,
            ..Watch::default()
        };
        match start {
            Start::Game(scenario) => {
                self.source.name.clone_from(&scenario.name);
                self.live = Some(Live::start(scenario, paused, notify));
            }
            Start::Capture {
                name,
                mut capture,
                scenario,
            } => {
                self.source.name = name;
                self.timeline.span = self
                    .timeline
                    .span
                    .max(capture.profile.range().count() as u64);
                self.panel_wanted = Some(if scenario.is_ok() || !capture.boxes.is_empty() {
                    "Game"
                } else {
                    "Capture"
                });
                match (scenario, &mut capture.run) {
                    (Ok(scenario), Some(run)) => {
                        let (copy, recorded) = (scenario.clone(), run.clone());
                        let check = move |allowance: &Allowance, _: &mut dyn FnMut(_)| {
                            Agreement::check(&copy, &recorded, allowance.cancel.clone())
                        };
                        self.source.verification =
                            Some(Job::spawn(Allowance::seconds(f64::MAX), check));
                        (run.seed, run.settings, run.log) = (
                            scenario.seed,
                            scenario.settings.clone(),
                            scenario.log.clone(),
                        );
                        self.live = Some(Live::go_on(scenario, capture, true, notify));
                    }
                    (scenario, _) => {
                        // A probe's boxes are shown by the game that plays such files.
                        let viewer = self
                            .catalog
                            .load("swarm")
                            .ok()
                            .filter(|_| !capture.boxes.is_empty());
                        self.live = viewer
                            .and_then(|swarm| {
                                swarm
                                    .with(&[
                                        format!("boxes={}", self.source.name),
                                        "broad_phase=quadtree".into(),
                                    ])
                                    .ok()
                            })
                            .map(|swarm| {
                                self.watch.overlays.cells = true;
                                Live::start(
                                    Scenario {
                                        recorded_ticks: capture.boxes.len() as u64,
                                        description: "its boxes, played by swarm".into(),
                                        ..swarm
                                    },
                                    true,
                                    notify,
                                )
                            });
                        self.send(Command::Seek(1));
                        self.source.capture = Arc::new(Mutex::new(capture));
                        self.source.why_no_game = scenario.err();
                    }
                }
            }
            Start::Attached(address) => {
                self.source.name.clone_from(&address.text);
                self.source.attachment = Some(Attachment::start(
                    address,
                    Profile::LIVE_BUDGET_BYTES,
                    notify,
                ));
                self.panel_wanted = Some("Capture");
            }
        }
        if let Some(live) = &self.live {
            live.watch(&self.watch);
            live.send(Command::Listen(self.sound.mixer.clone()));
            self.status = live.poll();
        }
        match (&self.live, &self.source.attachment) {
            (Some(live), _) if self.source.why_no_game.is_none() => {
                self.source.capture = live.shared_capture()
            }
            (_, Some(attachment)) => self.source.capture = attachment.shared_capture(),
            _ => {}
        }
        let session = Session::new(
            self.file_stem(),
            Arc::clone(&self.source.capture),
            self.source.attachment.is_some(),
        );
        if self.sessions.lock().replace(session) && !was_recording {
            self.message = Some(Ok(
                "The last recording was not saved. File > Save an earlier session still can."
                    .into(),
            ));
        }
        self.watch_preset();
    }

    /// Looks at the capture so far. Its source waits meanwhile, so be quick.
    pub fn with_capture<R>(&self, look: impl FnOnce(&Capture) -> R) -> R {
        look(&self.source.capture.lock())
    }

    /// Whether frames are arriving.
    pub(super) fn is_moving(&self) -> bool {
        !self.status.paused || self.source.attachment.is_some()
    }

    /// How a recording's replay agrees with it, once that is known.
    pub(super) fn agreement(&self) -> Option<Result<Arc<Agreement>, String>> {
        Some(
            self.source
                .verification
                .as_ref()?
                .latest()?
                .map_err(|halt| format!("The replay stopped: {halt}")),
        )
    }

    /// What is on show, in a line.
    pub(super) fn describe_source(&self) -> Result<String, String> {
        match (self.agreement(), &self.source.attachment, &self.live) {
            (Some(agreement), ..) => agreement.and_then(|agreement| {
                if agreement.first_divergence.is_some() {
                    Err(agreement.sentence())
                } else {
                    Ok(agreement.sentence())
                }
            }),
            (_, Some(attachment), _) => Ok(attachment.describe()),
            (_, _, Some(live)) => Ok(format!(
                "{}: {}",
                self.source.name, live.scenario.description
            )),
            _ => Ok(self.source.name.clone()),
        }
    }
}
