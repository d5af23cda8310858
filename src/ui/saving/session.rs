//! A capture that is or was on show, and how much of it has been saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::capture::{Author, Capture, Destination, FileError, Format, LogEntry, SharedCapture};
use crate::format::printable;
use crate::store::free_path;

/// A menu shows this many characters of a session's note.
const NOTE_CHARACTERS: usize = 30;

/// What running the preset or opening the file again would not bring back.
#[derive(Clone, Default, PartialEq)]
struct OwnContent {
    /// The user's input, changes and edits.
    entries: Vec<LogEntry>,
    note: String,
    /// How far the frames go, if they cannot be had again.
    frames_end: u64,
}

#[derive(Clone, Default)]
pub(in crate::ui) struct Session {
    /// A name for the session's files.
    stem: String,
    pub(super) capture: SharedCapture,
    /// Whether the frames come from another program, and so cannot be had again.
    has_unique_frames: bool,
    saved: Arc<Mutex<OwnContent>>,
}

impl Session {
    /// A session with nothing to save yet.
    pub(in crate::ui) fn new(
        stem: String,
        capture: SharedCapture,
        has_unique_frames: bool,
    ) -> Self {
        let session = Self {
            stem,
            capture,
            has_unique_frames,
            saved: Arc::default(),
        };
        if !has_unique_frames {
            *session.saved.lock() = session.own_content(&session.capture.lock());
        }
        session
    }

    fn own_content(&self, capture: &Capture) -> OwnContent {
        let log = capture.run.iter().flat_map(|run| &run.log);
        OwnContent {
            entries: log
                .filter(|entry| entry.by == Author::User)
                .cloned()
                .collect(),
            note: capture.details.note.clone(),
            frames_end: if self.has_unique_frames {
                capture.profile.range().end
            } else {
                0
            },
        }
    }

    pub(super) fn is_unsaved(&self) -> bool {
        let content = self.own_content(&self.capture.lock());
        content != *self.saved.lock()
    }

    /// Notes that no file has what the session began with.
    pub(in crate::ui) fn mark_unsaved(&self) {
        *self.saved.lock() = OwnContent::default();
    }

    /// Has a game be saved even if the user has done nothing in it, for the sake of its timings.
    pub(in crate::ui) fn mark_timings_unsaved(&self) {
        if self.capture.lock().run.is_some() {
            self.saved.lock().frames_end = u64::MAX;
        }
    }

    /// Notes that `copy` has been written. The log and the note are in any range of frames, but
    /// only in our own format.
    pub(super) fn mark_saved(&self, copy: &Capture, format: Format, has_all_frames: bool) {
        let content = self.own_content(copy);
        let mut saved = self.saved.lock();
        if format == Format::Framelab {
            saved.entries = content.entries;
            saved.note = content.note;
        }
        // These cannot be read back as frames.
        let is_summary = matches!(format, Format::Html | Format::Csv | Format::Folded);
        if has_all_frames && !is_summary {
            saved.frames_end = content.frames_end;
        }
    }

    /// The session's name, length and note, for a menu.
    pub(in crate::ui) fn describe(&self) -> String {
        let capture = self.capture.lock();
        let mut text = match &capture.run {
            Some(run) => format!("{}, {} ticks", self.stem, run.outcome.ticks),
            None => format!("{}, {} frames", self.stem, capture.profile.frames.len()),
        };
        if let Some(line) = capture.details.note.lines().next() {
            text += ": ";
            text.extend(line.chars().take(NOTE_CHARACTERS));
        }
        if capture.profile.frames.len() == 1 && capture.profile.range().start > 0 {
            text += " (its log, without timings)";
        }
        printable(&text)
    }

    /// Lets go of all frames but the last, if a replay of the log could measure them again.
    pub(super) fn drop_timings(&self) {
        let mut capture = self.capture.lock();
        if capture.run.is_some() {
            let last_frame = capture.profile.range().end.saturating_sub(1);
            capture.profile = capture.profile.slice(last_frame..u64::MAX);
        }
    }

    /// Saves the session in `folder`, under a name that no file has.
    pub(super) fn rescue(&self, folder: &Path) -> Result<PathBuf, FileError> {
        let path =
            free_path(|number| folder.join(format!("{}-unsaved-{number}.framelab", self.stem)));
        let copy = self.capture.lock().clone();
        Destination::new(&path)?.save(&copy)?;
        self.mark_saved(&copy, Format::Framelab, true);
        Ok(path)
    }
}
