//! The result of a comparison, and what it may claim.

use serde::Serialize;

use super::{ScopeComparison, Segment, SideFigures, Stretch};
use crate::experiment::estimate::Evidence;
use crate::experiment::side::Side;
use crate::experiment::{Coverage, Difference, Estimate, Switching, Verdict};

/// B against A, as `compare --json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Comparison {
    /// The version of these fields.
    pub format: u32,
    /// B's frame cost over A's.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The ticks that the comparison speaks for.
    pub coverage: Coverage,
    /// Where each side is the cheaper, if they trade places.
    pub stretches: Vec<Stretch>,
    /// Whether no picture was rendered, so that uploading and GPU time are left out.
    pub cpu_only: bool,
    /// Whether the sides differ in a knob that draws.
    #[serde(skip)]
    pub(in crate::experiment) touches_drawing: bool,
    /// Whether the sides differ only in the GPU's work, which was not measured.
    #[serde(skip)]
    pub(in crate::experiment) needs_gpu: bool,
    /// Whether the states agree; `None` if the workloads differ, or if no difference was found but
    /// not every tick was checked.
    pub same_state: Option<bool>,
    /// The first tick after which the states differ.
    pub first_divergence: Option<u64>,
    /// What differs in the states after that tick.
    pub divergence: Option<Difference>,
    /// Whether the two sides were given different amounts to do.
    pub different_workload: bool,
    /// The time that the comparison took.
    pub seconds: f64,
    /// How many independent pairs are behind the interval.
    pub segments: usize,
    /// How many ticks had their hashes compared.
    pub ticks_checked: u64,
    /// How the knobs were switched, for a game that cannot be run twice. Its ticks are then frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub switching: Option<Switching>,
    /// For two builds, the share by which the interval is widened for the layout of their code and memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout_allowance: Option<f64>,
    /// For two builds, what of their states was not compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fields_note: Option<String>,
    /// Every scope, the costliest first.
    pub scopes: Vec<ScopeComparison>,
    /// Side A's settings and frames.
    pub a: SideFigures,
    /// Side B's settings and frames.
    pub b: SideFigures,
}

impl Comparison {
    /// The present value of [`format`](Self::format).
    pub(in crate::experiment) const FORMAT: u32 = 1;

    pub(in crate::experiment) fn figures_mut(&mut self, side: Side) -> &mut SideFigures {
        match side {
            Side::A => &mut self.a,
            Side::B => &mut self.b,
        }
    }

    /// Sets the estimate, each side's figures and the scopes from the segments. A side that was cut
    /// short gets no figures, and there are then no scopes.
    pub(in crate::experiment) fn estimate_from(
        &mut self,
        segments: &[Segment],
        evidence: Evidence,
        budgets_ms: [f64; 2],
    ) {
        let pairs: Vec<[f64; 2]> = segments.iter().map(Segment::weighted_ms).collect();
        self.segments = segments.len();
        self.estimate = Estimate::of(&pairs, evidence);

        for side in Side::BOTH {
            let was_cut = segments
                .iter()
                .any(|segment| segment.cut_side == Some(side));
            // A run of another build gives only its total.
            let has_each_frame = segments
                .iter()
                .all(|segment| segment.frames_ms[side].len() as f64 == segment.costs[side].frames);
            if was_cut {
                self.estimate.take_as_lower_bound(side);
            } else if has_each_frame {
                self.figures_mut(side)
                    .sum_up(segments, side, budgets_ms[side]);
            }
        }

        if segments.iter().all(|segment| segment.cut_side.is_none()) {
            self.scopes = ScopeComparison::all(segments, evidence);
        }
    }

    /// Records what comparing the states found. The coverage must be set first.
    pub(in crate::experiment) fn set_states(
        &mut self,
        ticks_checked: u64,
        divergence: Option<Difference>,
    ) {
        self.ticks_checked = ticks_checked;
        self.first_divergence = divergence.as_ref().map(|difference| difference.tick);
        self.same_state = match divergence {
            Some(_) => Some(false),
            None if ticks_checked > 0 && ticks_checked >= self.coverage.ticks => Some(true),
            None => None,
        };
        self.divergence = divergence;
    }

    fn has_run_through(&self, side: &SideFigures) -> bool {
        side.ticks_run >= self.coverage.ticks
    }

    /// A side may have a costly tick anywhere that it has not been, so only one that ran them all
    /// can be called the cheaper, or as cheap.
    pub(super) fn withhold_unsupported_verdict(&mut self) {
        let is_a_through = self.has_run_through(&self.a);
        let is_b_through = self.has_run_through(&self.b);
        let is_supported = |verdict: Verdict| match verdict {
            Verdict::Faster => is_b_through,
            Verdict::Slower => is_a_through,
            Verdict::Same | Verdict::Inconclusive => is_a_through && is_b_through,
        };

        if self.needs_gpu || !is_supported(self.estimate.verdict) {
            self.estimate.withhold();
        }
        for scope in &mut self.scopes {
            if !is_supported(scope.estimate.verdict) {
                scope.estimate.withhold();
            }
        }
    }

    /// Whether B is more than `percent` slower; `None` if that can be neither confirmed nor ruled out.
    pub fn is_slower_by(&self, percent: f64) -> Option<bool> {
        let is_slower = self.estimate.is_slower_by(percent)?;
        let cheaper = if is_slower { &self.a } else { &self.b };
        if self.has_run_through(cheaper) {
            Some(is_slower)
        } else {
            None
        }
    }

    /// Whether B is surely cheaper, played the same as far as that was checked, and misses no more frames.
    pub fn is_clear_win(&self) -> bool {
        self.estimate.verdict == Verdict::Faster
            && self.divergence.is_none()
            && self.ticks_checked > 0
            && (self.a.frame.is_none() || self.b.over_budget <= self.a.over_budget)
    }
}
