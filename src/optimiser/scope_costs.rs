//! What one scope would cost at other levels, learnt from what past changes did.
//!
//! A scope's time is its load times one factor for each lever that names it. Each step between
//! two levels has a log factor with a variance, which a Kalman update corrects after a change.

use std::collections::{BTreeSet, VecDeque};

use super::Lever;

/// The declared costs may well be wrong by a factor of two.
const PRIOR_VARIANCE: f64 = 0.3;
/// Real factors drift with the load, so no estimate becomes final.
const DRIFT_VARIANCE: f64 = 0.002;
/// No measurement is trusted more than this, however steady its frames were.
const MIN_MEASUREMENT_VARIANCE: f64 = 1e-4;
/// The variance assumed of a scope's relative time when only one frame shows it.
const SINGLE_FRAME_VARIANCE: f64 = 0.02;
/// A result whose squared error is more than this many variances is given less weight.
const OUTLIER_VARIANCES: f64 = 6.0;
/// A declared cost counts as at least this, so that every factor has a logarithm.
const MIN_DECLARED_COST: f64 = 0.01;
/// How many frames before a change its result is compared with. Only the frames that prompted the
/// change are sure to have had its load.
const FRAMES_BEFORE_CHANGE: usize = 2;

/// How much a scope's time grows when one lever goes up one level.
#[derive(Clone, Copy, Debug)]
struct Step {
    lever: usize,
    /// The step leads from this level to the next.
    level: usize,
    log_factor: f64,
    /// The variance of `log_factor`.
    variance: f64,
    /// How far going down this step raised `log_factor`, until going back up has confirmed that.
    /// The frames that prompted a change may have been a hiccup, which would have passed anyway.
    unconfirmed_rise: f64,
    /// Whether the step has been measured going up.
    is_confirmed: bool,
}

impl Step {
    /// Whether the step's lever has yet to climb it at `levels`.
    fn is_above(&self, levels: &[usize]) -> bool {
        self.level >= levels[self.lever]
    }

    /// Whether a change of levels goes up this step.
    fn is_climbed(&self, from: &[usize], to: &[usize]) -> bool {
        self.is_above(from) && !self.is_above(to)
    }

    /// Is 1 if a change of levels goes up this step, -1 if it goes down it, and otherwise 0.
    fn direction(&self, from: &[usize], to: &[usize]) -> f64 {
        match (self.is_above(from), self.is_above(to)) {
            (true, false) => 1.0,
            (false, true) => -1.0,
            _ => 0.0,
        }
    }

    /// Applies the Kalman update for a change that crossed this step in `direction`, and whose log
    /// factor was `error` more than expected.
    fn correct(&mut self, direction: f64, error: f64, total_variance: f64) {
        let correction = direction * self.variance / total_variance * error;
        if direction > 0.0 {
            self.unconfirmed_rise = 0.0;
            self.is_confirmed = true;
        } else if !self.is_confirmed {
            self.unconfirmed_rise += correction.max(0.0);
        }

        self.log_factor = (self.log_factor + correction).max(0.0);
        let remaining_variance = self.variance * (1.0 - self.variance / total_variance);
        self.variance = remaining_variance + DRIFT_VARIANCE + self.unconfirmed_rise.powi(2);
    }
}

/// The recent load of one scope, and how each lever that names it scales its time.
#[derive(Clone, Debug)]
pub(super) struct ScopeCosts {
    pub name: String,
    steps: Vec<Step>,
    /// The last frames' times, scaled to the highest levels, oldest first.
    pub loads_ms: VecDeque<f64>,
    /// The scope's unscaled times just before the last change.
    before_ms: Vec<f64>,
}

