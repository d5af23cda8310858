//! Finds the frames that stand out, and what took the extra time.
//!
//! `episodes` says which frames stand out, `blame` why, and `groups` puts them into sentences.

mod blame;
mod episodes;
mod groups;
mod period;
mod times;
mod waits;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Frame, Profile};
use episodes::{Episodes, Measured, Raised};
pub use groups::SpikeGroup;
use times::Usual;

/// A frame is judged once this many have followed it.
const LOOK_AHEAD_FRAMES: usize = 30;
/// How many frames say whether the load has come back.
const FRAMES_AFTER: usize = 9;

/// What took a spike's extra time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// This scope.
    Scope(String),
    /// This scope, in a frame in which this pool grew.
    PoolGrowth(String, String),
    /// Work that no scope covers.
    Unscoped,
    /// The frame came late although its work was as usual.
    Stall,
    /// The frame came late because the GPU took long over its picture.
    Gpu,
    /// The thread was ready and not running.
    Machine,
    /// The thread was not running in this scope, and the trace does not say why.
    OffCpu(String),
}

/// One frame that stands out.
#[derive(Clone, Debug, PartialEq)]
pub struct Spike {
    /// The frame's index.
    pub frame: u64,
    /// Why.
    pub cause: Cause,
    /// The function that the samples blame, if there are samples.
    pub function: Option<String>,
    /// The scope of the main thread that waited for the cause, if that ran on another.
    pub waiting_scope: Option<String>,
    /// What the cause took.
    pub ms: f64,
    /// What it takes in the frames around.
    pub usual_ms: f64,
    /// How much of the frame's extra time its thread was kept off the processor.
    pub held_up_ms: f64,
}

impl Spike {
    /// The time lost.
    pub fn excess_ms(&self) -> f64 {
        self.ms - self.usual_ms
    }
}

/// A time of a frame that can stand out. Each is followed through the frames on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Measure {
    /// The work, as if the frame had run one tick: a frame that catches up is no spike.
    Work,
    /// The work of frames that ran no tick, as most do on a fast screen.
    WorkWithoutTicks,
    /// All that the main thread did, which in a trace may be more than the frame's own scope.
    Thread,
    /// The time since the last frame.
    Interval,
}

impl Measure {
    const ALL: [Self; 4] = [
        Self::Work,
        Self::WorkWithoutTicks,
        Self::Thread,
        Self::Interval,
    ];

    /// How many times its usual value it must be to stand out.
    fn factor(self) -> f64 {
        if self == Self::Interval { 1.8 } else { 1.6 }
    }

    fn of(self, profile: &Profile, frame: &Arc<Frame>) -> Option<Measured> {
        let ticks = times::tick_count(frame);
        let ns = match self {
            Self::Work if ticks == 1 => frame.work_ns,
            Self::Work if ticks > 1 => {
                let picture_ns = times::picture_ns(profile, frame);
                picture_ns + (frame.work_ns - picture_ns) / ticks
            }
            Self::WorkWithoutTicks if ticks == 0 => frame.work_ns,
            // A trace's last frame holds all that came after it, such as a frame that was cut off.
            Self::Thread
                if profile.main_thread.is_some() && frame.index + 1 < profile.range().end =>
            {
                times::thread_ns(profile, frame)
            }
            Self::Interval => frame.interval_ns?,
            _ => return None,
        };
        Some(Measured {
            frame: Arc::clone(frame),
            ns,
        })
    }
}

/// A frame that stands out and has not been explained yet.
#[derive(Clone, Debug)]
struct Suspect {
    frame: u64,
    measure: Measure,
    usual: Arc<Usual>,
}

/// Looks at each frame of a growing profile once.
#[derive(Clone, Debug)]
pub struct SpikeFinder {
    next_index: u64,
    /// One for each of [`Measure::ALL`].
    episodes: [Episodes; 4],
    suspects: VecDeque<Suspect>,
    spikes: BTreeMap<u64, Spike>,
}

impl Default for SpikeFinder {
    fn default() -> Self {
        Self {
            next_index: 0,
            episodes: Measure::ALL.map(|measure| Episodes::new(measure.factor())),
            suspects: VecDeque::new(),
            spikes: BTreeMap::new(),
        }
    }
}

/// What one call of [`SpikeFinder::update`] did.
#[derive(Default)]
pub struct Found {
    /// The spikes that are new. Those of a hitch come together, when it is over.
    pub spikes: Vec<Spike>,
    /// Whether it ran out of time before it had looked at every frame that it could.
    pub has_more: bool,
}

impl SpikeFinder {
    /// Those found so far, in order of frame.
    pub fn spikes(&self) -> impl DoubleEndedIterator<Item = &Spike> + ExactSizeIterator {
        self.spikes.values()
    }

    /// Forgets all but the `most` that lose the most time. Those that the machine caused go first.
    pub fn keep_largest(&mut self, most: usize) {
        if self.spikes.len() <= most {
            return;
        }
        let mut spikes: Vec<Spike> = std::mem::take(&mut self.spikes).into_values().collect();
        let weight = |spike: &Spike| {
            spike.excess_ms()
                * if spike.cause == Cause::Machine {
                    0.1
                } else {
                    1.0
                }
        };
        spikes.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        self.spikes = spikes
            .into_iter()
            .take(most)
            .map(|spike| (spike.frame, spike))
            .collect();
    }

