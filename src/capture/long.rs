//! A `.framelab` file that is too long to hold in memory. Its frames' outlines are read when it is
//! opened, and their spans whenever they are used.

use std::collections::VecDeque;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::native::are_spans_valid;
use crate::profile::{Frame, Span, SpanSource};
use crate::store::FileError;
use crate::store::chunks::Chunk;
use crate::store::stored_frame::StoredFrame;

/// A few threads may each be going through the frames of another chunk.
const CHUNKS_KEPT_UNPACKED: usize = 8;

/// The open file. It stays readable if it is removed, or if another takes its name.
pub(super) struct LongFile {
    path: PathBuf,
    state: Mutex<State>,
}

struct State {
    file: File,
    /// The contents of the chunks that were read last, each with the index of its first frame.
    unpacked: VecDeque<(u64, Arc<Vec<u8>>)>,
}

impl LongFile {
    /// `file` is read only after the capture has been opened, so it may share its position.
    pub(super) fn new(path: &Path, file: File) -> Self {
        Self {
            path: path.into(),
            state: Mutex::new(State {
                file,
                unpacked: VecDeque::new(),
            }),
        }
    }

    fn content(&self, chunk: &Chunk, first_frame: u64) -> Result<Arc<Vec<u8>>, String> {
        let mut state = self.state.lock();
        if let Some((_, content)) = state.unpacked.iter().find(|(key, _)| *key == first_frame) {
            return Ok(Arc::clone(content));
        }
        let content = Arc::new(chunk.read_from(&mut state.file)?);
        state.unpacked.truncate(CHUNKS_KEPT_UNPACKED - 1);
        state
            .unpacked
            .push_front((first_frame, Arc::clone(&content)));
        Ok(content)
    }
}

/// Where a frame is in its chunk.
pub(super) struct FramePlace {
    pub index: u64,
    pub offset_bytes: usize,
    pub span_count: usize,
}

/// A chunk of frames in a long file.
pub(super) struct FramesInFile {
    pub file: Arc<LongFile>,
    pub chunk: Chunk,
    pub places: Vec<FramePlace>,
    /// How many names the file had given before this chunk.
    pub name_count: usize,
    pub damage: OnceLock<String>,
}

impl FramesInFile {
    fn try_read(&self, place: &FramePlace) -> Result<Vec<Span>, String> {
        let content = self.file.content(&self.chunk, self.places[0].index)?;
        let bytes = content.get(place.offset_bytes..).unwrap_or_default();
        let stored: StoredFrame<'_> =
            postcard::from_bytes(bytes).map_err(|error| self.chunk.damaged(error))?;

        let mut frame = Frame::from(stored);
        let fits_outline = frame.index == place.index && frame.spans.count() == place.span_count;
        if !fits_outline || !are_spans_valid(&frame.spans, self.name_count) {
            return Err(self.chunk.damaged("a frame is not consistent"));
        }
        Ok(std::mem::take(&mut *frame.spans))
    }
}

impl SpanSource for FramesInFile {
    fn read(&self, position: usize) -> Vec<Span> {
        let place = &self.places[position];
        self.try_read(place).unwrap_or_else(|cause| {
            let error = FileError::new(&self.file.path, cause);
            self.damage
                .get_or_init(|| format!("{error}, in frame {}", place.index));
            Vec::new()
        })
    }

    fn damage(&self) -> Option<&str> {
        self.damage.get().map(String::as_str)
    }
}
