//! What waits to be sent to the workbench, apart from frames.

use std::mem::discriminant;

use glam::UVec2;

use crate::link::{Scene, ToViewer};
use crate::notes::LogLine;
use crate::probe::Picture;
use crate::spatial::BoxSets;

/// With this many log lines waiting, further ones are dropped.
const MOST_WAITING_LINES: usize = 5000;

/// A scene whose picture is still as the game gave it.
pub(in crate::probe) struct RawScene {
    pub frames_late: u32,
    pub boxes: BoxSets,
    /// The picture, and the size that was asked for.
    pub picture: Option<(Picture, UVec2)>,
}

/// It holds only the latest message of each kind, so it stays small however slow the workbench is.
#[derive(Default)]
pub(in crate::probe) struct Outbox {
    messages: Vec<ToViewer<'static>>,
    scene: Option<RawScene>,
    lines: Vec<LogLine>,
}

impl Outbox {
    pub(in crate::probe) fn post(&mut self, message: ToViewer<'static>) {
        self.messages
            .retain(|older| discriminant(older) != discriminant(&message));
        self.messages.push(message);
    }

    pub(super) fn post_scene(&mut self, scene: RawScene) {
        self.scene = Some(scene);
    }

    pub(super) fn post_lines(&mut self, lines: Vec<LogLine>) {
        if self.lines.len() < MOST_WAITING_LINES {
            self.lines.extend(lines);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.messages.is_empty() && self.scene.is_none()
    }

    /// Moves what this one holds to `other`.
    pub(super) fn pass_on(&mut self, other: &mut Self) {
        for message in self.messages.drain(..) {
            other.post(message);
        }
        if let Some(scene) = self.scene.take() {
            other.post_scene(scene);
        }
        other.post_lines(std::mem::take(&mut self.lines));
    }

    /// Shrinks the picture, which is why the game's thread does not call this.
    pub(super) fn into_messages(mut self) -> Vec<ToViewer<'static>> {
        if !self.lines.is_empty() {
            self.messages.push(ToViewer::Log(self.lines));
        }
        if let Some(scene) = self.scene {
            let picture = scene
                .picture
                .map(|(picture, wanted_px)| picture.shrunk(wanted_px));
            self.messages.push(ToViewer::Scene(Scene {
                frames_late: scene.frames_late,
                boxes: scene.boxes,
                picture,
            }));
        }
        self.messages
    }
}
