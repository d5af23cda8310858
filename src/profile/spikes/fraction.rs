//! Fractions of whole numbers of nanoseconds, in which thresholds are stated.

/// A ratio of two whole numbers.
#[derive(Clone, Copy)]
pub(super) struct Fraction {
    numerator: i64,
    denominator: i64,
}

impl Fraction {
    pub(super) const fn new(numerator: i64, denominator: i64) -> Self {
        Self {
            numerator,
            denominator,
        }
    }

    /// This fraction of a time. It divides first, because times from a file may be near overflow.
    pub(super) const fn of(self, time_ns: i64) -> i64 {
        time_ns / self.denominator * self.numerator
    }
}
