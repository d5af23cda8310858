//! A segment: one pair of measurements in a comparison.

use std::ops::Range;

use crate::experiment::cost::Cost;
use crate::experiment::side::Side;

/// Both sides' costs over the same ticks.
#[derive(Clone, Default)]
pub(in crate::experiment) struct Segment {
    pub ticks: Range<u64>,
    /// How many such stretches of the extent it stands for.
    pub weight: f64,
    /// The summed cost of A's frames, and of B's.
    pub costs: [Cost; 2],
    /// The cost of each of A's frames, and of each of B's.
    pub frames_ms: [Vec<f64>; 2],
    /// The side that was too slow to finish, whose cost is then only a lower bound.
    pub cut_side: Option<Side>,
}

impl Segment {
    /// What the segment says the two sides cost over the stretches that it stands for.
    pub(crate) fn weighted_ms(&self) -> [f64; 2] {
        self.costs
            .each_ref()
            .map(|cost| cost.limit_ms * self.weight)
    }
}
