//! What would be lost by quitting now. It is shared with the signal handler, because a hidden
//! window's thread may never run again.

use std::path::Path;

use super::recorder::Recorder;
use super::session::Session;
use crate::instrument::Cancel;

/// Older games that are set aside keep their log and note, from which a replay measures them again.
const SESSIONS_WITH_TIMINGS: usize = 4;

/// Every session with something to lose.
#[derive(Default)]
pub(in crate::ui) struct Sessions {
    pub(in crate::ui) shown: Session,
    /// Writes the session on show to a file as it grows.
    pub(in crate::ui) recorder: Option<Recorder>,
    /// Whether the user or a signal has already decided what becomes of the sessions.
    pub(in crate::ui) is_quitting: bool,
    /// Raised on the way out, so that no file waits for its pictures.
    pub(in crate::ui) hurry: Cancel,
    /// The sessions that were replaced before they were saved, the oldest first.
    set_aside: Vec<Session>,
}

impl Sessions {
    /// Puts `session` on show, and says whether the last one had to be set aside.
    pub(in crate::ui) fn replace(&mut self, session: Session) -> bool {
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

    /// The sessions that were set aside and are still unsaved, the latest first.
    pub(in crate::ui) fn set_aside(&self) -> Vec<Session> {
        self.set_aside
            .iter()
            .rev()
            .filter(|session| session.is_unsaved())
            .cloned()
            .collect()
    }

    /// Whether the session on show has anything that no file has or is getting.
    pub(in crate::ui) fn is_shown_unsaved(&self) -> bool {
        self.recorder.is_none() && self.shown.is_unsaved()
    }

    /// Whether the user must be asked before the window closes.
    pub(in crate::ui) fn would_lose_work(&self) -> bool {
        !self.is_quitting && (self.is_shown_unsaved() || !self.set_aside().is_empty())
    }

    /// For a signal, when there is nobody to ask: ends the recording and writes every unsaved
    /// session to the current folder. Returns a sentence on what became of each.
    pub(in crate::ui) fn rescue(&mut self) -> Vec<String> {
        self.is_quitting = true;
        self.hurry.raise();
        let mut sentences = Vec::new();
        if let Some(recorder) = self.recorder.take() {
            sentences.push(recorder.finish().unwrap_or_else(|error| error.to_string()));
        }
        sentences.extend(rescue_each(self.set_aside.iter().chain([&self.shown])));
        sentences
    }

    /// For a window that another build is to replace, which takes only the session on show along.
    pub(in crate::ui) fn rescue_set_aside(&mut self) -> Vec<String> {
        rescue_each(self.set_aside.iter())
    }
}

fn rescue_each<'a>(sessions: impl Iterator<Item = &'a Session>) -> Vec<String> {
    let mut sentences = Vec::new();
    for session in sessions.filter(|session| session.is_unsaved()) {
        sentences.push(match session.rescue(Path::new(".")) {
            Ok(path) => format!("Saved {} to {}", session.describe(), path.display()),
            Err(error) => error.to_string(),
        });
    }
    sentences
}
