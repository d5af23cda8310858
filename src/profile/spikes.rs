//! Finds the frames that stand out from their neighbours, and what took the extra time.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Frame, Name, Profile};

/// Nobody sees a smaller spike, however far it stands out.
const LEAST_EXCESS_NS: i64 = 1_000_000;
const FRAMES_BEFORE: usize = 30;
/// Enough to tell a spike from the start of a heavier load.
const FRAMES_AFTER: usize = 9;
/// A slow frame delays the presentation of one of the next few.
const PRESENTATION_LAG: usize = 2;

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
}

/// One frame that stands out.
#[derive(Clone, Debug, PartialEq)]
pub struct Spike {
    /// The frame's index.
    pub frame: u64,
    /// Why.
    pub cause: Cause,
    /// What the cause took.
    pub ms: f64,
    /// What it takes in the frames around.
    pub usual_ms: f64,
}

/// Looks at each frame of a growing profile once.
#[derive(Clone, Debug, Default)]
pub struct SpikeFinder {
    next_index: u64,
    /// Those found so far, in order.
    pub spikes: Vec<Spike>,
}

impl Frame {
    /// The marker that says that a pool grew, which spikes are checked against.
    pub fn pool_growth_marker(pool: &str, from: usize, to: usize) -> String {
        format!("pool {pool} grew from {from} to {to}")
    }

    fn grown_pool(&self) -> Option<&str> {
        self.markers.iter().find_map(|marker| Some(marker.text.strip_prefix("pool ")?.rsplit_once(" grew from ")?.0))
    }
}

fn median(values: impl Iterator<Item = i64>) -> Option<i64> {
    let mut values: Vec<i64> = values.collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable(middle).1)
}

impl SpikeFinder {
    /// Judges the frames that have enough after them, or with `is_final` all that are left.
    pub fn update(&mut self, profile: &Profile, is_final: bool) {
        let frames = &profile.frames;
        let end = frames.len().saturating_sub(if is_final { 0 } else { FRAMES_AFTER });
        let first = frames.partition_point(|frame| frame.index < self.next_index).min(end);
        for (position, frame) in (first..).zip(frames.range(first..end)) {
            self.next_index = frame.index + 1;
            self.spikes.extend(Neighbourhood { profile, position }.spike());
        }
    }
}

struct Neighbourhood<'a> {
    profile: &'a Profile,
    position: usize,
}

impl Neighbourhood<'_> {
    fn sides(&self, before: usize, after: usize) -> [impl Iterator<Item = &Arc<Frame>>; 2] {
        let (frames, position) = (&self.profile.frames, self.position);
        [position.saturating_sub(before)..position, position + 1..frames.len().min(position + 1 + after)]
            .map(|side| frames.range(side))
    }

    /// A time and what is usual for it, if it is `factor` times that on both sides.
    fn excess(&self, time_ns: impl Fn(&Frame) -> Option<i64>, factor: f64) -> Option<(i64, i64)> {
        let own_ns = time_ns(&self.profile.frames[self.position]).filter(|ns| *ns > LEAST_EXCESS_NS)?;
        let stands_out =
            |usual_ns: i64| own_ns as f64 > usual_ns as f64 * factor && own_ns - usual_ns > LEAST_EXCESS_NS;
        let [before, after] =
            self.sides(FRAMES_BEFORE, FRAMES_AFTER).map(|side| side.filter_map(|frame| time_ns(frame)));
        let after_ns = median(after);
        if !after_ns.is_none_or(stands_out) {
            return None;
        }
        median(before).max(after_ns).filter(|&usual_ns| stands_out(usual_ns)).map(|usual_ns| (own_ns, usual_ns))
    }

    fn spike(&self) -> Option<Spike> {
        let frames = &self.profile.frames;
        // Where the frame rate is not the tick rate, frames differ by their ticks in any case.
        let ticks = |frame: &Frame| frame.ticks.as_ref().map(|ticks| ticks.end.saturating_sub(ticks.start));
        let like_work_ns = |frame: &Frame| (ticks(frame) == ticks(&frames[self.position])).then_some(frame.work_ns);
        let (cause, own_ns, usual_ns) = match self.excess(like_work_ns, 1.6) {
            Some((work_ns, usual_ns)) => {
                self.culprit(work_ns - usual_ns).unwrap_or((Cause::Unscoped, work_ns, usual_ns))
            }
            None => {
                let (interval_ns, usual_ns) = self.excess(|frame| frame.interval_ns, 1.8)?;
                let usual_work_ns =
                    median(self.sides(FRAMES_BEFORE, FRAMES_AFTER).into_iter().flatten().map(|frame| frame.work_ns))?;
                let recent = frames.range(self.position.saturating_sub(PRESENTATION_LAG)..=self.position);
                let extra_work_ns = recent.map(|frame| frame.work_ns - usual_work_ns).max()?;
                (extra_work_ns < (interval_ns - usual_ns) / 2).then_some((Cause::Stall, interval_ns, usual_ns))?
            }
        };
        Some(Spike {
            frame: frames[self.position].index,
            cause,
            ms: own_ns as f64 / 1e6,
            usual_ms: usual_ns as f64 / 1e6,
        })
    }

    /// The scope whose own time rose most, with its inclusive time here and usually.
    fn culprit(&self, excess_ns: i64) -> Option<(Cause, i64, i64)> {
        let frame = &self.profile.frames[self.position];
        let around: Vec<_> = self.sides(4, 3).into_iter().flatten().map(|frame| scope_times(frame)).collect();
        let usual = |name: Name, which: usize| {
            median(around.iter().map(|times| times.get(&name).map_or(0, |times| times[which]))).unwrap_or(0)
        };
        let rises: Vec<_> = scope_times(frame)
            .into_iter()
            .map(|(name, [own_ns, inclusive_ns])| (name, own_ns - usual(name, 0), inclusive_ns))
            .collect();
        let most_ns = rises.iter().map(|&(_, rise_ns, _)| rise_ns).max().filter(|&most_ns| most_ns > excess_ns / 4)?;
        // A scope that waits for another thread rises with the scope that it waits for, and is longer.
        let likely = rises.into_iter().filter(|&(_, rise_ns, _)| rise_ns >= most_ns / 5 * 4);
        let (name, _, inclusive_ns) = likely.min_by_key(|&(name, _, inclusive_ns)| (inclusive_ns, name))?;
        let scope = self.profile.names[name].to_owned();
        let cause = match frame.grown_pool() {
            Some(pool) => Cause::PoolGrowth(scope, pool.into()),
            None => Cause::Scope(scope),
        };
        Some((cause, inclusive_ns, usual(name, 1)))
    }
}

/// Each scope's self and inclusive time in one frame.
fn scope_times(frame: &Frame) -> FxHashMap<Name, [i64; 2]> {
    let mut times = FxHashMap::<Name, [i64; 2]>::default();
    for (span, self_ns) in
        frame.spans.iter().zip(frame.self_times_ns()).filter(|(span, _)| span.start_ns >= frame.start_ns)
    {
        let [own_ns, inclusive_ns] = times.entry(span.name).or_default();
        (*own_ns, *inclusive_ns) = (own_ns.saturating_add(self_ns), inclusive_ns.saturating_add(span.duration_ns));
    }
    times
}
