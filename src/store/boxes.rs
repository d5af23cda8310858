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
    chunks::read(
        bytes,
        |tag| tag == chunks::BOXES,
        |_, content| {
            let (frame, sets) = postcard::from_bytes(content).map_err(|error| error.to_string())?;
            by_frame.insert(frame, sets);
            Ok(())
        },
    )?;
    Ok(by_frame.into_values().collect())
}
