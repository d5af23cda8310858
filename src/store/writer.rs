use std::io::{self, Write};
use std::sync::Arc;

use super::CaptureInfo;
use super::chunks::{self, Tag};
use crate::profile::{Frame, Names};
use crate::spatial::BoxSets;

const FRAMES_PER_CHUNK: usize = 256;

/// Writes a `.framelab` file piece by piece.
#[derive(Default)]
pub(crate) struct Writer {
    names_written: usize,
}

impl Writer {
    pub fn begin(out: &mut dyn Write, details: &CaptureInfo) -> io::Result<Self> {
        out.write_all(chunks::MAGIC)?;
        out.write_all(&chunks::VERSION.to_le_bytes())?;
        Self::details(out, details).map(|()| Self::default())
    }

    pub fn details(out: &mut dyn Write, details: &CaptureInfo) -> io::Result<()> {
        chunks::write(out, chunks::DETAILS, &serde_json::to_vec(details)?)
    }

    /// Writes the names that are new, then the frames.
    pub fn frames(
        &mut self,
        out: &mut dyn Write,
        names: &Names,
        frames: &[Arc<Frame>],
    ) -> io::Result<()> {
        let new_names: Vec<&str> = names.iter().skip(self.names_written).collect();
        if !new_names.is_empty() {
            self.names_written += new_names.len();
            Self::packed(out, chunks::NAMES, &new_names)?;
        }
        for frames in frames.chunks(FRAMES_PER_CHUNK) {
            Self::packed(out, chunks::FRAMES, &frames)?;
        }
        for frame in frames.iter().filter(|frame| !frame.functions.is_empty()) {
            Self::packed(out, chunks::FUNCTIONS, &(frame.index, &frame.functions))?;
        }
        Ok(())
    }

    pub fn boxes(out: &mut dyn Write, frame: u64, sets: &BoxSets) -> io::Result<()> {
        Self::packed(out, chunks::BOXES, &(frame, sets))
    }

    pub fn packed(out: &mut dyn Write, tag: Tag, value: &impl serde::Serialize) -> io::Result<()> {
        chunks::write(
            out,
            tag,
            &postcard::to_stdvec(value).map_err(io::Error::other)?,
        )
    }

    pub fn end(out: &mut dyn Write) -> io::Result<()> {
        chunks::write(out, chunks::END, &[])
    }
}
