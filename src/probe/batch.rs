//! Frames that are ready to be written.

use std::io::{self, Write};
use std::sync::Arc;

use crate::profile::{Frame, Names};
use crate::store::Writer;

/// A decoded frame with its collision boxes.
pub(super) struct FinishedFrame {
    pub frame: Arc<Frame>,
    /// The boxes as a chunk of a `.framelab` file; empty if the frame has none.
    pub boxes_chunk: Vec<u8>,
}

impl FinishedFrame {
    /// The memory that the frame and its boxes hold.
    pub(super) fn bytes(&self) -> usize {
        self.frame.bytes() + self.boxes_chunk.len()
    }
}

/// The frames of one round of the writer thread, and what became of the game meanwhile.
pub(super) struct Batch {
    pub frames: Vec<FinishedFrame>,
    /// What else there is to tell a linked workbench.
    pub outbox: super::linked::Outbox,
    pub has_panicked: bool,
    /// Whether the probe has been dropped, so that no batch follows.
    pub is_closing: bool,
}

/// Writes the boxes of all the frames, and then the frames.
pub(super) fn write_frames(
    writer: &mut Writer,
    out: &mut dyn Write,
    names: &Names,
    finished_frames: &[FinishedFrame],
) -> io::Result<()> {
    let mut frames = Vec::with_capacity(finished_frames.len());
    for finished in finished_frames {
        out.write_all(&finished.boxes_chunk)?;
        frames.push(Arc::clone(&finished.frame));
    }
    writer.write_frames(out, names, &frames)
}
