//! Which frames stand out. An episode begins when a time jumps above its usual level. Its frames
//! are spikes if the time comes down again, however much later, and are a new level if it does not.

use std::collections::VecDeque;
use std::sync::Arc;

use super::median;
use crate::profile::Frame;

/// Nobody sees a smaller spike, however far it stands out.
pub(super) const LEAST_EXCESS_NS: i64 = 1_000_000;
/// The usual level is the median of this many frames.
const LEVEL_FRAMES: usize = 30;
/// A capture that is slow for longer than this from its first frame on began at a higher level.
const LONGEST_AT_START: usize = 30;
/// The same for one that is slow until its last.
const LONGEST_AT_END: usize = 3;

/// A frame, and the time of it that is being followed.
#[derive(Clone, Debug)]
pub(super) struct Measured {
    pub frame: Arc<Frame>,
    pub ns: i64,
}

fn level_ns<'a>(frames: impl IntoIterator<Item = &'a Measured>) -> i64 {
    median(frames.into_iter().map(|measured| measured.ns))
}

fn stands_out(ns: i64, usual_ns: i64, factor: f64) -> bool {
    ns as f64 > usual_ns as f64 * factor && ns - usual_ns > LEAST_EXCESS_NS
}

/// Frames that stand out, and the calm ones that they stand out from.
pub(super) struct Raised {
    pub frames: Vec<u64>,
    pub calm: Vec<Measured>,
}

impl Raised {
    /// Those of `candidates`, each an index and a time, that stand out from `calm`, if any do.
    pub fn among(
        candidates: impl IntoIterator<Item = (u64, i64)>,
        calm: Vec<Measured>,
        factor: f64,
    ) -> Option<Self> {
        let usual_ns = level_ns(&calm);
        let raised = candidates
            .into_iter()
            .filter(|&(_, ns)| stands_out(ns, usual_ns, factor));
        let frames: Vec<u64> = raised.map(|(index, _)| index).collect();
        if frames.is_empty() {
            None
        } else {
            Some(Self { frames, calm })
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Episode {
    /// The frames that it rose from. There are none at the start of a capture.
    before: VecDeque<Measured>,
    usual_ns: i64,
    /// The index and time of each of its frames, with those of the episodes within it.
    members: VecDeque<(u64, i64)>,
    /// Its frames below this index have been searched for a peak.
    searched_until: u64,
    /// The mean time of all its frames, and their count.
    mean_ns: f64,
    length: usize,
}

impl Episode {
    fn add(&mut self, measured: &Measured) {
        self.members.push_back((measured.frame.index, measured.ns));
        self.length += 1;
        self.mean_ns += (measured.ns as f64 - self.mean_ns) / self.length as f64;
    }

    /// A new level that only just stands out dips under the threshold now and then, so a time
    /// must also be nearer the old level than the episode's.
    fn is_back(&self, ns: i64, factor: f64) -> bool {
        !self.before.is_empty()
            && !stands_out(ns, self.usual_ns, factor)
            && (ns as f64) < self.mean_ns.midpoint(self.usual_ns as f64)
    }
}

/// Follows one time through the frames.
#[derive(Clone, Debug)]
pub(super) struct Episodes {
    factor: f64,
    /// The last frames at the present level.
    level: VecDeque<Measured>,
    /// Each rose from the one before it, so a spike is also found within a hitch or on a new level.
    open: Vec<Episode>,
}

impl Episodes {
    pub fn new(factor: f64) -> Self {
        Self {
            factor,
            level: VecDeque::new(),
            open: vec![Episode::default()],
        }
    }

    /// Takes in the next frame, and returns the spikes that it ends. `ahead` gives that frame and
    /// the next few. Frames below `first_held` are no longer in the profile.
    pub fn push(
        &mut self,
        measured: Measured,
        ahead: impl Fn() -> Vec<Measured>,
        first_held: u64,
    ) -> Vec<Raised> {
        let mut raised = Vec::from_iter(self.close_if_back(measured.ns, &ahead));
        raised.extend(self.cut_off_peak(measured.ns, &ahead));
        // Working out the level is the costly part, and most frames are too short to need it.
        if measured.ns > LEAST_EXCESS_NS && !self.level.is_empty() {
            let usual_ns = level_ns(&self.level);
            if stands_out(measured.ns, usual_ns, self.factor) {
                self.open.push(Episode {
                    before: std::mem::take(&mut self.level),
                    usual_ns,
                    ..Episode::default()
                });
            }
        }
        for episode in &mut self.open {
            episode.add(&measured);
            while episode
                .members
                .pop_front_if(|(index, _)| *index < first_held)
                .is_some()
            {}
        }
        self.open
            .retain(|episode| !episode.before.is_empty() || episode.length <= LONGEST_AT_START);
        if self.level.len() == LEVEL_FRAMES {
            self.level.pop_front();
        }
        self.level.push_back(measured);
        raised
    }

    /// The spikes in the last few frames of a capture, which nothing follows.
    pub fn end(&mut self) -> Vec<Raised> {
        let mut raised = Vec::new();
        for episode in &mut self.open {
            if !episode.before.is_empty() && episode.length <= LONGEST_AT_END {
                raised.extend(Raised::among(
                    episode.members.drain(..),
                    episode.before.clone().into(),
                    self.factor,
                ));
            }
        }
        raised
    }

    /// Closes every episode whose old level has come back.
    fn close_if_back(&mut self, ns: i64, ahead: impl Fn() -> Vec<Measured>) -> Option<Raised> {
        let factor = self.factor;
        if !self.open.last()?.is_back(ns, factor) {
            return None;
        }
        let after_ns = level_ns(&ahead());
        let mut members = VecDeque::new();
        while let Some(episode) = self
            .open
            .pop_if(|episode| episode.is_back(ns.max(after_ns), factor))
        {
            members = episode.members;
            self.level = episode.before;
        }
        members.retain(|&(_, ns)| stands_out(ns, after_ns, factor));

        Raised::among(members, self.level.clone().into(), factor)
    }

    /// Finds the spike at the start of a new level, as when loading a map is followed by playing it.
    fn cut_off_peak(&mut self, ns: i64, ahead: impl Fn() -> Vec<Measured>) -> Option<Raised> {
        let factor = self.factor;
        let episode = self.open.last_mut()?;
        let height_ns = level_ns(&self.level);
        if !stands_out(height_ns, ns, factor) {
            return None;
        }
        let after = ahead();
        let after_ns = level_ns(&after);
        if !stands_out(height_ns, after_ns, factor) {
            return None;
        }
        self.level.clear();
        let first = episode
            .members
            .partition_point(|&(index, _)| index < episode.searched_until);
        episode.searched_until = after[0].frame.index;
        Raised::among(episode.members.range(first..).copied(), after, factor)
    }
}
