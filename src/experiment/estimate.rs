//! From paired costs to a ratio, an interval and a verdict.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// One less the confidence of every interval.
const ALPHA: f64 = 0.01;
/// A smaller difference is not called one, however sure.
const SMALLEST_EFFECT: f64 = 0.005;
/// "The same" needs the whole interval within this.
const SAME_WITHIN: f64 = 0.02;
/// The scale at which the confidence sequence is tightest.
const SEQUENCE_RHO: f64 = 0.002;

/// Ticks that are run again find the processor's caches and branch history trained on them, which
/// helps different code by different amounts. The interval widens by this share of the log of the
/// ratio, up to a log of one.
const REPEAT_BIAS: f64 = 0.06;
/// A single run is noisy, so it moves an interval's end by at most this share of the log of the ratio.
const MOST_FROM_ONE_RUN: f64 = 0.25;

/// One run of each side is enough to show a factor of this or more, and is taken to be right within the second.
const FAR_SLOWER: f64 = 2.0;
const ONE_RUN_ERROR: f64 = 1.3;

/// What can be said of B against A.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Verdict {
    Faster,
    Slower,
    Same,
    #[default]
    Inconclusive,
}

/// B's cost over A's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    /// What can be said of it.
    pub verdict: Verdict,
    /// The best guess; `None` without data, or where A cost nothing.
    pub ratio: Option<f64>,
    /// Its 99% interval; `None` with too little data.
    pub interval: Option<[f64; 2]>,
    /// Whether the slower side was stopped before it finished. The true ratio then lies beyond
    /// this one, and the interval is open at that end: 0, or the largest number there is.
    pub is_bound: bool,
    #[serde(skip)]
    p_value: f64,
}

/// How the pairs were gathered.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub min_pairs: usize,
    /// Whether someone could have stopped on seeing this result. A fixed-sample interval would
    /// then flatter it, so a confidence sequence is used.
    pub is_interim: bool,
    /// A bias that all the pairs may share, as a share of the cost.
    pub common_bias: f64,
}

