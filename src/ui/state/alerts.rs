//! Spikes and warnings, found as the frames arrive.

use std::ops::Range;
use std::time::Duration;

use super::target::TargetState;
use crate::profile::{Cause, Profile, SpikeFinder, SpikeGroup, Thresholds, Watchdog};

const SPIKES_KEPT: usize = 5000;
/// A long capture is searched for this long in each frame of the window.
const SEARCH_TIME: Duration = Duration::from_millis(4);
/// A spike is worth an interruption if it takes more than this share of the budget.
const SERIOUS_SHARE_OF_BUDGET: f64 = 0.5;

/// What the user wants done on a serious spike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::ui) struct SpikeReaction {
    pub(in crate::ui) pauses: bool,
    pub(in crate::ui) saves: bool,
}

#[derive(Default)]
pub(in crate::ui) struct Alerts {
    pub(in crate::ui) spikes: SpikeFinder,
    pub(in crate::ui) groups: Vec<SpikeGroup>,
    pub(in crate::ui) watchdog: Watchdog,
    pub(in crate::ui) reaction: SpikeReaction,
    /// The frame of the last spike that a capture was saved for.
    pub(in crate::ui) last_saved: Option<u64>,
    /// Whether there are frames that have not been searched yet.
    pub(in crate::ui) is_searching: bool,
    are_groups_outdated: bool,
}

impl Alerts {
    /// The index of each spike's frame, in order.
    pub(in crate::ui) fn spike_frames(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.spikes.spikes().map(|spike| spike.frame)
    }

    /// Searches the new frames. Returns the frame of a serious spike that has just happened.
    pub(super) fn update(
        &mut self,
        profile: &Profile,
        target: &TargetState,
        thresholds: Thresholds,
    ) -> Option<u64> {
        if profile.is_unframed {
            return None;
        }
        self.watchdog.thresholds = thresholds;
        self.watchdog.update(profile);

        let is_final = !target.is_moving() && target.status.is_settled;
        let found = self.spikes.update(profile, is_final, SEARCH_TIME);
        self.is_searching = found.has_more;
        self.are_groups_outdated |= !found.spikes.is_empty();
        if !target.is_moving() {
            return None;
        }

        let serious_ms = target.status.progress.budget_ms * SERIOUS_SHARE_OF_BUDGET;
        let mut own_spikes = found
            .spikes
            .iter()
            .filter(|spike| spike.cause != Cause::Machine);
        own_spikes
            .find(|spike| spike.ms > serious_ms)
            .map(|spike| spike.frame)
    }

    /// Groups the spikes anew, once a search that found new ones has ended.
    pub(super) fn regroup(&mut self, all_frames: &Range<u64>) {
        if self.are_groups_outdated && !self.is_searching {
            self.are_groups_outdated = false;
            self.spikes.keep_largest(SPIKES_KEPT);
            self.groups = SpikeGroup::of(self.spikes.spikes(), all_frames);
        }
    }
}
