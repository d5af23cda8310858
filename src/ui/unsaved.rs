//! What would be lost by quitting now. It is shared with the signal handler, because a hidden
//! window's thread may never run again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::recorder::Recorder;
use crate::capture::{Author, Capture, Destination, Entry, FileError, Format, SharedCapture};
use crate::instrument::Cancel;
use crate::store::free_path;

/// Older games that are set aside keep their log and note, from which a replay measures them again.
const SESSIONS_WITH_TIMINGS: usize = 4;

/// What running the preset or opening the file again would not bring back.
#[derive(Clone, Default, PartialEq)]
struct OwnContent {
    /// The user's input, changes and edits.
    entries: Vec<Entry>,
    note: String,
    /// How far another program's frames go.
    frames_end: u64,
}

/// A capture that is or was on show, and how much of it has been saved.
#[derive(Clone, Default)]
pub(super) struct Session {
    /// A name for its files.
    pub stem: String,
    pub capture: SharedCapture,
    /// Whether its frames come from another program, and so cannot be had again.
    is_attached: bool,
    saved: Arc<Mutex<OwnContent>>,
}

impl Session {
    /// One with nothing to save yet.
    pub fn new(stem: String, capture: SharedCapture, is_attached: bool) -> Self {
        let session = Self {
            stem,
            capture,
            is_attached,
            saved: Arc::default(),
        };
        if !is_attached {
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
            frames_end: if self.is_attached {
                capture.profile.range().end
            } else {
                0
            },
        }
    }

    pub fn is_unsaved(&self) -> bool {
        let content = self.own_content(&self.capture.lock());
        content != *self.saved.lock()
    }

    /// Notes that `copy` has been written. The log and the note are in any range of frames, but
    /// only in our own format.
    pub fn mark_saved(&self, copy: &Capture, format: Format, has_all_frames: bool) {
        let content = self.own_content(copy);
        let mut saved = self.saved.lock();
        if format == Format::Framelab {
            saved.entries = content.entries;
            saved.note = content.note;
        }
        if has_all_frames {
            saved.frames_end = content.frames_end;
        }
    }

    /// Its name, length and note, for a menu.
    pub fn describe(&self) -> String {
        let capture = self.capture.lock();
        let mut text = match &capture.run {
            Some(run) => format!("{}, {} ticks", self.stem, run.outcome.ticks),
            None => format!("{}, {} frames", self.stem, capture.profile.frames.len()),
        };
        if let Some(line) = capture.details.note.lines().next() {
            text += &format!(": {}", line.chars().take(30).collect::<String>());
        }
        if capture.profile.frames.len() == 1 && capture.profile.range().start > 0 {
            text += " (its log, without timings)";
        }
        crate::format::printable(&text)
    }

    fn drop_timings(&self) {
        let mut capture = self.capture.lock();
        if capture.run.is_some() {
            capture.profile = capture
                .profile
                .slice(capture.profile.range().end.saturating_sub(1)..u64::MAX);
        }
    }

    fn rescue(&self, folder: &Path) -> Result<PathBuf, FileError> {
        let path =
            free_path(|number| folder.join(format!("{}-unsaved-{number}.framelab", self.stem)));
        let copy = self.capture.lock().clone();
        Destination::new(&path)?.save(&copy)?;
        self.mark_saved(&copy, Format::Framelab, true);
        Ok(path)
    }
}

/// Every session with something to lose.
#[derive(Default)]
pub(super) struct Sessions {
    pub shown: Session,
    /// Writes the shown one to a file as it grows.
    pub recorder: Option<Recorder>,
    /// Those that were replaced before they were saved, the oldest first.
    set_aside: Vec<Session>,
    /// Whether the user or a signal has already decided what becomes of them.
    pub is_quitting: bool,
    /// Raised on the way out, so that no file waits for its pictures.
    pub hurry: Cancel,
}

impl Sessions {
    /// Puts `session` on show, and says whether the last one had to be set aside.
    pub fn replace(&mut self, session: Session) -> bool {
        let replaced = std::mem::replace(&mut self.shown, session);
        self.set_aside.retain(Session::is_unsaved);
        if !replaced.is_unsaved() {
            return false;
        }
        self.set_aside.push(replaced);
        if let Some(old) = self.set_aside.iter().rev().nth(SESSIONS_WITH_TIMINGS) {
            old.drop_timings();
        }
        true
    }

    /// Those that were set aside and are still unsaved, the latest first.
    pub fn set_aside(&self) -> Vec<Session> {
        self.set_aside
            .iter()
            .rev()
            .filter(|session| session.is_unsaved())
            .cloned()
            .collect()
    }

    /// Whether the one on show has anything that no file has or is getting.
    pub fn is_shown_unsaved(&self) -> bool {
        self.recorder.is_none() && self.shown.is_unsaved()
    }

    /// For a signal, when there is nobody to ask: ends the recording and writes every unsaved
    /// session to the current folder. Returns what became of each.
    pub fn rescue(&mut self) -> Vec<String> {
        self.is_quitting = true;
        self.hurry.raise();
        let mut outcomes = Vec::new();
        if let Some(recorder) = self.recorder.take() {
            outcomes.push(recorder.finish(None).unwrap_or_else(|cause| cause));
        }
        for session in self
            .set_aside
            .iter()
            .chain([&self.shown])
            .filter(|session| session.is_unsaved())
        {
            outcomes.push(match session.rescue(Path::new(".")) {
                Ok(path) => format!("Saved {} to {}", session.describe(), path.display()),
                Err(error) => error.to_string(),
            });
        }
        outcomes
    }
}
