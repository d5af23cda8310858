/// How many times fall in each of some bins of equal width on a log scale.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Histogram {
    /// Each bin's lower and upper edge in milliseconds, and its count.
    pub bins: Vec<([f64; 2], usize)>,
}

impl Histogram {
    const BINS: usize = 48;

    /// Of times in nanoseconds.
    pub fn of(times_ns: impl Iterator<Item = i64> + Clone) -> Self {
        let (Some(least_ns), Some(most_ns)) = (times_ns.clone().min(), times_ns.clone().max())
        else {
            return Self::default();
        };
        let log_ms = |ns: i64| (ns.max(1) as f64 / 1e6).ln();
        let (low, width) = (
            log_ms(least_ns),
            ((log_ms(most_ns) - log_ms(least_ns)) / Self::BINS as f64).max(0.002),
        );
        let edge = |bin: usize| (low + width * bin as f64).exp();
        let mut bins: Vec<_> = (0..Self::BINS)
            .map(|bin| ([edge(bin), edge(bin + 1)], 0))
            .collect();
        times_ns.for_each(|ns| {
            bins[(((log_ms(ns) - low) / width) as usize).min(Self::BINS - 1)].1 += 1
        });
        Self { bins }
    }
}
