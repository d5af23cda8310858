//! What the target has told, held still for one frame of the window.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::capture::{Capture, SharedCapture};
use crate::knobs::{Knobs, Value};
use crate::session::Catalog;
use crate::target::{Capability, Connection, Description, Status, View};

#[derive(Default)]
pub(in crate::ui) struct TargetState {
    pub(in crate::ui) description: Arc<Description>,
    pub(in crate::ui) knobs: Knobs,
    pub(in crate::ui) status: Status,
    pub(in crate::ui) view: Option<Box<View>>,
    /// The last lines that a linked program has printed.
    pub(in crate::ui) output: Arc<VecDeque<Arc<str>>>,

    capture: SharedCapture,
}

impl TargetState {
    pub(super) fn of(connection: &Connection) -> Self {
        let mut state = Self {
            capture: connection.shared_capture(),
            ..Self::default()
        };
        state.refresh(connection);
        state
    }

    pub(super) fn refresh(&mut self, connection: &Connection) {
        self.status = connection.status();
        self.output = connection.output();
        let description = connection.description();
        if !Arc::ptr_eq(&description, &self.description) {
            self.knobs = description.knobs.clone().into();
            self.description = description;
        }
    }

    pub(in crate::ui) fn can(&self, capability: Capability) -> bool {
        self.description.can(capability)
    }

    pub(super) fn is_demo(&self) -> bool {
        self.description.name == Catalog::DEMO
    }

    /// Whether frames are arriving.
    pub(in crate::ui) fn is_moving(&self) -> bool {
        let is_paused = self.can(Capability::Pause) && self.status.progress.is_paused;
        self.can(Capability::LiveFrames) && !is_paused
    }

    /// Whether the frames on show could never be had again, once they are let go.
    pub(in crate::ui) fn has_unique_frames(&self) -> bool {
        self.can(Capability::LiveFrames) && !self.can(Capability::RunAgain)
    }

    /// The present value of a knob.
    pub(in crate::ui) fn setting(&self, knob: &str) -> Option<&Value> {
        self.status.progress.settings.get(knob)
    }

    /// Looks at the capture so far. The target waits meanwhile, so be quick.
    pub(in crate::ui) fn with_capture<R>(&self, look: impl FnOnce(&Capture) -> R) -> R {
        look(&self.capture.lock())
    }

    /// The ticks that a frame ran, if the game has not gone another way since.
    pub(in crate::ui) fn ticks_of_frame(&self, index: u64) -> Option<Range<u64>> {
        self.capture.lock().profile.frame(index)?.ticks.clone()
    }

    /// The index of the latest frame in which the game came to `tick`.
    pub(in crate::ui) fn frame_of_tick(&self, tick: u64) -> Option<u64> {
        let number = tick.checked_sub(1)?;
        let capture = self.capture.lock();
        let mut latest_first = capture.profile.frames.iter().rev();
        let frame = latest_first.find(|frame| {
            frame
                .ticks
                .as_ref()
                .is_some_and(|ticks| ticks.contains(&number))
        });
        Some(frame?.index)
    }

    /// A name for files that are saved from this target, without an extension.
    pub(in crate::ui) fn file_stem(&self) -> String {
        let file_name = Path::new(&self.description.name)
            .file_name()
            .unwrap_or_default();
        let file_name = file_name.to_string_lossy();
        let stem = file_name.split('.').next().unwrap_or_default();
        // An address makes no good name.
        if stem.is_empty() || self.has_unique_frames() {
            "capture".into()
        } else {
            stem.into()
        }
    }

    /// What is on show, in a line.
    pub(in crate::ui) fn describe(&self) -> String {
        let Description { name, about, .. } = self.description.as_ref();
        match self.status.condition.sentence(name) {
            Some(sentence) => sentence,
            None if about.is_empty() => name.clone(),
            None => format!("{name}: {about}"),
        }
    }
}
