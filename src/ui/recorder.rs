//! Writes a session to a file as it grows, on a thread that does not depend on the window's.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;

use super::saving::Game;
use super::unsaved::Session;
use crate::capture::{Capture, CaptureWriter, Destination, FileError, Format};

pub(super) struct Recorder {
    path: PathBuf,
    /// Ends the recording, with the game if there is one to take the last hash and pictures from.
    stop: Sender<Option<Game>>,
    thread: JoinHandle<Result<usize, FileError>>,
}

impl Recorder {
    pub fn start(
        path: &Path,
        session: Session,
        on_failure: impl FnOnce() + Send + 'static,
    ) -> Result<Self, String> {
        let destination = Destination::new(path).map_err(|error| error.to_string())?;
        let recording = destination
            .recording()
            .ok_or("A recording's name ends in .framelab")?;
        let (stop, stops) = channel();
        let thread = std::thread::spawn(move || {
            crate::instrument::mute_this_thread();
            record(recording, &session, &stops).inspect_err(|_| on_failure())
        });
        Ok(Self {
            path: path.into(),
            stop,
            thread,
        })
    }

    /// Whether it has stopped by itself, because the file could not be written.
    pub fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits until the file is whole, and says how that went.
    pub fn finish(self, game: Option<Game>) -> Result<String, String> {
        // If the thread has failed, joining it gives the cause.
        let _ = self.stop.send(game);
        match self.thread.join() {
            Ok(Ok(0)) => Err(format!(
                "There was no frame to record, so {} was not written",
                self.path.display()
            )),
            Ok(Ok(frames)) => Ok(format!(
                "The recording is complete: {frames} frames in {}",
                self.path.display()
            )),
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Err("Recording failed unexpectedly".into()),
        }
    }
}

/// Returns how many frames it wrote.
fn record(
    mut recording: CaptureWriter,
    session: &Session,
    stops: &Receiver<Option<Game>>,
) -> Result<usize, FileError> {
    let mut written = Capture::default();
    let mut next_frame = 0;
    let game = loop {
        let capture = session.capture.lock();
        let is_new = capture.profile.range().end > next_frame
            || capture.run != written.run
            || capture.details != written.details;
        if is_new {
            let profile = capture.profile.slice(next_frame..u64::MAX);
            next_frame = capture.profile.range().end;
            written = Capture {
                profile,
                run: capture.run.clone(),
                details: capture.details.clone(),
                ..Capture::default()
            };
        }
        drop(capture);
        if is_new {
            recording.write(&written)?;
        }
        match stops.recv_timeout(CaptureWriter::PERIOD) {
            Ok(game) => break game,
            Err(RecvTimeoutError::Disconnected) => break None,
            Err(RecvTimeoutError::Timeout) => {}
        }
    };
    let mut last = Game::copy_capture(game.as_ref(), session);
    // The frames are safe before the pictures are made, which can take long.
    recording.write(&last)?;
    if let Some(game) = game {
        game.add_pictures(&mut last);
    }
    let frames = recording.finish(&last)?;
    if frames > 0 {
        session.mark_saved(&last, Format::Framelab, true);
    }
    Ok(frames)
}
