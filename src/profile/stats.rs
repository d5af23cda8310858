use indexmap::IndexMap;
use serde::Serialize;

use super::{Frame, Profile, Visit};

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
    /// `None` for no times. Percentiles are by nearest rank.
    pub fn of(mut times_ns: Vec<i64>) -> Option<Self> {
        times_ns.sort_unstable();
        let len = times_ns.len();
        let percentile =
            |percent: usize| times_ns[(len * percent).div_ceil(100).max(1) - 1] as f64 / 1e6;
        let mean = |times_ns: &[i64]| total_ms(times_ns) / times_ns.len() as f64;
        (len > 0).then(|| Self {
            mean_ms: mean(&times_ns),
            min_ms: percentile(0),
            p50_ms: percentile(50),
            p95_ms: percentile(95),
            p99_ms: percentile(99),
            max_ms: percentile(100),
            low_1pct_ms: mean(&times_ns[len - len.div_ceil(100)..]),
        })
    }
}

fn total_ms(times_ns: &[i64]) -> f64 {
    times_ns.iter().map(|&ns| i128::from(ns)).sum::<i128>() as f64 / 1e6
}

/// One scope over all threads.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScopeStats {
    /// Its name.
    pub name: String,
    /// Its calls.
    pub count: usize,
    /// Their inclusive sum. A call inside another of the same name on its thread adds nothing.
    pub total_ms: f64,
    /// The same without the scopes inside it.
    pub self_ms: f64,
    /// The inclusive time of one call.
    #[serde(flatten)]
    pub call: Distribution,
}

/// One counter over the frames that have it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs, reason = "the names say it")]
pub struct CounterStats {
    pub mean: f64,
    pub max: f64,
    pub last: f64,
}

/// The calls of one scope, as they are gathered.
#[derive(Clone, Default)]
struct Calls {
    times_ns: Vec<i64>,
    /// How many of the first of those are from frames that were kept only for being slow.
    untypical: usize,
    total_ns: i128,
    self_ns: i128,
}

impl Distribution {
    /// Of the times after the first `untypical`, which count only towards the maximum.
    fn of_typical(mut times_ns: Vec<i64>, untypical: usize) -> Option<Self> {
        let max_ms = *times_ns.iter().max()? as f64 / 1e6;
        if untypical < times_ns.len() {
            times_ns.drain(..untypical);
        }
        Some(Self {
            max_ms,
            ..Self::of(times_ns)?
        })
    }
}

impl Profile {
    /// The cost of its frames.
    pub fn frame_stats(&self) -> Option<Distribution> {
        if self.is_unframed {
            return None;
        }
        self.distribution(|frame| Some(frame.work_ns))
    }

    /// The time between its presented frames, where that is known.
    pub fn interval_stats(&self) -> Option<Distribution> {
        self.distribution(|frame| frame.interval_ns)
    }

    fn distribution(&self, time_ns: impl Fn(&Frame) -> Option<i64>) -> Option<Distribution> {
        let slowest = self
            .frames
            .iter()
            .take_while(|frame| frame.index < self.first_typical);
        let untypical = slowest.filter_map(|frame| time_ns(frame)).count();
        Distribution::of_typical(
            self.frames
                .iter()
                .filter_map(|frame| time_ns(frame))
                .collect(),
            untypical,
        )
    }

    /// The calls of every scope, at the position of its name.
    fn calls_by_scope(&self) -> Vec<Calls> {
        let mut scopes = vec![Calls::default(); self.names.iter().len()];
        let mut open_calls = rustc_hash::FxHashMap::<_, u32>::default();
        let mut is_typical = true;
        let Ok(()) = self.walk::<std::convert::Infallible>(|visit| {
            match visit {
                Visit::Frame(frame) => is_typical = frame.index >= self.first_typical,
                Visit::Open(span, parent) => {
                    let duration_ns = i128::from(span.duration_ns);
                    let calls = &mut scopes[span.name.0 as usize];
                    calls.times_ns.push(span.duration_ns);
                    calls.untypical += usize::from(!is_typical);
                    calls.self_ns += duration_ns;
                    let open = open_calls.entry((span.thread, span.name)).or_default();
                    if *open == 0 {
                        calls.total_ns += duration_ns;
                    }
                    *open += 1;
                    if let Some(parent) = parent {
                        scopes[parent.name.0 as usize].self_ns -= duration_ns;
                    }
                }
                Visit::Close(span) => *open_calls.entry((span.thread, span.name)).or_insert(1) -= 1,
            }
            Ok(())
        });
        scopes
    }

    /// Every scope, the largest total first.
    pub fn scope_stats(&self) -> Vec<ScopeStats> {
        let mut stats = Vec::new();
        for (name, calls) in self.names.iter().zip(self.calls_by_scope()) {
            let count = calls.times_ns.len();
            if let Some(call) = Distribution::of_typical(calls.times_ns, calls.untypical) {
                let total_ms = calls.total_ns as f64 / 1e6;
                let self_ms = calls.self_ns.max(0) as f64 / 1e6;
                stats.push(ScopeStats {
                    name: name.into(),
                    count,
                    total_ms,
                    self_ms,
                    call,
                });
            }
        }
        stats.sort_by(|a, b| b.total_ms.total_cmp(&a.total_ms));
        stats
    }

    /// Every counter, in order of appearance.
    pub fn counter_stats(&self) -> IndexMap<String, CounterStats> {
        let mut counters = IndexMap::<_, (f64, CounterStats), rustc_hash::FxBuildHasher>::default();
        for sample in self.frames.iter().flat_map(|frame| &frame.counters) {
            let (count, stats) = counters.entry(sample.name).or_insert((
                0.0,
                CounterStats {
                    mean: 0.0,
                    max: sample.value,
                    last: 0.0,
                },
            ));
            *count += 1.0;
            *stats = CounterStats {
                mean: stats.mean + (sample.value - stats.mean) / *count,
                max: stats.max.max(sample.value),
                last: sample.value,
            };
        }
        counters
            .into_iter()
            .map(|(name, (_, stats))| (self.names[name].to_owned(), stats))
            .collect()
    }
}
