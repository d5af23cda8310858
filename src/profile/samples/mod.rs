//! What a set of samples adds up to: by function, by line, and as a tree of calls.

mod changes;
mod hotspots;
mod totals;
mod tree;

pub use changes::{FunctionChange, FunctionChanges};
pub use hotspots::{FunctionShare, Hotspots, LineShare, ScopeShare};
pub(crate) use totals::{FunctionId, StackTotals, Weight};
pub(crate) use tree::{CallTree, Callers};

use super::{Profile, StackSample};

impl Profile {
    /// The samples of all frames.
    pub fn samples(&self) -> impl Iterator<Item = &StackSample> {
        self.frames.iter().flat_map(|frame| &frame.samples)
    }
}
