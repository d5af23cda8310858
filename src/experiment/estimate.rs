//! From paired costs to a ratio, an interval and a verdict.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::side::{Side, total};
use super::timer::Timer;

/// The chance that an interval misses the true ratio.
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

/// One run of each side is enough to show a factor of this or more.
const FAR_SLOWER: f64 = 2.0;
/// The ratio of one run of each side is taken to be right within this factor.
const ONE_RUN_ERROR: f64 = 1.3;

/// These keep the t statistic finite when the pairs have no spread.
const LEAST_STANDARD_ERROR: f64 = 1e-12;
const MOST_T_STATISTIC: f64 = 1e6;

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
    /// What can be said of B against A.
    pub verdict: Verdict,
    /// The best guess at the ratio; `None` without data, or where A cost nothing.
    pub ratio: Option<f64>,
    /// The ratio's 99% interval; `None` with too little data.
    pub interval: Option<[f64; 2]>,
    /// Whether the slower side was stopped before it finished. The true ratio then lies beyond
    /// this one, and the interval is open at that end: 0, or the largest number there is.
    pub is_bound: bool,
    #[serde(skip)]
    p_value: f64,
}

/// Whether someone could have stopped on seeing a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// They could. A fixed-sample interval would flatter the result, so a confidence sequence is used.
    Interim,
    /// The experiment ran for as long as was planned.
    Final,
}

impl Stage {
    /// The stage of the last result of an experiment that ran on `timer`.
    pub(super) fn at_end(timer: &Timer) -> Self {
        if timer.was_cancelled() {
            Self::Interim
        } else {
            Self::Final
        }
    }
}

/// How the pairs were gathered.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    /// With fewer pairs there is no interval.
    pub min_pairs: usize,
    pub stage: Stage,
    /// A bias that all the pairs may share, as a share of the cost.
    pub common_bias: f64,
    /// Whether the pairs are of ticks that were run more than once.
    pub are_repeated: bool,
}

impl Verdict {
    /// Whether one side is surely cheaper than the other.
    pub(super) fn is_difference(self) -> bool {
        matches!(self, Self::Faster | Self::Slower)
    }
    /// The verdict on the log of a ratio, `effect`, that is known to within `margin`.
    fn of(effect: f64, margin: f64) -> Self {
        let size = effect.abs();
        if size > margin && size > SMALLEST_EFFECT {
            if effect < 0.0 {
                Self::Faster
            } else {
                Self::Slower
            }
        } else if size + margin < SAME_WITHIN {
            Self::Same
        } else {
            Self::Inconclusive
        }
    }
}

/// Half the width of the confidence sequence, on a log scale, after `count` pairs whose squared
/// deviations sum to `spread`.
fn sequence_margin(spread: f64, count: f64) -> f64 {
    let scale = spread + SEQUENCE_RHO;
    let log_term = (scale / (SEQUENCE_RHO * ALPHA * ALPHA)).ln();
    (scale * log_term).sqrt() / count
}

impl Estimate {
    /// The estimate from independent pairs of A's cost and B's. It is the ratio of their sums, so
    /// that rare, costly frames count in full.
    pub(super) fn of(pairs: &[[f64; 2]], evidence: Evidence) -> Self {
        let count = pairs.len() as f64;
        let a_mean = total(pairs, Side::A) / count;
        let b_mean = total(pairs, Side::B) / count;
        let ratio = b_mean / a_mean;
        let unsure = Self {
            ratio: if ratio.is_finite() { Some(ratio) } else { None },
            p_value: 1.0,
            ..Self::default()
        };
        if pairs.len() < evidence.min_pairs || a_mean + b_mean == 0.0 {
            return unsure;
        }
        if a_mean == 0.0 || b_mean == 0.0 {
            let verdict = if b_mean == 0.0 {
                Verdict::Faster
            } else {
                Verdict::Slower
            };
            return Self {
                verdict,
                p_value: 0.0,
                ..unsure
            };
        }

        // The sum of the squares of each pair's pull on the log of the ratio.
        let spread: f64 = pairs
            .iter()
            .map(|[a, b]| (b / b_mean - a / a_mean).powi(2))
            .sum();
        let effect = ratio.ln();
        let standard_error = (spread / (count - 1.0) / count).sqrt();
        let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("there are at least two pairs");

        let mut margin = student.inverse_cdf(1.0 - ALPHA / 2.0) * standard_error;
        if evidence.stage == Stage::Interim {
            margin = margin.max(sequence_margin(spread, count));
        }
        margin += evidence.common_bias;
        if evidence.are_repeated {
            margin += REPEAT_BIAS * effect.abs().min(1.0);
        }

        let t_statistic = effect.abs() / standard_error.max(LEAST_STANDARD_ERROR);
        Self {
            verdict: Verdict::of(effect, margin),
            interval: Some([(effect - margin).exp(), (effect + margin).exp()]),
            p_value: 2.0 * student.sf(t_statistic.min(MOST_T_STATISTIC)),
            ..unsure
        }
    }

    /// The estimate from one run of each side, in which `slow_side` took `factor` times the other's
    /// time, if that is too much to be chance.
    pub(super) fn far_slower(slow_side: Side, factor: f64) -> Option<Self> {
        if !factor.is_finite() || factor < FAR_SLOWER {
            return None;
        }
        let (verdict, ratio) = match slow_side {
            Side::A => (Verdict::Faster, factor.recip()),
            Side::B => (Verdict::Slower, factor),
        };
        Some(Self {
            verdict,
            ratio: Some(ratio),
            interval: Some([ratio / ONE_RUN_ERROR, ratio * ONE_RUN_ERROR]),
            ..Self::default()
        })
    }

    /// As [`far_slower`](Self::far_slower), for a slow side that was stopped before it finished.
    pub(super) fn far_slower_unfinished(slow_side: Side, factor: f64) -> Option<Self> {
        let mut estimate = Self::far_slower(slow_side, factor)?;
        estimate.take_as_lower_bound(slow_side);
        Some(estimate)
    }

    /// Says that `side` costs at least what was measured, so that only its being the slower can be known.
    pub(super) fn take_as_lower_bound(&mut self, side: Side) {
        match (&mut self.interval, side, self.verdict) {
            (Some([low, _]), Side::A, Verdict::Faster) => *low = 0.0,
            (Some([_, high]), Side::B, Verdict::Slower) => *high = f64::MAX,
            _ => {
                self.withhold();
                return;
            }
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

    /// The width of the interval on a log scale; infinite without one.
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

        // The surest are upheld, up to the first that fails the threshold for its rank.
        let count = estimates.len();
        let mut upheld = 0;
        while upheld < count && estimates[upheld].p_value <= ALPHA / (count - upheld) as f64 {
            upheld += 1;
        }

        for estimate in &mut estimates[upheld..] {
            if estimate.verdict != Verdict::Same {
                estimate.verdict = Verdict::Inconclusive;
            }
        }
    }

    /// Whether B is more than `percent` slower; `None` if that can be neither confirmed nor
    /// ruled out.
    pub fn is_slower_by(&self, percent: f64) -> Option<bool> {
        let [low, high] = self.interval?;
        let limit = 1.0 + percent / 100.0;
        if low > limit {
            Some(true)
        } else if high <= limit {
            Some(false)
        } else {
            None
        }
    }
}
