//! Spikes grouped by cause and period, in sentences.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Cause, Profile, Spike, SpikeFinder};
use crate::format::ms;

/// The spikes of one cause.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SpikeGroup {
    /// `scope`, `pool_growth`, `unscoped` or `stall`.
    pub cause: &'static str,
    /// The scope that took the time.
    pub scope: Option<String>,
    /// The pool that grew.
    pub pool: Option<String>,
    /// The frames from one to the next, if they come regularly.
    pub period: Option<u64>,
    /// The median of what the cause took.
    pub ms: f64,
    /// What it takes otherwise.
    pub usual_ms: f64,
    /// The frame of the largest.
    pub worst_frame: u64,
    /// The frame of each.
    pub frames: Vec<u64>,
    /// All that, in words.
    pub sentence: String,
}

/// The usual gap, if most gaps are near it. A stray hiccup in the same scope splits only one.
fn period_of(frames: &[u64]) -> Option<u64> {
    let mut gaps: Vec<u64> = frames.array_windows().map(|[from, to]| to - from).collect();
    gaps.sort_unstable();
    let usual = *gaps.get(gaps.len() / 2)?;
    let near = gaps.iter().filter(|gap| gap.abs_diff(usual) <= usual / 25).count();
    (usual > 1 && near >= 2 && near * 2 >= gaps.len()).then_some(usual)
}

impl SpikeGroup {
    /// Groups `spikes`, those that lose the most time first.
    pub fn of(spikes: &[Spike]) -> Vec<Self> {
        let mut by_cause = IndexMap::<&Cause, Vec<&Spike>>::new();
        spikes.iter().for_each(|spike| by_cause.entry(&spike.cause).or_default().push(spike));
        let lost_ms = |spikes: &[&Spike]| spikes.iter().map(|spike| spike.ms - spike.usual_ms).sum::<f64>();
        by_cause.sort_by(|_, a, _, b| lost_ms(b).total_cmp(&lost_ms(a)));
        by_cause.into_iter().map(|(cause, spikes)| Self::new(cause, spikes)).collect()
    }

    fn new(cause: &Cause, mut spikes: Vec<&Spike>) -> Self {
        let frames: Vec<u64> = spikes.iter().map(|spike| spike.frame).collect();
        spikes.sort_by(|a, b| a.ms.total_cmp(&b.ms));
        let (typical, worst_frame, period) =
            (spikes[spikes.len() / 2], spikes[spikes.len() - 1].frame, period_of(&frames));
        let when = match (period, frames.len()) {
            (Some(period), _) => format!("every {period} frames"),
            (None, 1) => format!("once, in frame {worst_frame}"),
            (None, count) => format!("{count} times, worst in frame {worst_frame}"),
        };
        let takes = format!("{} ms instead of {}", ms(typical.ms), ms(typical.usual_ms));
        let (cause, scope, pool, what) = match cause {
            Cause::Scope(scope) => ("scope", Some(scope), None, format!("`{scope}` takes {takes}")),
            Cause::PoolGrowth(scope, pool) => (
                "pool_growth",
                Some(scope),
                Some(pool),
                format!("the pool `{pool}` grows, and `{scope}` takes {takes}"),
            ),
            Cause::Unscoped => {
                ("unscoped", None, None, format!("the frame takes {takes}, and no one scope explains it"))
            }
            Cause::Stall => (
                "stall",
                None,
                None,
                format!("a stall outside the game: the work is as usual, but the frame comes after {takes}"),
            ),
        };
        let (scope, pool, sentence) = (scope.cloned(), pool.cloned(), format!("{when}, {what}"));
        Self { cause, scope, pool, period, ms: typical.ms, usual_ms: typical.usual_ms, worst_frame, frames, sentence }
    }
}

impl Profile {
    /// Its spikes, by cause.
    pub fn spikes(&self) -> Vec<SpikeGroup> {
        let mut finder = SpikeFinder::default();
        finder.update(self, true);
        SpikeGroup::of(&finder.spikes)
    }
}
