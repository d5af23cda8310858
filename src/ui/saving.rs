//! Saving the capture on show: at once, on a spike, or as it grows.

use std::ops::Range;
use std::path::Path;

use super::Bench;
use super::recorder::Recorder;
use super::unsaved::Session;
use crate::capture::{Capture, Destination, FileError, Format};
use crate::instrument::Cancel;
use crate::render::{Gpu, GpuError};
use crate::session::add_stills;
use crate::session::live::Remote;
use crate::store::free_path;

/// What a thread that saves needs of the running game.
#[derive(Clone)]
pub(super) struct Game {
    remote: Remote,
    gpu: Option<Gpu>,
    hurry: Cancel,
}

impl Game {
    /// The capture as it is now: from the game if there is one and it answers, since it adds its present hash.
    pub fn copy_capture(game: Option<&Self>, session: &Session) -> Capture {
        game.and_then(|game| game.remote.copy_capture())
            .unwrap_or_else(|| session.capture.lock().clone())
    }

    pub fn add_pictures(&self, capture: &mut Capture) {
        let gpu = || self.gpu.clone().ok_or_else(GpuError::absent);
        if !self.hurry.is_raised() {
            // The timings are worth saving without their pictures.
            let _ = add_stills(capture, gpu, |tick| self.remote.fork_at(tick), &self.hurry);
        }
    }
}

/// A save that the user has asked for. What it writes is what there was at that moment, however
/// long they take to choose a file.
struct Save {
    session: Session,
    game: Option<Game>,
    copy: std::thread::JoinHandle<Capture>,
    /// `None` for all of them.
    frames: Option<Range<u64>>,
}

impl Save {
    fn new(session: Session, game: Option<Game>, frames: Option<Range<u64>>) -> Self {
        let copy = std::thread::spawn({
            let session = session.clone();
            let game = game.clone();
            move || Game::copy_capture(game.as_ref(), &session)
        });
        Self {
            session,
            game,
            copy,
            frames,
        }
    }

    /// Returns what the file holds, in words.
    fn write(self, path: &Path) -> Result<String, FileError> {
        let destination = Destination::new(path)?;
        let mut capture = self
            .copy
            .join()
            .map_err(|_| FileError::new(path, "the capture could not be copied"))?;
        let has_all_frames = self
            .frames
            .as_ref()
            .is_none_or(|frames| frames.start <= capture.profile.range().start);
        if let Some(frames) = self.frames {
            capture = capture.narrowed_to(frames);
        }
        if capture.profile.frames.is_empty() {
            return Err(FileError::new(path, "there are no frames to save"));
        }
        if let Some(game) = &self.game
            && destination.format.has_pictures()
        {
            game.add_pictures(&mut capture);
        }
        destination.save(&capture)?;
        self.session
            .mark_saved(&capture, destination.format, has_all_frames);
        Ok(describe_frames(
            &capture,
            destination.format.frames_held(&capture.profile),
        ))
    }
}

fn describe_frames(capture: &Capture, count: usize) -> String {
    if capture.profile.is_unframed {
        "the trace".into()
    } else {
        format!("{count} frames")
    }
}

impl Bench {
    pub(super) fn shared_gpu(&self) -> Option<Gpu> {
        self.gpu
            .as_ref()
            .map(|state| Gpu::sharing(&state.adapter, state.device.clone(), state.queue.clone()))
    }

    /// The running game, if the capture on show is its own.
    fn game(&self) -> Option<Game> {
        let live = self
            .live
            .as_ref()
            .filter(|_| self.source.why_no_game.is_none())?;
        Some(Game {
            remote: live.remote(),
            gpu: self.shared_gpu(),
            hurry: self.sessions.lock().hurry.clone(),
        })
    }

    fn begin_save(&self, frames: Option<Range<u64>>) -> Save {
        let session = self.sessions.lock().shown.clone();
        Save::new(session, self.game(), frames)
    }

    /// Saves the selected range of frames, or else all of them.
    pub(super) fn ask_to_export(&mut self, format: Format) {
        let frames = self
            .timeline
            .selection
            .clone()
            .filter(|range| range.end - range.start > 1);
        let range = frames.clone().unwrap_or(0..u64::MAX);
        let what =
            self.with_capture(
                |capture| match format.frames_held(&capture.profile.slice(range)) {
                    0 => None,
                    count => Some(describe_frames(capture, count)),
                },
            );
        let Some(what) = what else {
            self.message = Some(Err("There are no frames to save yet".into()));
            return;
        };
        let save = self.begin_save(frames);
        self.ask_to_save(
            &format!("Save {what}"),
            format.names().0,
            move |bench, path| bench.save_capture(path, save),
        );
    }

    pub(super) fn ask_to_save_set_aside(&mut self, session: Session) {
        let title = format!("Save {}", session.describe());
        let save = Save::new(session, None, None);
        self.ask_to_save(&title, Format::Framelab.names().0, |bench, path| {
            bench.save_capture(path, save)
        });
    }

    /// Under a name that no earlier capture has.
    pub(super) fn save_spike(&mut self, frame: u64, frames: Range<u64>) {
        let path = free_path(|number| {
            self.folder.join(format!(
                "{}-spike-{frame}-{number}.framelab",
                self.file_stem()
            ))
        });
        self.save_capture(&path, self.begin_save(Some(frames)));
    }

    fn save_capture(&mut self, path: &Path, save: Save) {
        let saved = path.to_owned();
        let remember = move |bench: &mut Self| {
            if Capture::is_at(&saved) {
                bench.preferences.remember(&saved);
            }
        };
        self.save(path, |path| save.write(path), remember);
    }

    pub(super) fn is_recording(&self) -> bool {
        self.sessions.lock().recorder.is_some()
    }

    /// Writes the frames so far to a `.framelab` file, and those to come as they come.
    pub fn record_to(&mut self, path: &Path) {
        let session = self.sessions.lock().shown.clone();
        let context = self.context.clone();
        match Recorder::start(path, session, move || {
            context.request_repaint_after_secs(0.1)
        }) {
            Ok(recorder) => {
                self.sessions.lock().recorder = Some(recorder);
                self.message = Some(Ok(format!("Recording to {}", path.display())));
                self.preferences.remember(path);
            }
            Err(cause) => self.message = Some(Err(cause)),
        }
    }

    pub(super) fn update_recording(&mut self) {
        let has_failed = self
            .sessions
            .lock()
            .recorder
            .as_ref()
            .is_some_and(Recorder::has_failed);
        if has_failed {
            self.stop_recording();
        }
    }

    /// Finishes the file that is being recorded to, if there is one, in the background.
    pub fn stop_recording(&mut self) {
        let Some(recorder) = self.sessions.lock().recorder.take() else {
            return;
        };
        let game = self.game();
        self.in_background("Finishing the recording…".into(), true, move || {
            let outcome = recorder.finish(game);
            Box::new(move |bench| bench.message = Some(outcome))
        });
    }
}
