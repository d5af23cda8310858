//! The search for spikes, which can follow a growing profile a little at a time.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::blame::Diagnosis;
use super::episodes::{EpisodeTracker, FrameTime, Outliers};
use super::metric::{Measurement, Metric};
use super::usual::UsualFrame;
use super::{Cause, LOOK_AHEAD_FRAMES, Spike};
use crate::profile::Profile;

/// How many frames say whether the load has come back.
const FRAMES_AFTER: usize = 9;
/// When there are too many spikes to keep, the time lost to the machine counts only this much.
const MACHINE_WEIGHT: f64 = 0.1;

/// A frame that stands out and has not been explained yet.
#[derive(Clone, Debug)]
struct Unexplained {
    index: u64,
    metric: Metric,
    usual: Arc<UsualFrame>,
}

/// Finds and explains spikes. It looks at each frame of a growing profile once.
#[derive(Clone, Debug)]
pub(crate) struct SpikeFinder {
    next_index: u64,
    /// One tracker for each of [`Metric::ALL`].
    trackers: [EpisodeTracker; Metric::ALL.len()],
    unexplained: VecDeque<Unexplained>,
    /// The spikes, by the index of their frame.
    spikes: BTreeMap<u64, Spike>,
}

impl Default for SpikeFinder {
    fn default() -> Self {
        Self {
            next_index: 0,
            trackers: Metric::ALL.map(|metric| EpisodeTracker::new(metric.factor())),
            unexplained: VecDeque::new(),
            spikes: BTreeMap::new(),
        }
    }
}

/// What one call of [`SpikeFinder::update`] did.
#[derive(Default)]
pub(crate) struct Found {
    /// The spikes that are new. Those of a hitch come together, when it is over.
    pub spikes: Vec<Spike>,
    /// Whether the call ran out of time before it had looked at every frame that it could.
    pub has_more: bool,
}

impl SpikeFinder {
    /// The spikes found so far, in order of frame.
    pub(crate) fn spikes(&self) -> impl DoubleEndedIterator<Item = &Spike> + ExactSizeIterator {
        self.spikes.values()
    }

    /// Forgets all but the `most` spikes that lose the most time. Those that the machine caused go first.
    pub(crate) fn keep_largest(&mut self, most: usize) {
        if self.spikes.len() <= most {
            return;
        }
        let mut spikes: Vec<Spike> = std::mem::take(&mut self.spikes).into_values().collect();
        spikes.sort_by(|a, b| weighted_excess_ms(b).total_cmp(&weighted_excess_ms(a)));
        spikes.truncate(most);
        self.spikes = spikes
            .into_iter()
            .map(|spike| (spike.frame, spike))
            .collect();
    }

    /// Judges the frames that have enough after them, or with `is_final` all that are left. It
    /// stops after about `allowed`, and goes on from there at the next call.
    pub(crate) fn update(&mut self, profile: &Profile, is_final: bool, allowed: Duration) -> Found {
        let began = Instant::now();
        let held_back = if is_final { 0 } else { LOOK_AHEAD_FRAMES };
        let end = profile.frames.len().saturating_sub(held_back);
        let mut position = profile.count_before(self.next_index);

        let mut found = Found::default();
        loop {
            if let Some(frame) = self.unexplained.pop_front() {
                if let Some(spike) = self.explain(profile, &frame) {
                    found.spikes.push(spike);
                }
            } else if position < end {
                position = self.look_at(profile, position);
            } else {
                if is_final {
                    self.end_episodes(profile);
                }
                if self.unexplained.is_empty() {
                    return found;
                }
            }

            if began.elapsed() > allowed {
                found.has_more = true;
                return found;
            }
        }
    }

