//! Writing captures to files, and keeping track of what no file has yet.

mod recorder;
mod save;
mod session;
mod sessions;

pub(super) use recorder::Recorder;
pub(super) use save::{Save, SaveSource, describe_frames};
pub(super) use session::Session;
pub(super) use sessions::Sessions;
