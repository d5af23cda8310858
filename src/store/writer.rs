//! Writing the parts of a capture as chunks.

use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;

use super::CaptureInfo;
use super::chunks::{self, Tag};
use super::stored_frame::StoredFrame;
use crate::profile::{Frame, Names};
use crate::spatial::BoxSets;

const FRAMES_PER_CHUNK: usize = 256;

/// Writes a `.framelab` file piece by piece.
pub(crate) struct Writer {
    names_written: usize,
}

impl Writer {
    /// Writes the start of a file.
    pub(crate) fn begin(out: &mut dyn Write, info: &CaptureInfo) -> io::Result<Self> {
        out.write_all(chunks::MAGIC)?;
        out.write_all(&chunks::VERSION.to_le_bytes())?;
        Self::write_info(out, info)?;
        Ok(Self { names_written: 0 })
    }

    /// Writes where the capture came from. A reader keeps the last such chunk.
    pub(crate) fn write_info(out: &mut dyn Write, info: &CaptureInfo) -> io::Result<()> {
        chunks::write(out, chunks::INFO, &serde_json::to_vec(info)?)
    }

    /// Writes the names that are new, then the frames, then their function samples.
    pub(crate) fn write_frames(
        &mut self,
        out: &mut dyn Write,
        names: &Names,
        frames: &[Arc<Frame>],
    ) -> io::Result<()> {
        let new_names: Vec<&str> = names.iter().skip(self.names_written).collect();
        if !new_names.is_empty() {
            self.names_written += new_names.len();
            write_postcard(out, chunks::NAMES, &new_names)?;
        }
        for frames in frames.chunks(FRAMES_PER_CHUNK) {
            let stored: Vec<StoredFrame<'_>> =
                frames.iter().map(|frame| frame.as_ref().into()).collect();
            write_postcard(out, chunks::FRAMES, &stored)?;
        }
        for frame in frames.iter().filter(|frame| !frame.functions.is_empty()) {
            write_postcard(out, chunks::FUNCTIONS, &(frame.index, &frame.functions))?;
        }
        Ok(())
    }

    /// Writes the collision boxes of one frame.
    pub(crate) fn write_boxes(out: &mut dyn Write, frame: u64, sets: &BoxSets) -> io::Result<()> {
        write_postcard(out, chunks::BOXES, &(frame, sets))
    }

    /// Writes the picture of one frame.
    #[cfg(feature = "workbench")]
    pub(crate) fn write_picture(out: &mut dyn Write, frame: u64, png: &[u8]) -> io::Result<()> {
        write_postcard(out, chunks::PICTURE, &(frame, png))
    }

    /// Writes the small picture of one frame.
    #[cfg(feature = "workbench")]
    pub(crate) fn write_thumbnail(out: &mut dyn Write, frame: u64, png: &[u8]) -> io::Result<()> {
        write_postcard(out, chunks::THUMBNAIL, &(frame, png))
    }

    /// Marks the file as whole.
    pub(crate) fn end(out: &mut dyn Write) -> io::Result<()> {
        chunks::write(out, chunks::END, &[])
    }
}

fn write_postcard(out: &mut dyn Write, tag: Tag, value: &impl Serialize) -> io::Result<()> {
    let content = postcard::to_stdvec(value).map_err(io::Error::other)?;
    chunks::write(out, tag, &content)
}
