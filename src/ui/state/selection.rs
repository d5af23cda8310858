//! What the user has picked. Every panel shows the same selection.

use std::ops::Range;

use std::sync::Arc;

use crate::profile::Function;
use crate::target::EntityId;

/// A function, and the line of it to show. Without a line, that is its costliest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::ui) struct SourceLine {
    pub(in crate::ui) function: Arc<Function>,
    pub(in crate::ui) line: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::ui) struct Selection {
    /// The indices of the picked frames. Without any, the panels show the latest.
    pub(in crate::ui) frames: Option<Range<u64>>,
    pub(in crate::ui) entity: Option<EntityId>,
    pub(in crate::ui) source: Option<SourceLine>,
}

impl Selection {
    /// The index of the picked frame, if exactly one is picked.
    pub(in crate::ui) fn single_frame(&self) -> Option<u64> {
        let frames = self.frames.as_ref()?;
        if frames.end - frames.start == 1 {
            Some(frames.start)
        } else {
            None
        }
    }
}
