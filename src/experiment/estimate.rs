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
        let unsure = Self { ratio: Some(b / a).filter(|ratio| ratio.is_finite()), p_value: 1.0, ..Self::default() };
        if pairs.len() < evidence.min_pairs || a + b == 0.0 {
            return unsure;
        }
        if a == 0.0 || b == 0.0 {
            return Self { verdict: if b == 0.0 { Verdict::Faster } else { Verdict::Slower }, p_value: 0.0, ..unsure };
        }
        // Each pair's pull on the log of the ratio.
        let spread: f64 = pairs.iter().map(|pair| (pair[1] / b - pair[0] / a).powi(2)).sum();
        let (effect, error) = ((b / a).ln(), (spread / (count - 1.0) / count).sqrt());
        let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("there are at least two pairs");
        let mut margin = student.inverse_cdf(1.0 - ALPHA / 2.0) * error;
        if evidence.is_interim {
            let scale = spread + SEQUENCE_RHO;
            margin = margin.max((scale * (scale / (SEQUENCE_RHO * ALPHA * ALPHA)).ln()).sqrt() / count);
        }
        margin += evidence.common_bias;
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
        Self { verdict, interval: Some([effect - margin, effect + margin].map(f64::exp)), p_value, ..unsure }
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
        for estimate in estimates.into_iter().skip(upheld).filter(|estimate| estimate.verdict != Verdict::Same) {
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
