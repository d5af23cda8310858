//! The two captures, or ranges of frames, that the Diff panel sets side by side.

use crate::profile::{Diff, Profile};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(in crate::ui) enum Side {
    Old,
    New,
}

#[derive(Clone)]
pub(in crate::ui) struct DiffSide {
    /// Where the frames come from, in words.
    pub(in crate::ui) label: String,
    pub(in crate::ui) profile: Profile,
}

#[derive(Default)]
pub(in crate::ui) struct DiffState {
    old: Option<DiffSide>,
    new: Option<DiffSide>,
    /// Counts the changes to either side, so that a difference that comes late can be told.
    pub(in crate::ui) version: u64,
    /// The difference between the two sides, once it has been worked out.
    pub(in crate::ui) result: Option<Diff>,
}

impl DiffState {
    pub(in crate::ui) fn side(&self, side: Side) -> Option<&DiffSide> {
        match side {
            Side::Old => self.old.as_ref(),
            Side::New => self.new.as_ref(),
        }
    }

    pub(in crate::ui) fn set_side(&mut self, side: Side, frames: DiffSide) {
        match side {
            Side::Old => self.old = Some(frames),
            Side::New => self.new = Some(frames),
        }
        self.version += 1;
        self.result = None;
    }
}
