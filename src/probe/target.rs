//! Where a probe's frames go.

use std::error::Error;
use std::io::{self, Write};
use std::time::Duration;

use super::batch::{Batch, write_frames};
use super::flight_recorder::FlightRecorder;
use super::linked::Sender;
use crate::link::LinkError;
use crate::profile::Names;
use crate::store::{Appender, CaptureInfo, FileError, MAX_CAPTURE_BYTES, Output, Writer};

/// A capture's boxes are all read into memory.
const MAX_RECORDED_BOXES_BYTES: u64 = MAX_CAPTURE_BYTES / 2;

/// What the writer thread hands its batches to.
pub(super) enum WriteTarget {
    Recording(Recording),
    FlightRecorder(FlightRecorder),
    Link(Sender),
    /// Frames are discarded: only the optimiser wants them, or the file or the link has failed.
    Nowhere,
}

impl WriteTarget {
    pub(super) fn is_file(&self) -> bool {
        matches!(self, Self::Recording(_) | Self::FlightRecorder(_))
    }

    /// How long the program's end is held up for the last frames, if the target hangs.
    pub(super) fn flush_timeout(&self) -> Duration {
        Duration::from_secs(if self.is_file() { 10 } else { 1 })
    }

    /// The most that waits for a slow target.
    pub(super) fn max_queued_bytes(&self) -> usize {
        if self.is_file() { 256 << 20 } else { 32 << 20 }
    }
    /// How many bytes of collision boxes the target accepts in all.
    pub(super) fn max_boxes_bytes(&self) -> u64 {
        match self {
            Self::Recording(_) => MAX_RECORDED_BOXES_BYTES,
            Self::FlightRecorder(_) | Self::Link(_) | Self::Nowhere => u64::MAX,
        }
    }

    /// Writes the batch, or keeps it until there is a reason to.
    pub(super) fn add(&mut self, names: &Names, batch: Batch) -> Result<(), Box<dyn Error>> {
        match self {
            Self::Recording(recording) => {
                recording.buffer(names, &batch)?;
                let flushed = recording.file.flush();
                if flushed.is_err() {
                    *self = Self::Nowhere;
                }
                Ok(flushed?)
            }
            Self::FlightRecorder(recorder) => Ok(recorder.add(names, batch)?),
            Self::Link(sender) => {
                let Err(error) = sender.send(names, &batch.frames, batch.outbox) else {
                    return Ok(());
                };
                *self = Self::Nowhere;
                match error {
                    LinkError::Closed => Ok(()),
                    error => Err(error.into()),
                }
            }
            Self::Nowhere => Ok(()),
        }
    }
}

/// One file that gets every frame.
pub(super) struct Recording {
    file: Appender,
    /// `None` until the first frame begins the file.
    writer: Option<Writer>,
}

impl Recording {
    pub(super) fn new(output: Output) -> Self {
        Self {
            file: Appender::new(output),
            writer: None,
        }
    }

    /// Encodes the batch for the file's next flush.
    fn buffer(&mut self, names: &Names, batch: &Batch) -> Result<(), FileError> {
        if self.writer.is_none() && batch.frames.is_empty() {
            return Ok(());
        }
        self.file
            .buffer(|out| encode_batch(&mut self.writer, out, names, batch))
    }
}

/// Writes a batch, with the start of the file before the first and its end after the last.
fn encode_batch(
    begun: &mut Option<Writer>,
    out: &mut dyn Write,
    names: &Names,
    batch: &Batch,
) -> io::Result<()> {
    let mut writer = match begun.take() {
        Some(writer) => writer,
        None => Writer::begin(out, &CaptureInfo::here())?,
    };
    write_frames(&mut writer, out, names, &batch.frames)?;
    *begun = Some(writer);

    if batch.is_closing {
        Writer::end(out)?;
    }
    Ok(())
}
