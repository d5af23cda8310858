//! Writing a `.framelab` file while its capture grows.

use std::io;
use std::time::{Duration, Instant};

use super::native::{self, Progress};
use super::{Capture, CaptureInfo, Entry, FileError, Output, Run};
use crate::store::{Appender, Writer};

/// A file that grows with a capture. What was written opens even if the program is killed.
/// An older file of that name stays until there is a frame to put in its place.
pub struct CaptureWriter {
    file: Appender,
    written: Written,
    flushed: Option<Instant>,
}

#[derive(Default)]
struct Written {
    writer: Option<Writer>,
    details: CaptureInfo,
    next_frame: u64,
    frames: usize,
    log: Vec<Entry>,
    /// How many hashes, and the last of them.
    hashes: (usize, Option<(u64, u64)>),
}

impl CaptureWriter {
    /// The most that a kill can lose.
    pub const PERIOD: Duration = Duration::from_millis(250);

    pub(super) fn new(output: Output) -> Self {
        Self {
            file: Appender::new(output),
            written: Written::default(),
            flushed: None,
        }
    }

    /// As [`write`](Self::write), if a [`PERIOD`](Self::PERIOD) has passed.
    pub fn keep_up(&mut self, capture: &Capture) -> Result<(), FileError> {
        if self
            .flushed
            .is_some_and(|flushed| flushed.elapsed() < Self::PERIOD)
        {
            Ok(())
        } else {
            self.write(capture)
        }
    }

    /// Writes what is new in `capture`.
    pub fn write(&mut self, capture: &Capture) -> Result<(), FileError> {
        self.file.note(|out| self.written.catch_up(capture, out))?;
        self.file
            .flush()
            .map(|()| self.flushed = Some(Instant::now()))
    }

    /// Writes the rest, with the pictures, and marks the file as whole. Returns how many frames it holds.
    pub fn finish(mut self, capture: &Capture) -> Result<usize, FileError> {
        self.write(capture)?;
        if self.written.writer.is_some() {
            self.file.note(|out| native::end(capture, out))?;
        }
        self.file.close()?;
        Ok(self.written.frames)
    }
}

impl Written {
    fn catch_up(&mut self, capture: &Capture, out: &mut Vec<u8>) -> io::Result<()> {
        let new = capture.profile.slice(self.next_frame..u64::MAX);
        if new.frames.is_empty() && self.writer.is_none() {
            return Ok(());
        }
        let details = native::details(capture);
        let writer = match self.writer.take() {
            Some(writer) if details == self.details => writer,
            Some(writer) => Writer::details(out, &details).map(|()| writer)?,
            None => native::begin(capture, out)?,
        };
        self.details = details;
        if let Some(Run {
            game,
            seed,
            settings,
            log,
            hashes,
            abandoned,
            outcome,
        }) = &capture.run
        {
            let log_from = self
                .log
                .iter()
                .zip(log)
                .take_while(|(written, entry)| written == entry)
                .count();
            let (count, last) =
                std::mem::replace(&mut self.hashes, (hashes.len(), hashes.last().copied()));
            let hashes_from = if hashes.get(count.wrapping_sub(1)) == last.as_ref() {
                count
            } else {
                0
            };
            let (log, hashes) = (log[log_from..].to_vec(), hashes[hashes_from..].to_vec());
            self.log.splice(log_from.., log.iter().cloned());
            let run = Run {
                game: game.clone(),
                seed: *seed,
                settings: settings.clone(),
                log,
                hashes,
                abandoned: abandoned.clone(),
                outcome: outcome.clone(),
            };
            Progress {
                log_from,
                hashes_from,
                run,
            }
            .write(out)?;
        }
        self.next_frame = self.next_frame.max(new.range().end);
        self.frames += new.frames.len();
        self.writer
            .insert(writer)
            .frames(out, &new.names, &Vec::from(new.frames))
    }
}
