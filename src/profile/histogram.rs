//! A histogram of times, on a log scale.

use super::Times;

const BIN_COUNT: usize = 48;
/// The least width of a bin as a natural logarithm, about 0.2%, for times that are nearly all equal.
const MIN_LOG_WIDTH: f64 = 0.002;

/// How many times fall in each of some bins of equal width on a log scale.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Histogram {
    /// Each bin's lower and upper edge in milliseconds, and its count.
    pub bins: Vec<([f64; 2], usize)>,
}

impl Histogram {
    /// The histogram of some times. It has no bins if there are no times.
    pub(crate) fn of(times: &Times) -> Self {
        let counts = times.counts();
        let (Some(&(least_ns, _)), Some(&(most_ns, _))) = (counts.first(), counts.last()) else {
            return Self::default();
        };

        let log_least = log_ms(least_ns);
        let log_width = ((log_ms(most_ns) - log_least) / BIN_COUNT as f64).max(MIN_LOG_WIDTH);
        let edge_ms = |bin: usize| (log_least + log_width * bin as f64).exp();
        let mut bins: Vec<_> = (0..BIN_COUNT)
            .map(|bin| ([edge_ms(bin), edge_ms(bin + 1)], 0))
            .collect();

        for &(time_ns, occurrences) in counts {
            let bin = ((log_ms(time_ns) - log_least) / log_width) as usize;
            let (_, count) = &mut bins[bin.min(BIN_COUNT - 1)];
            *count += occurrences as usize;
        }
        Self { bins }
    }
}

/// The natural logarithm of a time in milliseconds, taking the time as at least a nanosecond.
fn log_ms(time_ns: i64) -> f64 {
    (time_ns.max(1) as f64 / 1e6).ln()
}
