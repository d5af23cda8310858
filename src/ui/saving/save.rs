//! Saving a session, or some of its frames, as they are at one moment.

use std::ops::Range;
use std::path::Path;
use std::thread::JoinHandle;
use std::time::Duration;

use super::session::Session;
use crate::capture::{Capture, Destination, FileError};
use crate::instrument::Cancel;
use crate::render::{Gpu, GpuError};
use crate::session::add_stills;
use crate::target::Connection;

/// A game that is stuck, or in a long seek, is not waited for longer than this for a picture.
const LONGEST_WAIT_FOR_FORK: Duration = Duration::from_secs(2);

/// What a thread that saves needs.
#[derive(Clone)]
pub(in crate::ui) struct SaveSource {
    pub(in crate::ui) session: Session,
    /// The session's target, unless it has been replaced.
    pub(in crate::ui) connection: Option<Connection>,
    pub(in crate::ui) gpu: Option<Gpu>,
    /// Raised when the game's hash and pictures are no longer worth waiting for.
    pub(in crate::ui) hurry: Cancel,
}

impl SaveSource {
    /// The capture as it is now, with the game's present hash if there is time to wait for it.
    pub(super) fn copy_capture(&self) -> Capture {
        match &self.connection {
            Some(connection) if !self.hurry.is_raised() => connection.checkpoint(),
            _ => self.session.capture.lock().clone(),
        }
    }

    /// Adds pictures of the worst spikes, if the game can be run to them again.
    pub(super) fn add_pictures(&self, capture: &mut Capture) {
        let Some(game) = self.connection.as_ref().and_then(Connection::local_game) else {
            return;
        };
        if self.hurry.is_raised() {
            return;
        }
        let gpu = || self.gpu.clone().ok_or_else(GpuError::absent);
        let fork_at = |tick| {
            game.fork(Some(tick))
                .recv_timeout(LONGEST_WAIT_FOR_FORK)
                .ok()
        };
        // The timings are worth saving without their pictures.
        let _ = add_stills(capture, gpu, fork_at, &self.hurry);
    }
}

/// A save that the user has asked for. What it writes is what there was at that moment, however
/// long they take to choose a file.
pub(in crate::ui) struct Save {
    source: SaveSource,
    copy: JoinHandle<Capture>,
    /// The indices of the frames to save, or `None` for all of them.
    frames: Option<Range<u64>>,
}

impl Save {
    pub(in crate::ui) fn begin(source: SaveSource, frames: Option<Range<u64>>) -> Self {
        let copied = source.clone();
        let copy = std::thread::spawn(move || copied.copy_capture());
        Self {
            source,
            copy,
            frames,
        }
    }

    /// Writes the file, and returns what it holds, in words.
    pub(in crate::ui) fn write(self, path: &Path) -> Result<String, FileError> {
        let destination = Destination::new(path)?;
        let Ok(mut capture) = self.copy.join() else {
            return Err(FileError::new(path, "the capture could not be copied"));
        };
        let mut has_all_frames = true;
        if let Some(frames) = self.frames {
            has_all_frames = frames.start <= capture.profile.range().start;
            capture = capture.narrowed_to(frames);
        }
        if capture.profile.frames.is_empty() {
            return Err(FileError::new(path, "there are no frames to save"));
        }
        if destination.format.has_pictures() {
            self.source.add_pictures(&mut capture);
        }

        destination.save(&capture)?;
        self.source
            .session
            .mark_saved(&capture, destination.format, has_all_frames);
        let count = destination.format.frames_held(&capture.profile);
        Ok(describe_frames(count, capture.profile.is_unframed))
    }
}

/// What a file of `count` frames holds, in words.
pub(in crate::ui) fn describe_frames(count: usize, is_unframed: bool) -> String {
    if is_unframed {
        "the trace".into()
    } else {
        format!("{count} frames")
    }
}
