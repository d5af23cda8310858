//! Spikes and warnings, found as the frames arrive.

use super::Bench;
use crate::profile::{SpikeFinder, SpikeGroup, Watchdog};

const SPIKES_KEPT: usize = 5000;
/// A capture saved on a spike holds this many frames before it, and none is saved sooner after another.
const FRAMES_AROUND_SPIKE: u64 = 600;

#[derive(Default)]
pub(super) struct Alerts {
    pub spikes: SpikeFinder,
    pub groups: Vec<SpikeGroup>,
    pub watchdog: Watchdog,
    pub pauses_on_spike: bool,
    pub saves_on_spike: bool,
    last_saved: Option<u64>,
}

impl Bench {
    pub(super) fn update_alerts(&mut self) {
        let (mut alerts, is_moving) = (std::mem::take(&mut self.alerts), self.is_moving());
        let known = alerts.spikes.spikes.len();
        alerts.watchdog.thresholds = self.preferences.thresholds;
        self.with_capture(|capture| {
            if !capture.profile.is_unframed {
                alerts.spikes.update(&capture.profile, !is_moving && (self.status.is_settled || self.live.is_none()));
                alerts.watchdog.update(&capture.profile);
            }
        });
        let (spikes, budget_ms) = (&mut alerts.spikes.spikes, self.status.budget_ms);
        // Only a spike that takes much of the budget is worth an interruption.
        let serious =
            spikes[known..].iter().find(|spike| is_moving && spike.ms > budget_ms / 2.0).map(|spike| spike.frame);
        if spikes.len() > known {
            spikes.drain(..spikes.len().saturating_sub(SPIKES_KEPT));
            alerts.groups = SpikeGroup::of(spikes);
        }
        if let Some(frame) = serious {
            if alerts.saves_on_spike && alerts.last_saved.is_none_or(|last| frame > last + FRAMES_AROUND_SPIKE) {
                alerts.last_saved = Some(frame);
                self.save_spike(frame, frame.saturating_sub(FRAMES_AROUND_SPIKE)..u64::MAX);
            }
            if alerts.pauses_on_spike {
                self.go_to(frame);
            }
        }
        self.alerts = alerts;
    }
}
