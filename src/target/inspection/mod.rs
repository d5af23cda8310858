//! Answering a watch: the rows and cells in view, and never a copy of the world.

mod entities;
mod index;

pub(super) use entities::{inspect_entities, pick, read_entity};
pub(super) use index::inspect_index;

/// More outlines or rows than this cannot be told apart, and would slow the window.
const MAX_LISTED: usize = 4000;
