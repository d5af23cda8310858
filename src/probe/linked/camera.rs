//! Decides which frames give their boxes and their picture, and keeps the two together.

use std::time::{Duration, Instant};

use glam::UVec2;

use super::outbox::RawScene;
use crate::link::PictureWish;
use crate::probe::Picture;
use crate::spatial::BoxSets;

/// A picture that was asked for and has not come by then is given up.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// The boxes of a frame whose picture is still being read back.
struct Awaited {
    boxes: BoxSets,
    since: Instant,
    frames_late: u32,
}

#[derive(Default)]
pub(super) struct Camera {
    pub wish: Option<PictureWish>,
    last_scene: Option<Instant>,
    /// Whether the frame in progress is to give its boxes and its picture.
    is_due: bool,
    /// When the game learnt in this frame that its picture is wanted.
    asked_at: Option<Instant>,
    awaited: Option<Awaited>,
    picture: Option<Picture>,
    /// What it took to get the picture in this frame.
    pub cost: Duration,
}

impl Camera {
    pub(super) fn is_due(&self) -> bool {
        self.is_due
    }

    /// With `is_last`, the frame is the last before a pause, and so is shown before it is due.
    pub(super) fn begin_frame(&mut self, now: Instant, is_last: bool) {
        let Some(wish) = self.wish else {
            return;
        };
        if let Some(awaited) = &self.awaited
            && now - awaited.since > LONGEST_WAIT
        {
            self.awaited = None;
        }
        let period = Duration::from_millis(wish.period_ms.into());
        let is_time = self.last_scene.is_none_or(|last| now - last >= period);
        self.is_due = self.awaited.is_none() && (is_time || is_last);
        if self.is_due {
            self.last_scene = Some(now);
        }
    }

    pub(super) fn ask(&mut self) -> Option<UVec2> {
        if !self.is_due {
            return None;
        }
        self.asked_at.get_or_insert_with(Instant::now);
        Some(self.wish?.size_px)
    }

    pub(super) fn take_picture(&mut self, picture: Picture) {
        if let Some(asked_at) = self.asked_at {
            self.cost = asked_at.elapsed();
        }
        self.picture = Some(picture);
    }

    /// Takes the frame's `boxes`, if it gave any, and returns a scene once one is complete.
    pub(super) fn end_frame(&mut self, boxes: Option<BoxSets>) -> Option<RawScene> {
        self.is_due = false;
        if let Some(since) = self.asked_at.take() {
            self.awaited = Some(Awaited {
                boxes: boxes.unwrap_or_default(),
                since,
                frames_late: 0,
            });
        } else if self.awaited.is_none() && (boxes.is_some() || self.picture.is_some()) {
            return self.scene(boxes.unwrap_or_default(), 0);
        }

        if self.picture.is_none() {
            self.awaited.as_mut()?.frames_late += 1;
            return None;
        }
        let awaited = self.awaited.take()?;
        self.scene(awaited.boxes, awaited.frames_late)
    }

    fn scene(&mut self, boxes: BoxSets, frames_late: u32) -> Option<RawScene> {
        let picture = self.picture.take();
        let wanted_px = self.wish?.size_px;
        Some(RawScene {
            frames_late,
            boxes,
            picture: picture.map(|picture| (picture, wanted_px)),
        })
    }
}
