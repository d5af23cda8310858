//! Files: written whole or not at all, read within limits, and the `.framelab` container.
//! docs/captures.md gives the layout.

mod appender;
#[cfg(feature = "player")]
mod boxes;
#[cfg(feature = "player")]
mod boxes_csv;
pub(crate) mod chunks;
#[cfg(feature = "player")]
pub(crate) mod csv_text;
pub(crate) mod details;
mod error;
mod info;
mod output;
#[cfg(feature = "workbench")]
mod output_formats;
mod paths;
#[cfg(feature = "player")]
mod read;
pub(crate) mod stored_frame;
#[cfg(test)]
mod tests;
#[cfg(feature = "player")]
mod unpack_limit;
mod writer;

pub(crate) use appender::Appender;
#[cfg(feature = "player")]
pub(crate) use boxes::read_boxes;
#[cfg(feature = "workbench")]
pub(crate) use chunks::Completeness;
pub use error::FileError;
pub use info::CaptureInfo;
pub(crate) use output::Output;
pub(crate) use paths::free_path;
#[cfg(feature = "workbench")]
pub(crate) use paths::is_same_file;
#[cfg(feature = "player")]
pub(crate) use read::{read_bytes, read_text};
#[cfg(feature = "player")]
pub(crate) use unpack_limit::UnpackLimit;
pub(crate) use writer::Writer;

/// The largest file that is read whole.
pub(crate) const MAX_CAPTURE_BYTES: u64 = 4 << 30;
