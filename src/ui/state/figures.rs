//! The statistics of some frames, which many panels show.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::instrument::Cancel;
use crate::profile::{CounterStats, Distribution, Frame, Profile, ScopeStats, Times};

const TREND_POINTS: usize = 40;
/// Each point of a trend sums a few frames, so that a system with a period is not all zeros.
const FRAMES_PER_TREND_POINT: usize = 12;

/// The figures of some frames.
#[derive(Default)]
pub(in crate::ui) struct Figures {
    pub(in crate::ui) frames: Profile,
    /// What a whole frame costs.
    pub(in crate::ui) cost: Option<Distribution>,
    pub(in crate::ui) scopes: Vec<ScopeStats>,
    /// The times of the calls of each of `scopes`.
    call_times: Vec<Times>,
    pub(in crate::ui) counters: IndexMap<String, CounterStats>,
    /// The frames behind each point of a trend, with their spans in memory.
    pub(in crate::ui) trend_points: Vec<Vec<Arc<Frame>>>,
    /// For a trace that marks no frames, the scope that looks most like one.
    pub(in crate::ui) likeliest_frame_scope: Option<String>,
    /// Why the scopes of some of the frames are missing.
    pub(in crate::ui) damage: Option<String>,
}

impl Figures {
    /// Works out the figures. Those of a call that is cancelled are of no use.
    pub(super) fn of(frames: Profile, cancel: &Cancel) -> Self {
        let mut likeliest_frame_scope = None;
        if frames.is_unframed {
            likeliest_frame_scope = frames.likeliest_frame_scope().map(String::from);
        }
        let (scopes, call_times) = frames.scope_stats_and_times(cancel).into_iter().unzip();
        if cancel.is_raised() {
            return Self::default();
        }
        Self {
            cost: frames.frame_stats(),
            scopes,
            call_times,
            counters: frames.counter_stats(),
            trend_points: trend_points(&frames),
            likeliest_frame_scope,
            damage: frames.damage().map(String::from),
            frames,
        }
    }

    /// The times of a scope's calls in these frames.
    pub(in crate::ui) fn call_times(&self, scope: &str) -> Option<&Times> {
        let position = self.scopes.iter().position(|stats| stats.name == scope)?;
        self.call_times.get(position)
    }

    /// The latest value of a counter in these frames.
    pub(in crate::ui) fn last_value(&self, counter: &str) -> Option<f64> {
        self.counters.get(counter).map(|stats| stats.last)
    }

    /// The mean value of a counter over these frames.
    pub(in crate::ui) fn mean_value(&self, counter: &str) -> Option<f64> {
        self.counters.get(counter).map(|stats| stats.mean)
    }
}

fn trend_points(profile: &Profile) -> Vec<Vec<Arc<Frame>>> {
    let frame_count = profile.frames.len();
    let mut points = Vec::new();
    if frame_count < 2 {
        return points;
    }
    let stride = frame_count.div_ceil(TREND_POINTS);
    for first in (0..=frame_count - stride).step_by(stride) {
        let frames = profile.frames.range(first..);
        let frames = frames.take(stride.min(FRAMES_PER_TREND_POINT));
        points.push(frames.map(Frame::shared_with_spans).collect());
    }
    points
}
