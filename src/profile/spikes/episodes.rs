//! Which frames stand out. An episode begins when a time jumps above its usual level. Its frames
//! are spikes if the time comes down again, however much later, and are a new level if it does not.

use std::collections::VecDeque;

use super::median;
use super::metric::Measurement;

/// Nobody sees a smaller spike, however far it stands out.
pub(super) const MIN_EXCESS_NS: i64 = 1_000_000;
/// The usual level is the median of this many frames.
const LEVEL_FRAMES: usize = 30;
/// A capture that is slow for longer than this from its first frame on began at a higher level.
const MAX_FRAMES_AT_START: usize = 30;
/// A capture that is slow for longer than this up to its last frame ended at a higher level.
const MAX_FRAMES_AT_END: usize = 3;

/// The median time of some frames.
fn level_ns<'a>(frames: impl IntoIterator<Item = &'a Measurement>) -> i64 {
    median(frames.into_iter().map(|measurement| measurement.ns))
}

/// Whether a time is more than `factor` times the usual one, and by enough to be seen.
fn stands_out(ns: i64, usual_ns: i64, factor: f64) -> bool {
    ns as f64 > usual_ns as f64 * factor && ns - usual_ns > MIN_EXCESS_NS
}

/// A frame's index and its time. Unlike a [`Measurement`], it does not keep the frame in memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct FrameTime {
    pub index: u64,
    pub ns: i64,
}

/// Frames that stand out, and the calm ones that they stand out from.
pub(super) struct Outliers {
    pub indices: Vec<u64>,
    pub calm: Vec<Measurement>,
}

impl Outliers {
    /// Those of `candidates` that stand out from `calm`, if any do.
    pub(super) fn among(
        candidates: impl IntoIterator<Item = FrameTime>,
        calm: Vec<Measurement>,
        factor: f64,
    ) -> Option<Self> {
        let usual_ns = level_ns(&calm);
        let indices: Vec<u64> = candidates
            .into_iter()
            .filter(|candidate| stands_out(candidate.ns, usual_ns, factor))
            .map(|candidate| candidate.index)
            .collect();
        if indices.is_empty() {
            None
        } else {
            Some(Self { indices, calm })
        }
    }
}

/// A run of frames since a time jumped above its usual level, or since the start of the capture.
#[derive(Clone, Debug, Default)]
struct Episode {
    /// The frames that the episode rose from. There are none at the start of a capture.
    before: VecDeque<Measurement>,
    /// The level of the frames before the episode.
    usual_ns: i64,
    /// The episode's frames that the profile still holds, with those of the episodes within it.
    members: VecDeque<FrameTime>,
    /// The members below this index have been searched for a peak.
    searched_until: u64,
    /// The mean time of all the frames that the episode has had.
    mean_ns: f64,
    /// How many frames the episode has had.
    length: usize,
}

impl Episode {
    fn is_start_of_capture(&self) -> bool {
        self.before.is_empty()
    }

    fn add(&mut self, measurement: &Measurement) {
        self.members.push_back(FrameTime {
            index: measurement.frame.index,
            ns: measurement.ns,
        });
        self.length += 1;
        self.mean_ns += (measurement.ns as f64 - self.mean_ns) / self.length as f64;
    }

    fn forget_members_before(&mut self, index: u64) {
        while self
            .members
            .front()
            .is_some_and(|member| member.index < index)
        {
            self.members.pop_front();
        }
    }

    /// Whether a time is back at the level before the episode. A new level that only just stands
    /// out dips under the threshold now and then, so the time must also be nearer the old level
    /// than the episode's.
    fn is_back(&self, ns: i64, factor: f64) -> bool {
        !self.is_start_of_capture()
            && !stands_out(ns, self.usual_ns, factor)
            && (ns as f64) < self.mean_ns.midpoint(self.usual_ns as f64)
    }
}

/// Follows one metric through the frames.
#[derive(Clone, Debug)]
pub(super) struct EpisodeTracker {
    /// How many times the usual level a time must be to stand out.
    factor: f64,
    /// The last frames at the present level.
    level: VecDeque<Measurement>,
    /// The episodes that have not ended. Each rose from the one before it, so a spike is also
    /// found within a hitch or on a new level.
    open: Vec<Episode>,
}

