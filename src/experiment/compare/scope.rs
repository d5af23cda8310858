//! A comparison scope by scope.

use indexmap::IndexSet;
use serde::Serialize;

use super::Segment;
use crate::experiment::Estimate;
use crate::experiment::estimate::Evidence;
use crate::experiment::side::{Side, total};
use crate::format::{self, ms};

/// Reading the clock takes about this long, and some clocks count in steps of it. A scope's cost
/// is uncertain by that much a frame.
const CLOCK_RESOLUTION_MS: f64 = 100e-6;
/// A scope's cost is also uncertain by this much for each call.
const CALL_RESOLUTION_MS: f64 = 20e-6;

/// One scope on both sides.
#[derive(Clone, Debug, Serialize)]
pub struct ScopeComparison {
    /// The scope's name.
    pub name: String,
    /// B's cost over A's.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The scope's time a frame in A.
    pub a_ms: f64,
    /// The scope's time a frame in B.
    pub b_ms: f64,
}

impl ScopeComparison {
    /// The titles of [`cells`](Self::cells).
    pub(crate) const TITLES: [&str; 6] =
        ["scope", "verdict", "A ms", "B ms", "B / A", "99% interval"];

    /// Compares every scope that ran in the segments, the costliest first.
    pub(super) fn all(segments: &[Segment], evidence: Evidence) -> Vec<Self> {
        let costs = segments.iter().flat_map(|segment| &segment.costs);
        let names: IndexSet<&String> = costs.flat_map(|cost| cost.scopes.keys()).collect();
        let mut scopes: Vec<Self> = names
            .into_iter()
            .map(|name| Self::of(name, segments, evidence))
            .collect();

        let both_ms = |scope: &Self| scope.a_ms + scope.b_ms;
        scopes.sort_by(|one, other| both_ms(other).total_cmp(&both_ms(one)));
        Estimate::correct_together(scopes.iter_mut().map(|scope| &mut scope.estimate));
        scopes
    }

    fn of(name: &str, segments: &[Segment], evidence: Evidence) -> Self {
        let mut pairs = Vec::new();
        let mut frames = 0.0;
        let mut calls = 0.0;
        for segment in segments {
            let cost_on = |side: Side| {
                segment.costs[side]
                    .scopes
                    .get(name)
                    .copied()
                    .unwrap_or_default()
            };
            let a = cost_on(Side::A);
            let b = cost_on(Side::B);
            pairs.push([a.ms * segment.weight, b.ms * segment.weight]);
            frames += segment.costs[Side::A].frames * segment.weight;
            calls += a.calls.max(b.calls) * segment.weight;
        }

        let a_ms = total(&pairs, Side::A) / frames;
        let b_ms = total(&pairs, Side::B) / frames;
        let resolution_ms = CLOCK_RESOLUTION_MS + CALL_RESOLUTION_MS * calls / frames;
        let mut estimate = Estimate::of(&pairs, evidence);
        estimate.allow_for_resolution(a_ms, b_ms, resolution_ms);
        Self {
            name: name.into(),
            estimate,
            a_ms,
            b_ms,
        }
    }

    /// The scope's row of a table.
    pub(crate) fn cells(&self) -> Vec<String> {
        let ratio = self.estimate.ratio.map(format::ratio);
        let interval = self
            .estimate
            .interval
            .map(|ends| ends.map(format::ratio).join(" to "));
        vec![
            self.name.clone(),
            self.estimate.verdict.to_string(),
            ms(self.a_ms),
            ms(self.b_ms),
            ratio.unwrap_or_default(),
            interval.unwrap_or_default(),
        ]
    }
}
