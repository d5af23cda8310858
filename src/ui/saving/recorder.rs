//! Writes a session to a file as it grows, on a thread that does not depend on the window's.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;

use super::save::SaveSource;
use crate::capture::{Capture, CaptureWriter, Destination, FileError, Format};

/// Why there is no recording.
#[derive(Debug, thiserror::Error)]
pub(in crate::ui) enum RecordError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("A recording's name ends in .framelab")]
    WrongFormat,
    #[error("There was no frame to record, so {} was not written", .0.display())]
    NoFrames(PathBuf),
    #[error("Recording failed unexpectedly")]
    Panicked,
}

pub(in crate::ui) struct Recorder {
    path: PathBuf,
    /// Dropping it ends the recording.
    running: Sender<()>,
    /// Gives the number of frames written.
    thread: JoinHandle<Result<usize, FileError>>,
}

impl Recorder {
    /// Starts writing. `on_failure` is called if the file cannot be written later on.
    pub(in crate::ui) fn start(
        path: &Path,
        source: SaveSource,
        on_failure: impl FnOnce() + Send + 'static,
    ) -> Result<Self, RecordError> {
        let writer = Destination::new(path)?
            .writer()
            .ok_or(RecordError::WrongFormat)?;
        let (running, stopped) = channel();
        let thread = std::thread::spawn(move || {
            crate::instrument::mute_this_thread();
            let result = record(writer, &source, &stopped);
            if result.is_err() {
                on_failure();
            }
            result
        });
        Ok(Self {
            path: path.into(),
            running,
            thread,
        })
    }

    /// Whether it has stopped by itself, because the file could not be written.
    pub(in crate::ui) fn has_failed(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits until the file is whole, and says so in a sentence.
    pub(in crate::ui) fn finish(self) -> Result<String, RecordError> {
        drop(self.running);
        let frames = self.thread.join().map_err(|_| RecordError::Panicked)??;
        if frames == 0 {
            return Err(RecordError::NoFrames(self.path));
        }
        Ok(format!(
            "The recording is complete: {frames} frames in {}",
            self.path.display()
        ))
    }
}

/// Writes until it is stopped, and returns how many frames the file holds.
fn record(
    mut writer: CaptureWriter,
    source: &SaveSource,
    stopped: &Receiver<()>,
) -> Result<usize, FileError> {
    let mut last_part = Capture::default();
    let mut next_frame = 0;
    loop {
        let capture = source.session.capture.lock();
        let has_changed = capture.profile.range().end > next_frame
            || capture.run != last_part.run
            || capture.details != last_part.details;
        if has_changed {
            last_part = Capture {
                profile: capture.profile.slice(next_frame..u64::MAX),
                run: capture.run.clone(),
                details: capture.details.clone(),
                thumbnails: capture.thumbnails.clone(),
                ..Capture::default()
            };
            next_frame = capture.profile.range().end;
        }
        // The target must not wait for the disk.
        drop(capture);
        if has_changed {
            writer.write(&last_part)?;
        }
        if stopped.recv_timeout(CaptureWriter::PERIOD) != Err(RecvTimeoutError::Timeout) {
            break;
        }
    }

    let mut whole = source.copy_capture();
    // The frames are safe before the pictures are made, which can take long.
    writer.write(&whole)?;
    source.add_pictures(&mut whole);
    let frames = writer.finish(&whole)?;
    if frames > 0 {
        source.session.mark_saved(&whole, Format::Framelab, true);
    }
    Ok(frames)
}
