use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::alerts::Alerts;
use super::dialogs::Dialog;
use super::files::Files;
use super::lab::Lab;
use super::preferences::Preferences;

use super::sound::Sound;
use super::source::Source;
use super::timeline::Timeline;
use super::unsaved::Sessions;

use crate::engine::{Domain, GameKind, KnobError, Value};
use crate::profile::Profile;
use crate::render::{DebugView, Picture};
use crate::session::live::{Command, Live, Status, View, Watch};
use crate::session::{Catalog, Scenario};

/// Frames averaged on each side of a knob's change.
const FRAMES_AROUND_CHANGE: u64 = 60;
/// Changes this close together are one drag of a slider.
const ONE_GESTURE: Duration = Duration::from_millis(600);

/// A knob's last change, and the mean frame cost on either side of it.
pub(super) struct KnobChange {
    pub from: Value,
    pub before_ms: Option<f64>,
    pub after_ms: Option<f64>,
    frame: u64,
    at: Instant,
}

/// What the panels share.
pub struct Bench {
    /// The running session.
    pub live: Option<Live>,
    /// Where it stands.
    pub status: Status,
    /// What goes with the picture on show.
    pub view: Option<View>,
    /// What the panels want of the session.
    pub watch: Watch,
    /// The frames on show.
    pub timeline: Timeline,
    /// Where file dialogs open: the folder last used.
    pub folder: std::path::PathBuf,
    /// Its experiments.
    pub lab: Lab,
    /// Whether the game panel was on show in this pass.
    pub(super) is_game_shown: bool,
    pub(super) catalog: Catalog,
    pub(super) picture: Picture,
    pub(super) is_picture_new: bool,
    /// What handing the picture to the GPU took in this pass, which is the game's cost and not the window's.
    pub(super) upload: Duration,
    pub(super) debug_view: DebugView,
    pub(super) shows_culling: bool,
    /// What a panel points at in the game.
    pub(super) highlight: Option<crate::spatial::Aabb>,
    pub(super) is_query_tool_on: bool,
    pub(super) changes: HashMap<String, KnobChange>,
    pub(super) last_changed: Option<String>,
    pub(super) files: Files,
    pub(super) sound: Sound,
    pub(super) source: Source,
    pub(super) alerts: Alerts,
    pub(super) sessions: Arc<parking_lot::Mutex<Sessions>>,
    pub(super) preferences: Preferences,
    pub(super) dialog: Option<Dialog>,
    /// The last thing that worked or failed, for the status bar.
    pub(super) message: Option<Result<String, String>>,
    /// A panel to bring to the front.
    pub(super) panel_wanted: Option<&'static str>,
    pub(super) wants_default_layout: bool,
    pub(super) gpu: Option<eframe::egui_wgpu::RenderState>,
    pub(super) context: egui::Context,
}

impl Bench {
    pub(super) fn new(creation: &eframe::CreationContext<'_>, catalog: Catalog) -> Self {
        Self {
            live: None,
            status: Status::default(),
            view: None,
            watch: Watch::default(),
            timeline: Timeline::default(),
            folder: ".".into(),
            lab: Lab::default(),
            is_game_shown: false,
            catalog,
            picture: Picture::default(),
            is_picture_new: false,
            upload: Duration::ZERO,
            debug_view: DebugView::default(),
            shows_culling: false,
            highlight: None,
            is_query_tool_on: false,
            changes: HashMap::new(),
            last_changed: None,
            files: Files::default(),
            sound: Sound::default(),
            source: Source::default(),
            alerts: Alerts::default(),
            sessions: Arc::default(),
            preferences: Preferences::load(creation.storage),
            dialog: None,
            message: None,
            panel_wanted: None,
            wants_default_layout: false,
            gpu: creation.wgpu_render_state.clone(),
            context: creation.egui_ctx.clone(),
        }
    }

    /// The session's scenario with the knobs as they are now.
    pub fn present_scenario(&self) -> Option<Scenario> {
        self.live.as_ref().map(|live| {
            live.scenario
                .restarted(&self.status.lasting_settings(), None)
        })
    }

    pub(super) fn kind(&self) -> Option<Arc<GameKind>> {
        self.live
            .as_ref()
            .map(|live| Arc::clone(&live.scenario.kind))
    }

    /// Sends a command to the session, if there is one.
    pub fn send(&self, command: Command) {
        self.live
            .iter()
            .zip([command])
            .for_each(|(live, command)| live.send(command));
    }

