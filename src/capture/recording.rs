//! Writing a `.framelab` file while its capture grows.

use std::fs::File;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::native::{self, Progress};
use super::{Capture, Entry, FileError, Output, Run};
use crate::store::Writer;

/// A file that grows with a capture. What was written opens even if the program is killed.
/// An older file of that name stays until there is a frame to put in its place.
pub struct Recording {
    output: Output,
    file: Option<File>,
    writer: Option<Writer>,
    /// Encoded, and not yet on disk.
    pending: Vec<u8>,
    next_frame: u64,
    log: Vec<Entry>,
    /// How many hashes are written, and the last of them.
    hashes: (usize, Option<(u64, u64)>),
    noted: Option<Instant>,
}

impl Recording {
    /// The most that a kill can lose.
    pub const PERIOD: Duration = Duration::from_millis(250);

    pub(super) fn new(output: Output) -> Self {
        let (file, writer, pending, next_frame, log, hashes, noted) = Default::default();
        Self { output, file, writer, pending, next_frame, log, hashes, noted }
    }

    /// Notes what is new and writes it, if a [`PERIOD`](Self::PERIOD) has passed.
    pub fn keep_up(&mut self, capture: &Capture) -> Result<(), FileError> {
        if self.noted.is_some_and(|noted| noted.elapsed() < Self::PERIOD) {
            return Ok(());
        }
        self.note(capture)?;
        self.flush()
    }

    /// Encodes what is new in `capture`, without touching the disk.
    pub fn note(&mut self, capture: &Capture) -> Result<(), FileError> {
        self.encode(capture).map_err(|error| self.output.error(&error))
    }

    fn encode(&mut self, capture: &Capture) -> io::Result<()> {
        let (out, new) = (&mut self.pending, capture.profile.slice(self.next_frame..u64::MAX));
        if new.frames.is_empty() && self.writer.is_none() {
            return Ok(());
        }
        let mut writer = self.writer.take().map_or_else(|| native::begin(capture, out), Ok)?;
        if let Some(run) = &capture.run {
            let log_from = self.log.iter().zip(&run.log).take_while(|(written, entry)| written == entry).count();
            let (count, last) = std::mem::replace(&mut self.hashes, (run.hashes.len(), run.hashes.last().copied()));
            let hashes_from = if run.hashes.get(count.wrapping_sub(1)) == last.as_ref() { count } else { 0 };
            self.log.splice(log_from.., run.log[log_from..].iter().cloned());
            let Run { game, seed, settings, log, hashes, abandoned, outcome } = run;
            let (log, hashes) = (log[log_from..].to_vec(), hashes[hashes_from..].to_vec());
            let run = Run {
                game: game.clone(),
                seed: *seed,
                settings: settings.clone(),
                log,
                hashes,
                abandoned: abandoned.clone(),
                outcome: outcome.clone(),
            };
            Progress { log_from, hashes_from, run }.write(out)?;
        }
        self.next_frame = self.next_frame.max(new.range().end);
        writer.frames(out, &new.names, &Vec::from(new.frames))?;
        (self.writer, self.noted) = (Some(writer), Some(Instant::now()));
        Ok(())
    }

    /// Writes what has been noted.
    pub fn flush(&mut self) -> Result<(), FileError> {
        let pending = std::mem::take(&mut self.pending);
        match &mut self.file {
            Some(file) => file.write_all(&pending).map_err(|error| self.output.error(&error))?,
            None if pending.is_empty() => {}
            None => self.file = Some(self.output.write_and_keep_open(|out| out.write_all(&pending))?),
        }
        Ok(())
    }

    /// Writes the rest, with the pictures, and marks the file as whole.
    pub fn finish(mut self, capture: &Capture) -> Result<(), FileError> {
        self.note(capture)?;
        if self.writer.is_some() {
            native::end(capture, &mut self.pending).map_err(|error| self.output.error(&error))?;
        }
        self.flush()?;
        self.file.map_or(Ok(()), |file| file.sync_all()).map_err(|error| self.output.error(&error))
    }
}