    /// Gives the frame at `position` to each tracker, and returns the position of the next frame to look at.
    fn look_at(&mut self, profile: &Profile, position: usize) -> usize {
        let frame = &profile.frames[position];
        let has_typical_frames = profile.range().end > profile.first_typical;
        if frame.index < profile.first_typical && has_typical_frames {
            self.look_at_untypical(profile);
            self.next_index = profile.first_typical;
            return profile.count_before(profile.first_typical);
        }

        self.next_index = frame.index + 1;
        for (slot, metric) in Metric::ALL.into_iter().enumerate() {
            let Some(measurement) = metric.measure(profile, frame) else {
                continue;
            };
            let ahead = || measure_ahead(profile, position, metric);
            let ended = self.trackers[slot].push(measurement, ahead, profile.range().start);
            for outliers in ended {
                self.queue(profile, metric, outliers);
            }
        }
        position + 1
    }

    /// Looks at the frames that were kept for being slow. They have no neighbours, so they are
    /// compared with a sample of the typical ones.
    fn look_at_untypical(&mut self, profile: &Profile) {
        let typical = profile.typical().frames;
        let stride = typical.len().div_ceil(LOOK_AHEAD_FRAMES);
        let calm = typical
            .iter()
            .step_by(stride)
            .filter_map(|frame| Metric::Work.measure(profile, frame))
            .collect();

        let candidates = profile.untypical_frames().map(|frame| FrameTime {
            index: frame.index,
            ns: frame.work_ns,
        });
        if let Some(outliers) = Outliers::among(candidates, calm, Metric::Work.factor()) {
            self.queue(profile, Metric::Work, outliers);
        }
    }

    /// Queues the spikes in the last few frames of a finished profile.
    fn end_episodes(&mut self, profile: &Profile) {
        for (slot, metric) in Metric::ALL.into_iter().enumerate() {
            for outliers in self.trackers[slot].end() {
                self.queue(profile, metric, outliers);
            }
        }
    }

    /// Queues frames that stand out, to be explained.
    fn queue(&mut self, profile: &Profile, metric: Metric, outliers: Outliers) {
        let usual = Arc::new(UsualFrame::of(profile, &outliers.calm));
        for index in outliers.indices {
            self.unexplained.push_back(Unexplained {
                index,
                metric,
                usual: Arc::clone(&usual),
            });
        }
    }

    /// Finds the cause of a frame that stands out, and keeps the spike. `None` if the frame is
    /// gone, is no spike after all, or already has as good an explanation.
    fn explain(&mut self, profile: &Profile, frame: &Unexplained) -> Option<Spike> {
        let position = profile.position_of(frame.index)?;
        let diagnosis = Diagnosis::new(profile, position, &frame.usual);
        let spike = match frame.metric {
            Metric::Work | Metric::WorkWithoutTicks => diagnosis.explain_work(),
            Metric::Thread => diagnosis.explain_thread()?,
            Metric::Interval => diagnosis.explain_lateness()?,
        };

        if let Some(earlier) = self.spikes.get(&spike.frame)
            && !explains_better(&spike, frame.metric, earlier)
        {
            return None;
        }
        self.spikes.insert(spike.frame, spike.clone());
        Some(spike)
    }
}

/// The values of `metric` in the frame at `position` and in the next few that have it.
fn measure_ahead(profile: &Profile, position: usize, metric: Metric) -> Vec<Measurement> {
    let frames = profile.frames.range(position..).take(LOOK_AHEAD_FRAMES);
    frames
        .filter_map(|frame| metric.measure(profile, frame))
        .take(FRAMES_AFTER)
        .collect()
}

/// Whether `spike`, which `metric` found, should replace an earlier explanation of its frame.
fn explains_better(spike: &Spike, metric: Metric, earlier: &Spike) -> bool {
    // A frame within a hitch is explained again when the hitch ends, against the level before it.
    let is_against_lower_level = earlier.cause == spike.cause && spike.usual_ms < earlier.usual_ms;
    let was_vague = matches!(earlier.cause, Cause::Unscoped | Cause::Stall);
    is_against_lower_level || (was_vague && metric != Metric::Interval)
}

/// The time that a spike loses, as it counts when the largest are kept.
fn weighted_excess_ms(spike: &Spike) -> f64 {
    if spike.cause == Cause::Machine {
        spike.excess_ms() * MACHINE_WEIGHT
    } else {
        spike.excess_ms()
    }
}
