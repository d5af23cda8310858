//! What a game tells whoever debugs it: shapes and log lines.

mod log_line;
mod shapes;

pub(crate) use log_line::LogLine;
pub use shapes::Channel;
pub(crate) use shapes::DebugShape;
#[cfg(feature = "workbench")]
pub(crate) use shapes::Figure;
