//! Spikes and warnings, found as the frames arrive.

use std::time::Duration;

use super::Bench;
use crate::profile::{Cause, Spike, SpikeFinder, SpikeGroup, Watchdog};

const SPIKES_KEPT: usize = 5000;
/// A capture saved on a spike holds this many frames before it, and none is saved sooner after another.
const FRAMES_AROUND_SPIKE: u64 = 600;
/// A long capture is searched a little in each frame of the window.
const SEARCH_TIME: Duration = Duration::from_millis(4);

#[derive(Default)]
pub(super) struct Alerts {
    pub spikes: SpikeFinder,
    pub groups: Vec<SpikeGroup>,
    pub watchdog: Watchdog,
    pub pauses_on_spike: bool,
    pub saves_on_spike: bool,
    /// Whether there are frames that have not been searched yet.
    pub is_searching: bool,
    are_groups_outdated: bool,
    last_saved: Option<u64>,
}

impl Alerts {
    pub fn spike_frames(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.spikes.spikes().map(|spike| spike.frame)
    }
}

impl Bench {
    pub(super) fn update_alerts(&mut self) {
        let is_moving = self.is_moving();
        let is_final = !is_moving && (self.status.is_settled || self.live.is_none());
        let alerts = &mut self.alerts;
        let capture = self.source.capture.lock();
        if capture.profile.is_unframed {
            return;
        }
        alerts.watchdog.thresholds = self.preferences.thresholds;
        alerts.watchdog.update(&capture.profile);
        let found = alerts
            .spikes
            .update(&capture.profile, is_final, SEARCH_TIME);
        drop(capture);
        alerts.is_searching = found.has_more;
        alerts.are_groups_outdated |= !found.spikes.is_empty();
        if found.has_more {
            self.context.request_repaint();
        } else if std::mem::take(&mut alerts.are_groups_outdated) {
            alerts.spikes.keep_largest(SPIKES_KEPT);
            alerts.groups = SpikeGroup::of(alerts.spikes.spikes(), &self.timeline.all);
        }
        // Only a spike of the game's own that takes much of the budget is worth an interruption.
        let is_serious = |spike: &&Spike| {
            spike.cause != Cause::Machine && spike.ms > self.status.budget_ms / 2.0
        };
        if is_moving && let Some(spike) = found.spikes.iter().find(is_serious) {
            self.act_on_spike(spike.frame);
        }
    }

    fn act_on_spike(&mut self, frame: u64) {
        if self.alerts.saves_on_spike
            && self
                .alerts
                .last_saved
                .is_none_or(|last| frame > last + FRAMES_AROUND_SPIKE)
        {
            self.alerts.last_saved = Some(frame);
            self.save_spike(frame, frame.saturating_sub(FRAMES_AROUND_SPIKE)..u64::MAX);
        }
        if self.alerts.pauses_on_spike {
            self.go_to(frame);
        }
    }
}