impl EpisodeTracker {
    pub(super) fn new(factor: f64) -> Self {
        Self {
            factor,
            level: VecDeque::new(),
            open: vec![Episode::default()],
        }
    }

    /// Takes in the next frame, and returns the spikes that it ends. `ahead` gives that frame and
    /// the next few. Frames below `first_held` are no longer in the profile.
    pub(super) fn push(
        &mut self,
        measurement: Measurement,
        ahead: impl Fn() -> Vec<Measurement>,
        first_held: u64,
    ) -> Vec<Outliers> {
        let mut ended = Vec::new();
        if let Some(outliers) = self.close_if_back(measurement.ns, &ahead) {
            ended.push(outliers);
        }
        if let Some(outliers) = self.cut_off_peak(measurement.ns, &ahead) {
            ended.push(outliers);
        }
        self.open_if_risen(measurement.ns);

        for episode in &mut self.open {
            episode.add(&measurement);
            episode.forget_members_before(first_held);
        }
        self.open.retain(|episode| {
            !episode.is_start_of_capture() || episode.length <= MAX_FRAMES_AT_START
        });

        if self.level.len() == LEVEL_FRAMES {
            self.level.pop_front();
        }
        self.level.push_back(measurement);
        ended
    }

    /// Returns the spikes in the last few frames of a capture, which nothing follows.
    pub(super) fn end(&mut self) -> Vec<Outliers> {
        let mut ended = Vec::new();
        for episode in &mut self.open {
            if episode.is_start_of_capture() || episode.length > MAX_FRAMES_AT_END {
                continue;
            }
            let calm = episode.before.clone().into();
            if let Some(outliers) = Outliers::among(episode.members.drain(..), calm, self.factor) {
                ended.push(outliers);
            }
        }
        ended
    }

    /// Begins an episode if a time stands out from the present level.
    fn open_if_risen(&mut self, ns: i64) {
        // Working out the level is the costly part, and most frames are too short to need it.
        if ns <= MIN_EXCESS_NS || self.level.is_empty() {
            return;
        }
        let usual_ns = level_ns(&self.level);
        if stands_out(ns, usual_ns, self.factor) {
            self.open.push(Episode {
                before: std::mem::take(&mut self.level),
                usual_ns,
                ..Episode::default()
            });
        }
    }

    /// Closes every episode whose old level has come back, and returns the spikes in them.
    fn close_if_back(&mut self, ns: i64, ahead: impl Fn() -> Vec<Measurement>) -> Option<Outliers> {
        let factor = self.factor;
        let innermost = self.open.last()?;
        if !innermost.is_back(ns, factor) {
            return None;
        }

        let after_ns = level_ns(&ahead());
        let settled_ns = ns.max(after_ns);
        // The outermost episode that closes holds the members of all the others.
        let mut members = VecDeque::new();
        while let Some(episode) = self
            .open
            .pop_if(|episode| episode.is_back(settled_ns, factor))
        {
            members = episode.members;
            self.level = episode.before;
        }

        members.retain(|member| stands_out(member.ns, after_ns, factor));
        Outliers::among(members, self.level.clone().into(), factor)
    }

    /// Finds the spike at the start of a new level, as when loading a map is followed by playing it.
    fn cut_off_peak(&mut self, ns: i64, ahead: impl Fn() -> Vec<Measurement>) -> Option<Outliers> {
        let factor = self.factor;
        let episode = self.open.last_mut()?;
        let peak_ns = level_ns(&self.level);
        if !stands_out(peak_ns, ns, factor) {
            return None;
        }
        let after = ahead();
        if !stands_out(peak_ns, level_ns(&after), factor) {
            return None;
        }

        self.level.clear();
        let first_unsearched = episode
            .members
            .partition_point(|member| member.index < episode.searched_until);
        episode.searched_until = after[0].frame.index;
        let unsearched = episode.members.range(first_unsearched..).copied();
        Outliers::among(unsearched, after, factor)
    }
}
