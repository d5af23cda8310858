use indexmap::IndexMap;
use serde::Serialize;

use super::{Profile, Visit};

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
        let percentile = |percent: usize| times_ns[(len * percent).div_ceil(100).max(1) - 1] as f64 / 1e6;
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
    /// Their inclusive sum.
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

impl Profile {
    /// The cost of its frames.
    pub fn frame_stats(&self) -> Option<Distribution> {
        Distribution::of(self.frames.iter().filter(|_| !self.is_unframed).map(|frame| frame.work_ns).collect())
    }

    /// The time between its presented frames, where that is known.
    pub fn interval_stats(&self) -> Option<Distribution> {
        Distribution::of(self.frames.iter().filter_map(|frame| frame.interval_ns).collect())
    }

    /// Every scope, the largest total first.
    pub fn scope_stats(&self) -> Vec<ScopeStats> {
        let mut scopes = vec![(Vec::new(), 0.0); self.names.iter().len()];
        let Ok(()) = self.walk::<std::convert::Infallible>(|visit| {
            if let Visit::Open(span, parent) = visit {
                let (times_ns, self_total_ns) = &mut scopes[span.name.0 as usize];
                times_ns.push(span.duration_ns);
                *self_total_ns += span.duration_ns as f64;
                parent.iter().for_each(|parent| scopes[parent.name.0 as usize].1 -= span.duration_ns as f64);
            }
            Ok(())
        });
        let stats = self.names.iter().zip(scopes).filter_map(|(name, (times_ns, self_ns))| {
            let (count, total_ms) = (times_ns.len(), total_ms(&times_ns));
            Some(ScopeStats {
                call: Distribution::of(times_ns)?,
                name: name.into(),
                count,
                total_ms,
                self_ms: self_ns.max(0.0) / 1e6,
            })
        });
        let mut stats: Vec<_> = stats.collect();
        stats.sort_by(|a, b| b.total_ms.total_cmp(&a.total_ms));
        stats
    }

    /// Every counter, in order of appearance.
    pub fn counter_stats(&self) -> IndexMap<String, CounterStats> {
        let mut counters = IndexMap::<_, (f64, CounterStats), rustc_hash::FxBuildHasher>::default();
        for sample in self.frames.iter().flat_map(|frame| &frame.counters) {
            let (count, stats) =
                counters.entry(sample.name).or_insert((0.0, CounterStats { mean: 0.0, max: sample.value, last: 0.0 }));
            *count += 1.0;
            *stats = CounterStats {
                mean: stats.mean + (sample.value - stats.mean) / *count,
                max: stats.max.max(sample.value),
                last: sample.value,
            };
        }
        counters.into_iter().map(|(name, (_, stats))| (self.names[name].to_owned(), stats)).collect()
    }
}
