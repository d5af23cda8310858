//! Statistics of a profile's frames, scopes and counters.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::recursion::OpenCalls;
use super::times::TimeCounter;
use super::{Distribution, Frame, Name, Profile, Times, Visit};
use crate::instrument::Cancel;

/// The statistics of one scope over all threads.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScopeStats {
    /// The scope's name.
    pub name: String,
    /// How many times the scope was called.
    pub count: usize,
    /// The inclusive time of all calls. A call inside another of the same name on its thread adds nothing.
    pub total_ms: f64,
    /// The time of all calls, without the scopes inside them.
    pub self_ms: f64,
    /// The distribution of the inclusive time of one call.
    #[serde(flatten)]
    pub call: Distribution,
}

/// The calls of one scope, as they are gathered.
#[derive(Clone, Default)]
struct Calls {
    typical: TimeCounter,
    /// The calls in frames that were kept only for being slow.
    untypical: TimeCounter,
    total_ns: i128,
    self_ns: i128,
}

impl Calls {
    /// The statistics and the times of the calls, or `None` if there were none.
    fn finish(self, name: &str) -> Option<(ScopeStats, Times)> {
        let mut times = self.typical.finish();
        let untypical = self.untypical.finish();
        let call = times.distribution_beside(&untypical)?;
        times.merge(untypical);
        let stats = ScopeStats {
            name: name.into(),
            count: times.count() as usize,
            total_ms: self.total_ns as f64 / 1e6,
            self_ms: self.self_ns.max(0) as f64 / 1e6,
            call,
        };
        Some((stats, times))
    }
}

/// The statistics of one counter over the frames that have it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct CounterStats {
    pub mean: f64,
    pub max: f64,
    pub last: f64,
}

/// The statistics of one counter, as its values are gathered.
struct RunningStats {
    count: f64,
    stats: CounterStats,
}

impl Default for RunningStats {
    fn default() -> Self {
        let stats = CounterStats {
            mean: 0.0,
            max: 0.0,
            last: 0.0,
        };
        Self { count: 0.0, stats }
    }
}

impl RunningStats {
    fn add(&mut self, value: f64) {
        if self.count == 0.0 {
            self.stats.max = value;
        }
        self.count += 1.0;
        self.stats.mean += (value - self.stats.mean) / self.count;
        self.stats.max = self.stats.max.max(value);
        self.stats.last = value;
    }
}

impl Profile {
    /// The distribution of the frames' cost, or `None` if the profile has no frames or marks none.
    pub fn frame_stats(&self) -> Option<Distribution> {
        if self.is_unframed {
            return None;
        }
        self.distribution(|frame| Some(frame.work_ns))
    }

    /// The distribution of the time between presented frames, where that is known.
    pub fn interval_stats(&self) -> Option<Distribution> {
        self.distribution(|frame| frame.interval_ns)
    }

    /// The distribution of one time over the frames that have it.
    fn distribution(&self, time_ns: impl Fn(&Frame) -> Option<i64>) -> Option<Distribution> {
        let first_typical = self.count_before(self.first_typical);
        let times_of = |positions| -> Times {
            let frames = self.frames.range(positions);
            frames.filter_map(|frame| time_ns(frame)).collect()
        };
        times_of(first_typical..self.frames.len()).distribution_beside(&times_of(0..first_typical))
    }

    /// The statistics of every scope, the largest total first.
    pub fn scope_stats(&self) -> Vec<ScopeStats> {
        let scopes = self.scope_stats_and_times(&Cancel::default());
        scopes.into_iter().map(|(stats, _)| stats).collect()
    }

    /// The statistics of every scope with the times of its calls, the largest total first. If it
    /// is cancelled, there are none.
    pub(crate) fn scope_stats_and_times(&self, cancel: &Cancel) -> Vec<(ScopeStats, Times)> {
        let calls = self.calls_by_scope(cancel).unwrap_or_default();
        let named_calls = self.names.iter().zip(calls);
        let mut scopes: Vec<_> = named_calls
            .filter_map(|(name, calls)| calls.finish(name))
            .collect();
        scopes.sort_by(|(a, _), (b, _)| b.total_ms.total_cmp(&a.total_ms));
        scopes
    }

    /// The calls of every scope, at the position of its name, unless it is cancelled.
    fn calls_by_scope(&self, cancel: &Cancel) -> Option<Vec<Calls>> {
        let mut scopes = vec![Calls::default(); self.names.iter().len()];
        let mut open_calls = OpenCalls::default();
        let mut is_untypical = false;
        let walked = self.walk(|visit| {
            match visit {
                Visit::Frame(_) if cancel.is_raised() => return Err(()),
                Visit::Frame(frame) => is_untypical = frame.index < self.first_typical,
                Visit::Open(span, parent) => {
                    let calls = &mut scopes[span.name.0 as usize];
                    if is_untypical {
                        calls.untypical.add(span.duration_ns);
                    } else {
                        calls.typical.add(span.duration_ns);
                    }

                    let duration_ns = i128::from(span.duration_ns);
                    let is_outermost_call = open_calls.open(span);
                    if is_outermost_call {
                        calls.total_ns += duration_ns;
                    }

                    calls.self_ns += duration_ns;
                    if let Some(parent) = parent {
                        scopes[parent.name.0 as usize].self_ns -= duration_ns;
                    }
                }
                Visit::Close(span) => open_calls.close(span),
            }
            Ok(())
        });
        walked.ok()?;
        Some(scopes)
    }

    /// The statistics of every counter, in order of appearance.
    pub fn counter_stats(&self) -> IndexMap<String, CounterStats> {
        let mut counters = IndexMap::<Name, RunningStats, FxBuildHasher>::default();
        for sample in self.frames.iter().flat_map(|frame| &frame.counters) {
            counters.entry(sample.name).or_default().add(sample.value);
        }
        counters
            .into_iter()
            .map(|(name, running)| (self.names[name].to_owned(), running.stats))
            .collect()
    }
}
