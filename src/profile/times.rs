//! Sets of times, and their shape.

use serde::Serialize;

/// Times are sorted and counted once at least this many have been added.
const BATCH: usize = 8192;

/// A set of times, as how often each one occurs. A scope's calls take the same few thousand times
/// over and over, so an hour of them needs little memory, and its percentiles are still exact.
#[derive(Clone, Debug, Default)]
pub(crate) struct Times {
    /// Each time in nanoseconds, in rising order, and how often it occurs.
    counts: Vec<(i64, u64)>,
}

/// Takes times one by one.
#[derive(Clone, Default)]
pub(super) struct TimeCounter {
    counted: Times,
    pending_ns: Vec<i64>,
}

impl TimeCounter {
    pub(super) fn add(&mut self, time_ns: i64) {
        self.pending_ns.push(time_ns);
        // Merging goes over all that is counted, so it waits for as many new times.
        if self.pending_ns.len() >= BATCH.max(self.counted.counts.len()) {
            self.count_pending();
        }
    }

    pub(super) fn finish(mut self) -> Times {
        self.count_pending();
        self.counted
    }

    fn count_pending(&mut self) {
        self.counted.merge(Times::sorting(&mut self.pending_ns));
        self.pending_ns.clear();
    }
}

impl FromIterator<i64> for Times {
    fn from_iter<I: IntoIterator<Item = i64>>(times_ns: I) -> Self {
        Self::sorting(&mut Vec::from_iter(times_ns))
    }
}

impl Times {
    fn sorting(times_ns: &mut [i64]) -> Self {
        times_ns.sort_unstable();
        let runs = times_ns.chunk_by(i64::eq);
        Self {
            counts: runs.map(|run| (run[0], run.len() as u64)).collect(),
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.counts.extend(other.counts);
        // The stable sort merges two sorted halves in one pass.
        self.counts.sort_by_key(|&(time_ns, _)| time_ns);
        self.counts.dedup_by(|later, kept| {
            let is_same_time = later.0 == kept.0;
            if is_same_time {
                kept.1 += later.1;
            }
            is_same_time
        });
        self.counts.shrink_to_fit();
    }

    /// Each time in nanoseconds, in rising order, and how often it occurs.
    pub(super) fn counts(&self) -> &[(i64, u64)] {
        &self.counts
    }

    pub(super) fn count(&self) -> u64 {
        self.counts.iter().map(|&(_, count)| count).sum()
    }

    /// The shape of the times, or `None` if there are none.
    pub(crate) fn distribution(&self) -> Option<Distribution> {
        let count = self.count();
        let percentile_ms = |percent: u64| self.ms_at_rank((count * percent).div_ceil(100));
        Some(Distribution {
            min_ms: percentile_ms(0)?,
            p50_ms: percentile_ms(50)?,
            p95_ms: percentile_ms(95)?,
            p99_ms: percentile_ms(99)?,
            max_ms: percentile_ms(100)?,
            mean_ms: self.mean_of_slowest_ms(count),
            low_1pct_ms: self.mean_of_slowest_ms(count.div_ceil(100)),
        })
    }

    /// The shape of these times. Those that were kept only for being `slow` count only towards the
    /// maximum, unless there are no others.
    pub(super) fn distribution_beside(&self, slow: &Self) -> Option<Distribution> {
        match (self.distribution(), slow.distribution()) {
            (Some(typical), Some(slow)) => Some(Distribution {
                max_ms: typical.max_ms.max(slow.max_ms),
                ..typical
            }),
            (typical, slow) => typical.or(slow),
        }
    }

    fn ms_at_rank(&self, rank: u64) -> Option<f64> {
        let mut passed = 0;
        for &(time_ns, count) in &self.counts {
            passed += count;
            if passed >= rank {
                return Some(time_ns as f64 / 1e6);
            }
        }
        None
    }

    fn mean_of_slowest_ms(&self, how_many: u64) -> f64 {
        let mut left = how_many;
        let mut total_ns = 0;
        for &(time_ns, count) in self.counts.iter().rev() {
            let taken = count.min(left);
            total_ns += i128::from(time_ns) * i128::from(taken);
            left -= taken;
        }
        total_ns as f64 / 1e6 / how_many as f64
    }
}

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
        Times::sorting(&mut times_ns).distribution()
    }
}
