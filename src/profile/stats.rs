//! Statistics of a profile's frames, scopes and counters.

use std::convert::Infallible;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::recursion::OpenCalls;
use super::{Frame, Name, Profile, Visit};

/// The shape of a set of times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Distribution {
    pub mean_ms: f64,
    pub min_ms: f64,
    pub p50_ms: f64,
    pub p95_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
    /// The mean of the slowest 1%.
    pub low_1pct_ms: f64,
}

impl Distribution {
    /// The distribution of some times, or `None` if there are none. Percentiles are by nearest rank.
    pub fn of(mut times_ns: Vec<i64>) -> Option<Self> {
        if times_ns.is_empty() {
            return None;
        }
        times_ns.sort_unstable();

        let count = times_ns.len();
        let slowest_1pct_ns = &times_ns[count - count.div_ceil(100)..];
        Some(Self {
            mean_ms: mean_ms(&times_ns),
            min_ms: percentile_ms(&times_ns, 0),
            p50_ms: percentile_ms(&times_ns, 50),
            p95_ms: percentile_ms(&times_ns, 95),
            p99_ms: percentile_ms(&times_ns, 99),
            max_ms: percentile_ms(&times_ns, 100),
            low_1pct_ms: mean_ms(slowest_1pct_ns),
        })
    }

    /// The distribution of the times after the first `untypical_count`, which count only towards
    /// the maximum. If there are no later times, it is that of all.
    fn of_typical(mut times_ns: Vec<i64>, untypical_count: usize) -> Option<Self> {
        let max_ns = *times_ns.iter().max()?;
        if untypical_count < times_ns.len() {
            times_ns.drain(..untypical_count);
        }
        Some(Self {
            max_ms: max_ns as f64 / 1e6,
            ..Self::of(times_ns)?
        })
    }
}

fn mean_ms(times_ns: &[i64]) -> f64 {
    let total_ns: i128 = times_ns.iter().map(|&ns| i128::from(ns)).sum();
    total_ns as f64 / 1e6 / times_ns.len() as f64
}

fn percentile_ms(sorted_ns: &[i64], percent: usize) -> f64 {
    let rank = (sorted_ns.len() * percent).div_ceil(100).max(1);
    sorted_ns[rank - 1] as f64 / 1e6
}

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
    times_ns: Vec<i64>,
    /// How many of the first times are from frames that were kept only for being slow.
    untypical_count: usize,
    total_ns: i128,
    self_ns: i128,
}

impl Calls {
    /// The statistics of the calls, or `None` if there were none.
    fn into_stats(self, name: &str) -> Option<ScopeStats> {
        let count = self.times_ns.len();
        let call = Distribution::of_typical(self.times_ns, self.untypical_count)?;
        Some(ScopeStats {
            name: name.into(),
            count,
            total_ms: self.total_ns as f64 / 1e6,
            self_ms: self.self_ns.max(0) as f64 / 1e6,
            call,
        })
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
        let untypical_count = self
            .untypical_frames()
            .filter_map(|frame| time_ns(frame))
            .count();
        let times_ns = self.frames.iter().filter_map(|frame| time_ns(frame));
        Distribution::of_typical(times_ns.collect(), untypical_count)
    }

    /// The statistics of every scope, the largest total first.
    pub fn scope_stats(&self) -> Vec<ScopeStats> {
        let named_calls = self.names.iter().zip(self.calls_by_scope());
        let mut stats: Vec<ScopeStats> = named_calls
            .filter_map(|(name, calls)| calls.into_stats(name))
            .collect();
        stats.sort_by(|a, b| b.total_ms.total_cmp(&a.total_ms));
        stats
    }

    /// The calls of every scope, at the position of its name.
    fn calls_by_scope(&self) -> Vec<Calls> {
        let mut scopes = vec![Calls::default(); self.names.iter().len()];
        let mut open_calls = OpenCalls::default();
        let mut is_untypical = false;
        let Ok(()) = self.walk::<Infallible>(|visit| {
            match visit {
                Visit::Frame(frame) => is_untypical = frame.index < self.first_typical,
                Visit::Open(span, parent) => {
                    let calls = &mut scopes[span.name.0 as usize];
                    calls.times_ns.push(span.duration_ns);
                    if is_untypical {
                        calls.untypical_count += 1;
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
        scopes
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
