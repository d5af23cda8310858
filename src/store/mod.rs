//! Files: written whole or not at all, read within limits, and the `.framelab` container.
//! docs/captures.md gives the layout.

pub(crate) mod chunks;
mod details;
mod file;
mod writer;

pub(crate) use chunks::Expansion;
pub use details::Details;
pub use file::{FileError, Output, read_bytes, read_text};
pub(crate) use writer::Writer;
