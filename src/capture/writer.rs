//! Writing a `.framelab` file while its capture grows.

use std::io;
use std::time::{Duration, Instant};

use super::native::{self, Progress};
use super::{Capture, CaptureInfo, FileError, LogEntry, Output, Run};
use crate::store::{Appender, Writer};

/// A file that grows with a capture. What was written opens even if the program is killed.
/// An older file of that name stays until there is a frame to put in its place.
pub(crate) struct CaptureWriter {
    file: Appender,
    written: Written,
    last_flush: Option<Instant>,
}

/// What the file already holds, so that only the rest is added.
#[derive(Default)]
struct Written {
    /// `None` until the first frame begins the file.
    writer: Option<Writer>,
    info: CaptureInfo,
    next_frame_index: u64,
    next_thumbnail_index: u64,
    frame_count: usize,
    log: Vec<LogEntry>,
    hash_count: usize,
    /// The last tick that was hashed, and its hash.
    last_hash: Option<(u64, u64)>,
}

impl CaptureWriter {
    /// How often [`keep_up`](Self::keep_up) writes, which is the most that a kill can lose.
    pub(crate) const PERIOD: Duration = Duration::from_millis(250);

    pub(super) fn new(output: Output) -> Self {
        Self {
            file: Appender::new(output),
            written: Written::default(),
            last_flush: None,
        }
    }

    /// Writes what is new in `capture`, unless the last write was less than a [`PERIOD`](Self::PERIOD) ago.
    pub(crate) fn keep_up(&mut self, capture: &Capture) -> Result<(), FileError> {
        if let Some(last_flush) = self.last_flush
            && last_flush.elapsed() < Self::PERIOD
        {
            return Ok(());
        }
        self.write(capture)
    }

    /// Writes what is new in `capture`.
    pub(crate) fn write(&mut self, capture: &Capture) -> Result<(), FileError> {
        self.file
            .buffer(|out| self.written.catch_up(capture, out))?;
        self.file.flush()?;
        self.last_flush = Some(Instant::now());
        Ok(())
    }

    /// The index of the first frame that has yet to be written.
    pub(crate) fn next_frame_index(&self) -> u64 {
        self.written.next_frame_index
    }

    /// Writes the rest, with the pictures, and marks the file as whole. Returns how many frames it holds.
    pub(crate) fn finish(mut self, capture: &Capture) -> Result<usize, FileError> {
        self.write(capture)?;
        if self.written.writer.is_some() {
            self.file.buffer(|out| native::write_end(capture, out))?;
        }
        self.file.close()?;
        Ok(self.written.frame_count)
    }
}

impl Written {
    /// Encodes what `capture` has gained since the last call.
    fn catch_up(&mut self, capture: &Capture, out: &mut Vec<u8>) -> io::Result<()> {
        let new = capture.profile.slice(self.next_frame_index..u64::MAX);
        if new.frames.is_empty() && self.writer.is_none() {
            return Ok(());
        }

        let info = native::stored_info(capture);
        let writer = match self.writer.take() {
            Some(writer) => {
                if info != self.info {
                    Writer::write_info(out, &info)?;
                }
                writer
            }
            None => Writer::begin(out, &info)?,
        };
        self.info = info;

        if let Some(run) = &capture.run {
            self.advance_to(run).write(out)?;
        }

        for (&frame, png) in capture.thumbnails.range(self.next_thumbnail_index..) {
            Writer::write_thumbnail(out, frame, png)?;
            self.next_thumbnail_index = frame.saturating_add(1);
        }

        self.next_frame_index = self.next_frame_index.max(new.range().end);
        self.frame_count += new.frames.len();
        let writer = self.writer.insert(writer);
        writer.write_frames(out, &new.names, &Vec::from(new.frames))
    }

    /// Returns the part of `run` that the file lacks, and counts it as written. A run that has been
    /// taken back differs from the file before its end, and is written again from there.
    fn advance_to(&mut self, run: &Run) -> Progress {
        let log_pairs = self.log.iter().zip(&run.log);
        let log_from = log_pairs
            .take_while(|(written, entry)| written == entry)
            .count();
        self.log.truncate(log_from);
        self.log.extend_from_slice(&run.log[log_from..]);

        let hashes_still_hold =
            self.hash_count > 0 && run.hashes.get(self.hash_count - 1) == self.last_hash.as_ref();
        let hashes_from = if hashes_still_hold {
            self.hash_count
        } else {
            0
        };
        self.hash_count = run.hashes.len();
        self.last_hash = run.hashes.last().copied();

        Progress {
            log_from,
            hashes_from,
            run: Run {
                game: run.game.clone(),
                seed: run.seed,
                settings: run.settings.clone(),
                log: run.log[log_from..].to_vec(),
                hashes: run.hashes[hashes_from..].to_vec(),
                fields: run
                    .fields
                    .after(run.hashes[..hashes_from].last().map(|&(tick, _)| tick)),
                abandoned: run.abandoned.clone(),
                outcome: run.outcome.clone(),
            },
        }
    }
}
