//! Files: written whole or not at all, read within limits, and the `.framelab` container.
//! docs/captures.md gives the layout.

mod appender;
#[cfg(feature = "engine")]
mod boxes;
pub(crate) mod chunks;
mod file;
mod info;
mod writer;

pub(crate) use appender::Appender;
#[cfg(feature = "engine")]
pub use boxes::read_boxes;
pub(crate) use chunks::Expansion;
pub use file::{FileError, Output, read_bytes, read_text};
pub(crate) use file::{free_path, is_same_file};
pub use info::CaptureInfo;
pub(crate) use writer::Writer;

/// The largest capture that is read.
pub(crate) const MAX_CAPTURE_BYTES: u64 = 4 << 30;
