//! Recorded collision boxes, from a probe's capture or a CSV file.

use std::collections::BTreeMap;
use std::path::Path;

use super::{FileError, MAX_CAPTURE_BYTES, boxes_csv, chunks, read_bytes};
use crate::spatial::BoxSets;

/// Reads the boxes of each tick that has any, in order.
pub(crate) fn read_boxes(path: &Path) -> Result<Vec<BoxSets>, FileError> {
    let bytes = read_bytes(path, MAX_CAPTURE_BYTES)?;
    let parsed = if bytes.starts_with(chunks::MAGIC) {
        from_capture(&bytes)
    } else {
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        boxes_csv::parse(&text)
    };

    let ticks = parsed.map_err(|cause| FileError::new(path, cause))?;
    if ticks.is_empty() {
        return Err(FileError::new(path, "it holds no boxes"));
    }
    Ok(ticks)
}

fn from_capture(bytes: &[u8]) -> Result<Vec<BoxSets>, String> {
    let mut by_frame = BTreeMap::<u64, BoxSets>::new();
    let mut reader = chunks::Reader::new(std::io::Cursor::new(bytes))?;
    while let Some(chunk) = reader.next_chunk()? {
        if chunk.tag() == chunks::BOXES {
            let content = reader.content(&chunk)?;
            let (frame, sets) =
                postcard::from_bytes(&content).map_err(|error| chunk.damaged(error))?;
            by_frame.insert(frame, sets);
        }
    }
    Ok(by_frame.into_values().collect())
}
