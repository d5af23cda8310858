//! What the user has picked. Every panel shows the same selection.

use std::ops::Range;

use crate::target::EntityId;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::ui) struct Selection {
    /// The indices of the picked frames. Without any, the panels show the latest.
    pub(in crate::ui) frames: Option<Range<u64>>,
    pub(in crate::ui) entity: Option<EntityId>,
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