    /// Judges the frames that have enough after them, or with `is_final` all that are left. It
    /// stops after about `allowed`, and goes on from there at the next call.
    pub fn update(&mut self, profile: &Profile, is_final: bool, allowed: Duration) -> Found {
        let began = Instant::now();
        let mut found = Found::default();
        let end = profile
            .frames
            .len()
            .saturating_sub(if is_final { 0 } else { LOOK_AHEAD_FRAMES });
        let mut position = profile
            .frames
            .partition_point(|frame| frame.index < self.next_index);
        loop {
            if let Some(suspect) = self.suspects.pop_front() {
                found.spikes.extend(self.explain(profile, &suspect));
            } else if position < end {
                position = self.look_at(profile, position);
            } else if !is_final || !self.end_episodes(profile) {
                return found;
            }
            if began.elapsed() > allowed {
                found.has_more = true;
                return found;
            }
        }
    }

    /// Returns the position of the next frame to look at.
    fn look_at(&mut self, profile: &Profile, position: usize) -> usize {
        let frame = &profile.frames[position];
        if frame.index < profile.first_typical && profile.range().end > profile.first_typical {
            self.look_at_slowest(profile);
            self.next_index = profile.first_typical;
            return profile
                .frames
                .partition_point(|frame| frame.index < profile.first_typical);
        }
        self.next_index = frame.index + 1;
        for (slot, measure) in Measure::ALL.into_iter().enumerate() {
            let Some(measured) = measure.of(profile, frame) else {
                continue;
            };
            let ahead = || {
                let frames = profile.frames.range(position..).take(LOOK_AHEAD_FRAMES);
                frames
                    .filter_map(|frame| measure.of(profile, frame))
                    .take(FRAMES_AFTER)
                    .collect()
            };
            for raised in self.episodes[slot].push(measured, ahead, profile.range().start) {
                self.suspect(profile, measure, raised);
            }
        }
        position + 1
    }

    /// Frames that were kept for being slow have no neighbours, so they are held against the typical ones.
    fn look_at_slowest(&mut self, profile: &Profile) {
        let measured = |frame: &Arc<Frame>| Measure::Work.of(profile, frame);
        let typical = profile.typical().frames;
        let calm = typical
            .iter()
            .step_by(typical.len().div_ceil(LOOK_AHEAD_FRAMES))
            .filter_map(measured)
            .collect();
        let slowest = profile
            .frames
            .iter()
            .take_while(|frame| frame.index < profile.first_typical);
        let candidates = slowest.map(|frame| (frame.index, frame.work_ns));
        if let Some(raised) = Raised::among(candidates, calm, Measure::Work.factor()) {
            self.suspect(profile, Measure::Work, raised);
        }
    }

    /// Returns whether that left anything to explain.
    fn end_episodes(&mut self, profile: &Profile) -> bool {
        for (slot, measure) in Measure::ALL.into_iter().enumerate() {
            for raised in self.episodes[slot].end() {
                self.suspect(profile, measure, raised);
            }
        }
        !self.suspects.is_empty()
    }

    fn suspect(&mut self, profile: &Profile, measure: Measure, raised: Raised) {
        let usual = Arc::new(Usual::of(profile, &raised.calm));
        for frame in raised.frames {
            self.suspects.push_back(Suspect {
                frame,
                measure,
                usual: Arc::clone(&usual),
            });
        }
    }

    fn explain(&mut self, profile: &Profile, suspect: &Suspect) -> Option<Spike> {
        let position = profile
            .frames
            .binary_search_by_key(&suspect.frame, |frame| frame.index)
            .ok()?;
        let case = blame::Case::new(profile, position, &suspect.usual);
        let spike = match suspect.measure {
            Measure::Work | Measure::WorkWithoutTicks => case.explain_work(),
            Measure::Thread => case.explain_thread()?,
            Measure::Interval => case.explain_lateness()?,
        };
        // A frame within a hitch is explained again when the hitch ends, against the level before it.
        if let Some(earlier) = self.spikes.get(&spike.frame) {
            let is_same_story = earlier.cause == spike.cause && spike.usual_ms < earlier.usual_ms;
            let was_vague = matches!(earlier.cause, Cause::Unscoped | Cause::Stall)
                && suspect.measure != Measure::Interval;
            if !is_same_story && !was_vague {
                return None;
            }
        }
        self.spikes.insert(spike.frame, spike.clone());
        Some(spike)
    }
}

impl Profile {
    /// Its spikes, by cause.
    pub fn spikes(&self) -> Vec<SpikeGroup> {
        let mut finder = SpikeFinder::default();
        finder.update(self, true, Duration::MAX);
        SpikeGroup::of(finder.spikes(), &self.range())
    }
}

/// The lower of the two middle values, or 0 of none.
fn median(values: impl IntoIterator<Item = i64>) -> i64 {
    let mut values: Vec<i64> = values.into_iter().collect();
    match values.len() {
        0 => 0,
        count => *values.select_nth_unstable((count - 1) / 2).1,
    }
}