impl ScopeCosts {
    /// A scope that no lever affects yet.
    pub(super) fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            steps: Vec::new(),
            loads_ms: VecDeque::new(),
            before_ms: Vec::new(),
        }
    }

    /// Adds a step between each two levels of the lever at `index`, from its declared costs.
    pub(super) fn add_lever(&mut self, index: usize, lever: &Lever) {
        for (level, costs) in lever.costs.windows(2).enumerate() {
            let lower_cost = costs[0].max(MIN_DECLARED_COST);
            let upper_cost = costs[1].max(MIN_DECLARED_COST);
            self.steps.push(Step {
                lever: index,
                level,
                log_factor: (upper_cost / lower_cost).ln(),
                variance: PRIOR_VARIANCE,
                unconfirmed_rise: 0.0,
                is_confirmed: false,
            });
        }
    }

    /// Whether this scope stands for the GPU's time.
    pub(super) fn is_gpu(&self) -> bool {
        self.name == Lever::GPU
    }

    /// The scope's time at `levels`, as a share of its time at the highest levels.
    pub(super) fn factor(&self, levels: &[usize]) -> f64 {
        let steps_above = self.steps.iter().filter(|step| step.is_above(levels));
        let log_factor: f64 = steps_above.map(|step| step.log_factor).sum();
        (-log_factor).exp()
    }

    /// The [`factor`](Self::factor) at `levels`, lowered by the doubt about the steps that lead up
    /// to them from `present`. `tried` holds each lever and level that has been in use.
    pub(super) fn optimistic_factor(
        &self,
        levels: &[usize],
        present: &[usize],
        tried: &BTreeSet<(usize, usize)>,
    ) -> f64 {
        let leads_to_untried_level = |step: &&Step| {
            step.level == present[step.lever]
                && step.level + 1 == levels[step.lever]
                && !tried.contains(&(step.lever, step.level + 1))
        };
        // An untried step may be one standard deviation cheaper, but keeps half its log factor.
        let untried_doubt: f64 = self
            .steps
            .iter()
            .filter(leads_to_untried_level)
            .map(|step| step.variance.sqrt().min(step.log_factor / 2.0))
            .sum();
        let unconfirmed_doubt: f64 = self
            .steps
            .iter()
            .filter(|step| step.is_climbed(present, levels))
            .map(|step| step.unconfirmed_rise)
            .sum();

        let doubt = untried_doubt.max(unconfirmed_doubt);
        self.factor(levels) * (-doubt).exp()
    }

    /// What the scope would have taken in the last frame at `levels`.
    pub(super) fn last_frame_ms(&self, levels: &[usize]) -> f64 {
        self.loads_ms.back().unwrap_or(&0.0) * self.factor(levels)
    }

    /// Keeps the scope's latest times from the `frames` frames drawn at `levels`, to judge the
    /// change away from those levels by.
    pub(super) fn remember_before_change(&mut self, levels: &[usize], frames: usize) {
        let factor = self.factor(levels);
        let newest_first = self.loads_ms.iter().rev().take(frames);
        self.before_ms = newest_first
            .filter(|&&load_ms| load_ms > 0.0)
            .take(FRAMES_BEFORE_CHANGE)
            .map(|load_ms| load_ms * factor)
            .collect();
    }

    /// Corrects the steps between the two sets of levels from the last `frames` frames, and returns
    /// the time saved.
    pub(super) fn learn(&mut self, from: &[usize], to: &[usize], frames: usize) -> f64 {
        let expected_factor = self.factor(to);
        let first_frame = self.loads_ms.len().saturating_sub(frames);
        let after_ms: Vec<f64> = self
            .loads_ms
            .range(first_frame..)
            .map(|load_ms| load_ms * expected_factor)
            .collect();
        let Some(before) = Measurement::of(&self.before_ms) else {
            return 0.0;
        };
        let Some(after) = Measurement::of(&after_ms) else {
            return 0.0;
        };

        let crossed_variance: f64 = self
            .steps
            .iter()
            .map(|step| step.direction(from, to).abs() * step.variance)
            .sum();
        if crossed_variance == 0.0 {
            return 0.0;
        }

        let measured_log_factor = (after.mean_ms / before.mean_ms).ln();
        let expected_log_factor = (expected_factor / self.factor(from)).ln();
        let error = measured_log_factor - expected_log_factor;
        let variance =
            crossed_variance + before.log_variance + after.log_variance + MIN_MEASUREMENT_VARIANCE;
        // A result far outside the variance is more likely a load that moved at the same time.
        let total_variance = variance.max(error * error / OUTLIER_VARIANCES);
        for step in &mut self.steps {
            let direction = step.direction(from, to);
            if direction != 0.0 {
                step.correct(direction, error, total_variance);
            }
        }

        // The loads since the change were scaled with the factor that has just been corrected.
        let corrected_factor = self.factor(to);
        for load_ms in self.loads_ms.range_mut(first_frame..) {
            *load_ms *= expected_factor / corrected_factor;
        }
        before.mean_ms - after.mean_ms
    }
}

/// A scope's time over the frames in which it ran.
struct Measurement {
    mean_ms: f64,
    /// The variance of the mean's logarithm.
    log_variance: f64,
}

impl Measurement {
    /// Summarises a scope's times, unless it ran in none of the frames.
    fn of(times_ms: &[f64]) -> Option<Self> {
        let runs_ms = || times_ms.iter().filter(|&&ms| ms > 0.0);
        let runs = runs_ms().count();
        if runs == 0 {
            return None;
        }

        let mean_ms = runs_ms().sum::<f64>() / runs as f64;
        let relative_variance = if runs > 1 {
            let squares = runs_ms().map(|ms| (ms / mean_ms - 1.0).powi(2));
            squares.sum::<f64>() / (runs - 1) as f64
        } else {
            SINGLE_FRAME_VARIANCE
        };
        Some(Self {
            mean_ms,
            log_variance: relative_variance / runs as f64,
        })
    }
}