impl Estimate {
    /// From independent pairs of (A's cost, B's cost). It is the ratio of their sums, so that
    /// rare, costly frames count in full.
    pub(super) fn of(pairs: &[[f64; 2]], evidence: Evidence) -> Self {
        let count = pairs.len() as f64;
        let [a, b] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / count);
        let unsure = Self {
            ratio: Some(b / a).filter(|ratio| ratio.is_finite()),
            p_value: 1.0,
            ..Self::default()
        };
        if pairs.len() < evidence.min_pairs || a + b == 0.0 {
            return unsure;
        }
        if a == 0.0 || b == 0.0 {
            return Self {
                verdict: if b == 0.0 {
                    Verdict::Faster
                } else {
                    Verdict::Slower
                },
                p_value: 0.0,
                ..unsure
            };
        }
        // Each pair's pull on the log of the ratio.
        let spread: f64 = pairs
            .iter()
            .map(|pair| (pair[1] / b - pair[0] / a).powi(2))
            .sum();
        let (effect, error) = ((b / a).ln(), (spread / (count - 1.0) / count).sqrt());
        let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("there are at least two pairs");
        let mut margin = student.inverse_cdf(1.0 - ALPHA / 2.0) * error;
        if evidence.is_interim {
            let scale = spread + SEQUENCE_RHO;
            margin =
                margin.max((scale * (scale / (SEQUENCE_RHO * ALPHA * ALPHA)).ln()).sqrt() / count);
        }
        margin += evidence.common_bias + REPEAT_BIAS * effect.abs().min(1.0);
        let verdict = match effect.abs() {
            size if size > margin && size > SMALLEST_EFFECT => {
                if effect < 0.0 {
                    Verdict::Faster
                } else {
                    Verdict::Slower
                }
            }
            size if size + margin < SAME_WITHIN => Verdict::Same,
            _ => Verdict::Inconclusive,
        };
        let p_value = 2.0 * student.sf((effect.abs() / error.max(1e-12)).min(1e6));
        Self {
            verdict,
            interval: Some([effect - margin, effect + margin].map(f64::exp)),
            p_value,
            ..unsure
        }
    }

    /// From one run of each side, in which `slow_side` took `factor` times the other's time, if
    /// that is too much to be chance.
    pub(super) fn far_slower(slow_side: usize, factor: f64, has_finished: bool) -> Option<Self> {
        if !factor.is_finite() || factor < FAR_SLOWER {
            return None;
        }
        let (verdict, ratio) = if slow_side == 1 {
            (Verdict::Slower, factor)
        } else {
            (Verdict::Faster, factor.recip())
        };
        let interval = Some([ratio / ONE_RUN_ERROR, ratio * ONE_RUN_ERROR]);
        let mut estimate = Self {
            verdict,
            ratio: Some(ratio),
            interval,
            ..Self::default()
        };
        if !has_finished {
            estimate.take_as_lower_bound(slow_side);
        }
        Some(estimate)
    }

    /// Says that `side` costs at least what was measured, so that only its being the slower can be known.
    pub(super) fn take_as_lower_bound(&mut self, side: usize) {
        match (&mut self.interval, side, self.verdict) {
            (Some([low, _]), 0, Verdict::Faster) => *low = 0.0,
            (Some([_, high]), 1, Verdict::Slower) => *high = f64::MAX,
            _ => return self.withhold(),
        }
        self.is_bound = true;
    }

    /// Moves one end of the interval by as much as the ratio of one whole run of each side differs.
    pub(super) fn allow_for_whole_runs(&mut self, whole_ratio: f64) {
        let (Some(ratio), Some([low, high])) = (self.ratio, &mut self.interval) else {
            return;
        };
        let most = MOST_FROM_ONE_RUN * ratio.ln().abs();
        let gap = (whole_ratio / ratio).ln();
        if gap < 0.0 {
            *low *= gap.max(-most).exp();
        } else if gap > 0.0 {
            *high *= gap.min(most).exp();
        }
        if *low <= 1.0 && *high >= 1.0 && self.verdict != Verdict::Same {
            self.verdict = Verdict::Inconclusive;
        }
    }

    /// The width of its interval on a log scale; infinite without one.
    pub(super) fn width(&self) -> f64 {
        self.interval
            .map_or(f64::INFINITY, |[low, high]| (high / low).ln())
    }

    /// Takes back the verdict and the interval.
    pub(super) fn withhold(&mut self) {
        *self = Self {
            ratio: self.ratio,
            p_value: 1.0,
            ..Self::default()
        };
    }

    /// Widens the interval by what the clock cannot resolve, and takes back a verdict that rests on less.
    pub(super) fn allow_for_resolution(&mut self, a_ms: f64, b_ms: f64, resolution_ms: f64) {
        let mut is_resolved = (a_ms - b_ms).abs() > resolution_ms;
        if let Some([low, high]) = &mut self.interval {
            let error = 1.0 + resolution_ms / a_ms.min(b_ms);
            *low /= error;
            *high *= error;
            is_resolved = match self.verdict {
                Verdict::Same => low.ln() > -SAME_WITHIN && high.ln() < SAME_WITHIN,
                _ => *low > 1.0 || *high < 1.0,
            };
        }
        if !is_resolved {
            self.verdict = Verdict::Inconclusive;
        }
    }

    /// Holm's correction: among many scopes, some would differ by luck alone.
    pub(super) fn correct_together<'a>(estimates: impl Iterator<Item = &'a mut Self>) {
        let mut estimates: Vec<_> = estimates.collect();
        estimates.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
        let count = estimates.len();
        let upheld = estimates
            .iter()
            .enumerate()
            .take_while(|(rank, estimate)| estimate.p_value <= ALPHA / (count - rank) as f64)
            .count();
        for estimate in estimates
            .into_iter()
            .skip(upheld)
            .filter(|estimate| estimate.verdict != Verdict::Same)
        {
            estimate.verdict = Verdict::Inconclusive;
        }
    }

    /// Whether B is more than `percent` slower; `None` if that can be neither confirmed nor
    /// ruled out.
    pub fn is_slower_by(&self, percent: f64) -> Option<bool> {
        let ([low, high], limit) = (self.interval?, 1.0 + percent / 100.0);
        (low > limit || high <= limit).then_some(low > limit)
    }
}
