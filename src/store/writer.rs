//! Writing the parts of a capture as chunks.

use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;

use super::CaptureInfo;
use super::chunks::{self, Tag};
use super::details::DetailsEncoder;
use super::stored_frame::{Outline, StoredFrame, is_worth_outline};
use crate::profile::{Frame, Names};
use crate::spatial::BoxSets;

const FRAMES_PER_CHUNK: usize = 256;
/// A chunk ends with the frame that brings it to this many spans, since reading one frame of a
/// long capture unpacks its whole chunk.
const SPANS_PER_CHUNK: usize = 8192;

/// Writes a `.framelab` file piece by piece.
pub(crate) struct Writer {
    names_written: usize,
    details: DetailsEncoder,
}

impl Writer {
    /// Writes the start of a file.
    pub(crate) fn begin(out: &mut dyn Write, info: &CaptureInfo) -> io::Result<Self> {
        out.write_all(chunks::MAGIC)?;
        out.write_all(&chunks::VERSION.to_le_bytes())?;
        Self::write_info(out, info)?;
        Ok(Self {
            names_written: 0,
            details: DetailsEncoder::default(),
        })
    }

    /// Writes where the capture came from. A reader keeps the last such chunk.
    pub(crate) fn write_info(out: &mut dyn Write, info: &CaptureInfo) -> io::Result<()> {
        chunks::write(out, chunks::INFO, &serde_json::to_vec(info)?)
    }

    /// Writes the names that are new, then the frames with their details.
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
        let mut rest = frames;
        while !rest.is_empty() {
            let (chunk, later) = rest.split_at(frames_in_next_chunk(rest));
            write_chunk_of_frames(out, chunk)?;
            let details = self.details.encode(names, chunk.iter().map(Arc::as_ref));
            if !details.is_empty() {
                write_postcard(out, chunks::DETAILS, &details)?;
            }
            rest = later;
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

fn frames_in_next_chunk(frames: &[Arc<Frame>]) -> usize {
    let mut span_count = 0;
    for (position, frame) in frames.iter().enumerate() {
        if position == FRAMES_PER_CHUNK || span_count >= SPANS_PER_CHUNK {
            return position;
        }
        span_count += frame.spans.count();
    }
    frames.len()
}

/// Writes frames as one chunk, after their outline if they are worth one.
fn write_chunk_of_frames(out: &mut dyn Write, frames: &[Arc<Frame>]) -> io::Result<()> {
    let has_outline = is_worth_outline(frames);
    let mut outlines = Vec::new();
    let mut content = postcard::to_stdvec(&frames.len()).map_err(io::Error::other)?;
    for frame in frames {
        if has_outline {
            outlines.push(Outline {
                frame: StoredFrame::without_spans(frame),
                span_count: u32::try_from(frame.spans.count()).map_err(io::Error::other)?,
                offset_bytes: u32::try_from(content.len()).map_err(io::Error::other)?,
            });
        }
        content =
            postcard::to_extend(&StoredFrame::of(frame), content).map_err(io::Error::other)?;
    }
    if has_outline {
        write_postcard(out, chunks::OUTLINES, &outlines)?;
    }
    chunks::write(out, chunks::FRAMES, &content)
}

fn write_postcard(out: &mut dyn Write, tag: Tag, value: &impl Serialize) -> io::Result<()> {
    let content = postcard::to_stdvec(value).map_err(io::Error::other)?;
    chunks::write(out, tag, &content)
}