    /// Selects one frame and takes the game back to it.
    pub fn go_to(&mut self, index: u64) {
        let Some(ticks) = self.with_capture(|capture| {
            let boxed = capture
                .boxes
                .contains_key(&index)
                .then(|| 0..capture.boxes.range(..=index).count() as u64);
            capture
                .profile
                .frame(index)
                .map(|frame| frame.ticks.clone().or(boxed))
        }) else {
            return;
        };
        self.timeline.select(index..index + 1);
        match ticks
            .map(|ticks| ticks.end)
            .filter(|tick| *tick >= self.status.reach.start)
        {
            Some(tick) => self.send(Command::Seek(tick)),
            None if self.live.is_some() => {
                self.message = Some(Ok(format!(
                    "Frame {index} has its timings, but history no longer holds the game at that moment"
                )))
            }
            None => {}
        }
    }

    /// As [`set`](Self::set), for a value that may be wrong or no change.
    pub(super) fn set_typed(&mut self, name: &str, value: &Value) {
        let Some(kind) = self.kind() else { return };
        if !kind
            .knobs
            .find(name)
            .is_ok_and(|knob| matches!(knob.domain, Domain::File(_)))
        {
            return self.set_checked(kind.knobs.check(name, value));
        }
        // Checking a file means reading it.
        let name = name.to_owned();
        let value = value.clone();
        self.in_background(format!("Reading {value}…"), false, move || {
            let checked = kind.knobs.check(&name, &value);
            Box::new(move |bench| {
                bench.message = None;
                bench.set_checked(checked);
            })
        });
    }

    fn set_checked(&mut self, checked: Result<(String, Value), KnobError>) {
        match checked {
            Ok((name, value))
                if self
                    .status
                    .settings
                    .get(&name)
                    .is_some_and(|present| *present != value) =>
            {
                self.set(&name, value);
            }
            Ok(_) => {}
            Err(error) => self.message = Some(Err(error.to_string())),
        }
    }

    /// Sets a knob to a checked value, and measures the cost on both sides of the change.
    pub fn set(&mut self, name: &str, value: Value) {
        let frame = self.timeline.all.end;
        let last = self
            .last_changed
            .replace(name.into())
            .and_then(|last| Some((last == name, self.changes.get(&last)?)));
        let (from, before_ms) = match last {
            Some((true, change)) if change.at.elapsed() < ONE_GESTURE && change.from != value => {
                (change.from.clone(), change.before_ms)
            }
            // Knobs that are set together are measured together.
            Some((_, change)) if change.frame == frame => {
                (self.status.settings[name].clone(), change.before_ms)
            }
            _ => {
                let since = frame
                    .saturating_sub(FRAMES_AROUND_CHANGE)
                    .max(last.map_or(0, |(_, change)| change.frame + 1));
                (
                    self.status.settings[name].clone(),
                    self.with_capture(|capture| mean_ms(&capture.profile.slice(since..frame))),
                )
            }
        };
        self.changes.insert(
            name.into(),
            KnobChange {
                from,
                before_ms,
                after_ms: None,
                frame,
                at: Instant::now(),
            },
        );
        self.send(Command::Set(name.into(), value));
    }

    pub(super) fn take_view(&mut self) {
        if let Some(live) = &self.live {
            self.status = live.poll();
            if let Some(view) = live.take_view(&mut self.picture) {
                (self.view, self.is_picture_new) = (Some(view), true);
            }
        }
    }

    /// Takes in what the session has made since the last frame of the window.
    pub(super) fn refresh(&mut self) {
        self.take_view();
        let (mut timeline, is_moving) = (std::mem::take(&mut self.timeline), self.is_moving());
        let due = self.with_capture(|capture| timeline.follow(&capture.profile, is_moving));
        self.timeline = timeline;
        self.update_alerts();
        if self.timeline.is_summarising() {
            self.context.request_repaint_after_secs(0.02);
        }
        let Some(frames) = due else { return };
        self.timeline.summarise(frames);
        if let Some(frame) = self
            .last_changed
            .as_ref()
            .and_then(|name| Some(self.changes.get(name)?.frame))
        {
            // The first frame after a change pays for the change itself.
            let after_ms = self.with_capture(|capture| {
                mean_ms(
                    &capture
                        .profile
                        .slice(frame + 2..frame + 2 + FRAMES_AROUND_CHANGE),
                )
            });
            self.changes
                .values_mut()
                .filter(|change| change.frame == frame)
                .for_each(|change| change.after_ms = after_ms);
        }
    }

    /// Whether one frame has run for so long that the user should be told.
    pub(super) fn is_stuck(&self) -> bool {
        self.status
            .busy
            .is_some_and(|busy| busy.as_secs_f64() > 0.7)
    }

    /// The latest value of a counter among the frames that the figures cover.
    pub(super) fn counter(&self, name: &str) -> Option<f64> {
        self.timeline
            .figures
            .counters
            .get(name)
            .map(|stats| stats.last)
    }
}

fn mean_ms(profile: &Profile) -> Option<f64> {
    let total_ms: f64 = profile
        .frames
        .iter()
        .map(|frame| frame.limit_ms(&profile.names))
        .sum();
    if profile.frames.is_empty() {
        None
    } else {
        Some(total_ms / profile.frames.len() as f64)
    }
}
