//! Saving the capture on show: at once, on a spike, or as it grows.

use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{Sender, channel};
use std::time::Instant;

use super::Bench;
use crate::capture::{Capture, Destination, Format, Recording};
use crate::render::{Gpu, GpuError};
use crate::session::add_stills;
use crate::session::live::Command;

/// A recording's writer, which gets copies of the capture. They share their frames with it.
pub(super) struct Tape {
    copies: Sender<Capture>,
    writer: std::thread::JoinHandle<Result<(), String>>,
    sent: (Instant, u64),
}

impl Bench {
    pub(super) fn shared_gpu(&self) -> Option<Gpu> {
        self.gpu.as_ref().map(|state| Gpu::sharing(&state.adapter, state.device.clone(), state.queue.clone()))
    }

    /// Saves the selected range of frames, or else all of them.
    pub(super) fn ask_to_export(&mut self, format: Format) {
        // What is saved is what there was when the user asked.
        let range = self
            .timeline
            .selection
            .clone()
            .filter(|range| range.end - range.start > 1)
            .unwrap_or(self.timeline.all.clone());
        if range.is_empty() {
            return self.message = Some(Err("There are no frames to save yet".into()));
        }
        self.send(Command::Checkpoint);
        let title = format!("Save {}", self.describe_frames(&range));
        self.ask_to_save(&title, format.names().0, move |bench, path| bench.save_capture(path, range));
    }

    pub(super) fn ask_to_save_set_aside(&mut self) {
        let Some(capture) = self.set_aside.clone() else { return };
        self.ask_to_save("Save the last recording", Format::Framelab.names().0, |bench, path| {
            bench.save(
                path,
                "the last recording".into(),
                move |path| Destination::new(path)?.save(&capture),
                |bench| bench.set_aside = None,
            )
        });
    }

    fn describe_frames(&self, range: &Range<u64>) -> String {
        self.with_capture(|capture| {
            if capture.profile.is_unframed {
                "the trace".into()
            } else {
                format!("{} frames", capture.profile.slice(range.clone()).frames.len())
            }
        })
    }

    /// Under a name that no earlier capture has.
    pub(super) fn save_spike(&mut self, frame: u64, range: Range<u64>) {
        let name = |number: u32| self.folder.join(format!("{}-spike-{frame}-{number}.framelab", self.file_stem()));
        (1..)
            .map(name)
            .find(|path| !path.exists())
            .into_iter()
            .for_each(|path| self.save_capture(&path, range.clone()));
    }

    fn save_capture(&mut self, path: &Path, range: Range<u64>) {
        let (what, content, remembered) = (self.describe_frames(&range), self.own_content(), path.to_owned());
        // A game's log is in any range of its frames, and only in our own format.
        let is_whole = match self.source.attachment {
            Some(_) => range.start <= self.timeline.all.start,
            None => {
                path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Format::Framelab.names().0))
            }
        };
        let (mut capture, gpu, forker) = (
            self.with_capture(Clone::clone).slice(range),
            self.shared_gpu(),
            self.live.as_ref().map(|live| live.forker()),
        );
        let write = move |path: &Path| {
            let destination = Destination::new(path)?;
            if let Some(forker) = forker.filter(|_| destination.format.has_pictures()) {
                // The timings are worth saving without their pictures.
                let _ = add_stills(&mut capture, || gpu.ok_or_else(GpuError::absent), forker, &Default::default());
            }
            destination.save(&capture)
        };
        self.save(path, what, write, move |bench| {
            if is_whole {
                bench.source.saved_content = content;
            }
            if Capture::is_at(&remembered) {
                bench.preferences.remember(&remembered);
            }
        });
    }

    /// Writes the frames so far to a `.framelab` file, and those to come as they come.
    pub fn record_to(&mut self, path: &Path) {
        let recording = Destination::new(path).map_err(|error| error.to_string());
        match recording
            .and_then(|destination| destination.recording().ok_or("A recording's name ends in .framelab".into()))
        {
            Ok(mut recording) => {
                let (copies, received) = channel();
                let writer = std::thread::spawn(move || {
                    let mut last = Capture::default();
                    for copy in received {
                        last = copy;
                        recording.write(&last).map_err(|error| error.to_string())?;
                    }
                    recording.finish(&last).map_err(|error| error.to_string())
                });
                self.tape = Some(Tape { copies, writer, sent: (Instant::now(), 0) });
                self.message = Some(Ok(format!("Recording to {}", path.display())));
                self.preferences.remember(path);
            }
            Err(cause) => self.message = Some(Err(cause)),
        }
    }

    /// Sends the tape what is new, and says whether it is still being written.
    fn feed_tape(&self, tape: &mut Tape) -> bool {
        let copy = self.with_capture(|capture| Capture {
            profile: capture.profile.slice(tape.sent.1..u64::MAX),
            run: capture.run.clone(),
            details: capture.details.clone(),
            ..Capture::default()
        });
        tape.sent = (Instant::now(), tape.sent.1.max(copy.profile.range().end));
        tape.copies.send(copy).is_ok()
    }

    pub(super) fn update_recording(&mut self) {
        let is_due = |tape: &mut Tape| {
            tape.sent.1 < self.timeline.all.end && (tape.sent.0.elapsed() > Recording::PERIOD * 2 || self.status.paused)
        };
        if let Some(mut tape) = self.tape.take_if(is_due) {
            let is_written = self.feed_tape(&mut tape);
            self.tape = Some(tape);
            if !is_written {
                self.stop_recording();
            }
        }
    }

    /// Finishes the file that is being recorded to, if there is one.
    pub fn stop_recording(&mut self) {
        let Some(tape) = self.tape.take() else { return };
        self.send(Command::Checkpoint);
        // The answer also shows that the checkpoint is taken. A game that is stuck would give none.
        let forker = self
            .live
            .as_ref()
            .filter(|live| live.poll().busy.is_none())
            .map(|live| live.forker())
            .filter(|fork_at| fork_at(0).is_some());
        let mut last = self.with_capture(Clone::clone);
        let _ = forker.map(|forker| {
            add_stills(&mut last, || self.shared_gpu().ok_or_else(GpuError::absent), forker, &Default::default())
        });
        let _ = tape.copies.send(last);
        drop(tape.copies);
        let outcome = tape.writer.join().unwrap_or(Err("Recording failed unexpectedly".into()));
        if self.message.insert(outcome.map(|()| "The recording is complete".into())).is_ok() {
            self.source.saved_content = self.own_content();
        }
    }
}
