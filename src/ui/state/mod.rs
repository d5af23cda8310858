//! All that the panels can read. Only the app changes it, between their turns.

mod alerts;
mod builds;
mod debugger;
mod diff;
mod display;
mod figures;
mod knob_changes;
mod lab;
mod overview;
mod preferences;
mod samples;
mod selection;
mod target;
mod timeline;

use std::ops::Range;
use std::path::PathBuf;

use eframe::egui_wgpu::RenderState;

use crate::experiment::Switching;
use crate::render::Gpu;
use crate::session::Catalog;
use crate::target::{Capability, Connection};
pub(super) use alerts::{Alerts, SpikeReaction};
pub(super) use builds::{BuildEntry, BuildList, BuildStage, BuildVerdicts, Builds, build_name};
pub(super) use debugger::{Debugger, FollowedField, PlottedHistory};
pub(super) use diff::{DiffSide, DiffState, Side};
pub(super) use display::{Display, DisplayChange, SpatialTools};
pub(super) use figures::Figures;
pub(super) use knob_changes::{KnobChange, KnobChanges};
pub(super) use lab::{ComparisonResult, Lab, LabOptions, ProfileResult, RerunResult};
pub(super) use overview::{Column, Overview, all_moments, moments_of};
pub(super) use preferences::Preferences;
pub(super) use samples::{SampleFilter, SampleView, Samples};
pub(super) use selection::{Selection, SourceLine};
pub(super) use target::TargetState;
pub(super) use timeline::{Timeline, TimelineChange};

#[derive(Default)]
pub(super) struct ViewerState {
    // These belong to the target on show, and start anew with the next.
    pub(super) target: TargetState,
    pub(super) timeline: Timeline,
    pub(super) overview: Overview,
    pub(super) selection: Selection,
    pub(super) display: Display,
    pub(super) alerts: Alerts,
    pub(super) knob_changes: KnobChanges,
    pub(super) lab: Lab,
    pub(super) debugger: Debugger,
    pub(super) samples: Samples,

    // These last for as long as the window.
    /// Counts the views of every target, so that a panel can tell a new one.
    pub(super) view_number: u64,
    pub(super) diff: DiffState,
    pub(super) builds: Builds,
    pub(super) preferences: Preferences,
    pub(super) catalog: Catalog,
    pub(super) render_state: Option<RenderState>,
    /// Where file dialogs open: the folder that was last used.
    pub(super) folder: PathBuf,
    /// Whether a dialog has the keys.
    pub(super) has_dialog: bool,
    /// Whether the capture is being written to a file as it grows.
    pub(super) is_recording: bool,
    /// Whether a game is sampled as it plays.
    pub(super) is_sampling: bool,
    /// Counts the targets, so that a panel can tell a new one.
    pub(super) target_number: u64,
}

impl ViewerState {
    /// Starts anew with another target.
    pub(super) fn switch_to(&mut self, connection: &Connection) {
        let was_demo = self.target.is_demo();
        let old_target = std::mem::replace(&mut self.target, TargetState::of(connection));
        let frames_held = connection.capture().profile.range();
        let old_timeline = std::mem::replace(&mut self.timeline, Timeline::spanning(frames_held));
        // Freeing a long capture takes a while.
        std::thread::spawn(move || drop((old_target, old_timeline)));

        self.selection = Selection::default();
        self.overview = Overview::default();
        self.display = self.display.for_next_target();
        // The demo is there to show the quadtree, which would only be in the way of the next game.
        if was_demo || self.target.is_demo() {
            self.display.tools.overlays.cells = self.target.is_demo();
        }
        if self.target.can(Capability::PlainBoxes) && !self.target.can(Capability::LiveFrames) {
            self.display.tools.overlays.cells = true;
        }
        self.alerts = Alerts::default();
        self.knob_changes = KnobChanges::default();
        self.lab = Lab::default();
        self.debugger = Debugger::default();
        self.samples = Samples::default();
        self.target_number += 1;
        if !self.target.can(Capability::RunAgain) {
            self.lab.options.compare_seconds = Switching::USUAL_SECONDS;
        }
    }

    /// Takes in what the target has told since the window's last frame. Returns the frame of a new
    /// spike that is worth interrupting the user for, if there is one.
    pub(super) fn refresh(&mut self, connection: &Connection) -> Option<u64> {
        self.target.refresh(connection);
        if connection.update_view(&mut self.target.view) {
            self.view_number += 1;
        }
        let is_moving = self.target.is_moving();

        let capture = connection.capture();
        let due = self
            .timeline
            .follow(&capture.profile, &self.selection, is_moving);
        if due.is_some() {
            self.knob_changes.measure_last(&capture.profile);
        }
        let spike = self
            .alerts
            .update(&capture.profile, &self.target, self.preferences.thresholds);
        self.overview
            .follow(&capture.profile, &self.alerts, &self.target);
        drop(capture);

        // The target waits while the capture is held, so the longer work is done without it.
        self.alerts.regroup(&self.timeline.all);
        if let Some(frames) = due {
            self.timeline.summarise(frames);
        }
        self.samples
            .refresh(&self.lab, &self.timeline, &self.selection);
        spike
    }

    /// The window's own device, for rendering pictures on.
    pub(super) fn gpu(&self) -> Option<Gpu> {
        self.render_state.as_ref().map(crate::window::shared_gpu)
    }

    /// The ticks of the selected frames, if the game can still be taken back to them.
    pub(super) fn selected_ticks(&self) -> Option<Range<u64>> {
        if !self.target.can(Capability::Rewind) {
            return None;
        }
        let frames = self.selection.frames.as_ref()?;
        let start = self.target.ticks_of_frame(frames.start)?.start;
        let end = self.target.ticks_of_frame(frames.end - 1)?.end;
        if start >= end || start < self.target.status.progress.reach.start {
            return None;
        }
        Some(start..end)
    }

    /// Says in words which frames the figures cover.
    pub(super) fn describe_figures(&self) -> String {
        let mut words = self.timeline.describe(&self.selection);
        let frames = self.timeline.figures.frames.range();
        let own_from = self.target.description.timed_by_other_build;
        if frames.start < own_from && !frames.is_empty() {
            let partly = if frames.end > own_from { "partly " } else { "" };
            words += &format!(", {partly}timed by another build");
        }
        words
    }
}
