//! What each scope would cost at other levels, learnt from what past changes did.
//!
//! A scope's time is its load times one factor for each lever that names it. Each step between
//! two levels has a log factor with a variance, which a Kalman update corrects after a change.

use std::collections::{BTreeSet, VecDeque};

use super::decision::figure;
use super::{Lever, Timings};

/// The declared costs may well be wrong by a factor of two.
const PRIOR_VARIANCE: f64 = 0.3;
/// Real factors drift with the load, so no estimate becomes final.
const DRIFT_VARIANCE: f64 = 0.002;

#[derive(Clone, Copy, Debug)]
struct Step {
    lever: usize,
    /// The step from this level to the next.
    level: usize,
    log_factor: f64,
    variance: f64,
    /// How far its last lesson raised the factor, until going back up has confirmed that. The frames
    /// that prompted a change may have been a hiccup, which would have passed anyway.
    unconfirmed: f64,
    is_confirmed: bool,
}

#[derive(Clone, Debug)]
struct ScopeCosts {
    name: String,
    steps: Vec<Step>,
    /// The last frames' times, scaled to the highest levels.
    loads_ms: VecDeque<f64>,
    /// Its raw times just before the last change.
    before_ms: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(super) struct Costs {
    scopes: Vec<ScopeCosts>,
    /// The last frames' work outside those scopes.
    rest_ms: VecDeque<f64>,
    frames_at_these_levels: usize,
    previous_levels: Option<Vec<usize>>,
    /// Each lever and level that has been in use.
    tried: BTreeSet<(usize, usize)>,
}

impl ScopeCosts {
    fn factor(&self, levels: &[usize]) -> f64 {
        (-self
            .steps
            .iter()
            .filter(|step| step.level >= levels[step.lever])
            .map(|step| step.log_factor)
            .sum::<f64>())
        .exp()
    }

    /// Corrects the steps between the two sets of levels from the last `frames` frames, and returns
    /// the time saved.
    fn learn(&mut self, from: &[usize], to: &[usize], frames: usize) -> f64 {
        let old_factor = self.factor(to);
        let first = self.loads_ms.len().saturating_sub(frames);
        let after_ms: Vec<f64> = self
            .loads_ms
            .range(first..)
            .map(|load| load * old_factor)
            .collect();
        let (Some((before, before_variance)), Some((after, after_variance))) =
            (summary(&self.before_ms), summary(&after_ms))
        else {
            return 0.0;
        };
        let direction = |step: &Step| {
            f64::from(step.level >= from[step.lever]) - f64::from(step.level >= to[step.lever])
        };
        let surprise = (after / before).ln() - (old_factor / self.factor(from)).ln();
        let doubt: f64 = self
            .steps
            .iter()
            .map(|step| direction(step).abs() * step.variance)
            .sum();
        if doubt == 0.0 {
            return 0.0;
        }
        // A result far outside the doubt is more likely a load that moved at the same time.
        let total =
            (doubt + before_variance + after_variance + 1e-4).max(surprise * surprise / 6.0);
        for step in self.steps.iter_mut().filter(|step| direction(step) != 0.0) {
            let correction = direction(step) * step.variance / total * surprise;
            if direction(step) > 0.0 {
                (step.unconfirmed, step.is_confirmed) = (0.0, true);
            } else if !step.is_confirmed {
                step.unconfirmed += correction.max(0.0);
            }
            step.log_factor = (step.log_factor + correction).max(0.0);
            step.variance = step.variance * (1.0 - step.variance / total)
                + DRIFT_VARIANCE
                + step.unconfirmed.powi(2);
        }
        let new_factor = self.factor(to);
        self.loads_ms
            .range_mut(first..)
            .for_each(|load| *load *= old_factor / new_factor);
        before - after
    }
}

/// The mean of the frames in which a scope ran, and the variance of that mean's logarithm.
fn summary(times_ms: &[f64]) -> Option<(f64, f64)> {
    let ran = || times_ms.iter().filter(|&&ms| ms > 0.0);
    let count = ran().count() as f64;
    let mean = ran().sum::<f64>() / count;
    let variance = if count > 1.0 {
        ran().map(|ms| (ms / mean - 1.0).powi(2)).sum::<f64>() / (count - 1.0)
    } else {
        0.02
    };
    (count > 0.0).then(|| (mean, variance / count))
}

impl Costs {
    /// Frames measured after a change. It is a multiple of the usual periods of systems.
    pub const WINDOW: usize = 6;
    /// Only the frames that prompted a change are sure to have had its load.
    const FRAMES_BEFORE: usize = 2;

    pub fn new(levers: &[Lever]) -> Self {
        let mut scopes: Vec<ScopeCosts> = Vec::new();
        for (index, lever) in levers.iter().enumerate() {
            for name in &lever.scopes {
                let at = scopes
                    .iter()
                    .position(|scope| scope.name == *name)
                    .unwrap_or_else(|| {
                        scopes.push(ScopeCosts {
                            name: name.clone(),
                            steps: Vec::new(),
                            loads_ms: VecDeque::new(),
                            before_ms: Vec::new(),
                        });
                        scopes.len() - 1
                    });
                scopes[at]
                    .steps
                    .extend(lever.costs.windows(2).enumerate().map(|(level, costs)| {
                        let log_factor = (costs[1].max(0.01) / costs[0].max(0.01)).ln();
                        Step {
                            lever: index,
                            level,
                            log_factor,
                            variance: PRIOR_VARIANCE,
                            unconfirmed: 0.0,
                            is_confirmed: false,
                        }
                    }));
            }
        }
        Self {
            scopes,
            rest_ms: VecDeque::new(),
            frames_at_these_levels: 0,
            previous_levels: None,
            tried: BTreeSet::new(),
        }
    }

    /// Returns what the last change saved, in the frame in which that becomes known.
    pub fn observe(&mut self, timings: &Timings<'_>, levels: &[usize]) -> Option<f64> {
        let remember = |times: &mut VecDeque<f64>, ms: f64| {
            times.drain(..(times.len() + 1).saturating_sub(Self::WINDOW));
            times.push_back(ms);
        };
        let mut rest_ms = timings.work_ms;
        for scope in &mut self.scopes {
            let cpu_ms: f64 = timings
                .scopes
                .iter()
                .filter(|(name, _)| *name == scope.name)
                .map(|(_, ms)| ms)
                .sum();
            rest_ms -= cpu_ms;
            let load_ms = if scope.name == Lever::GPU {
                timings.gpu_ms.unwrap_or(0.0)
            } else {
                cpu_ms
            } / scope.factor(levels);
            remember(&mut scope.loads_ms, load_ms);
        }
        remember(&mut self.rest_ms, rest_ms.max(0.0));
        self.frames_at_these_levels += 1;
        let from = self
            .previous_levels
            .take_if(|_| self.frames_at_these_levels == Self::WINDOW)?;
        Some(
            self.scopes
                .iter_mut()
                .map(|scope| scope.learn(&from, levels, Self::WINDOW))
                .sum(),
        )
    }

    pub fn levels_changed(&mut self, from: &[usize]) {
        // Several levers may be set one after another between two frames.
        if self.frames_at_these_levels == 0 {
            return;
        }
        for scope in &mut self.scopes {
            // A change that was not enough, or too much, has the most to teach.
            self.previous_levels
                .iter()
                .for_each(|earlier| _ = scope.learn(earlier, from, self.frames_at_these_levels));
            let (recent, factor) = (
                scope
                    .loads_ms
                    .iter()
                    .rev()
                    .take(self.frames_at_these_levels),
                scope.factor(from),
            );
            scope.before_ms = recent
                .filter(|&&ms| ms > 0.0)
                .take(Self::FRAMES_BEFORE)
                .map(|load| load * factor)
                .collect();
        }
        self.tried.extend(from.iter().copied().enumerate());
        (self.frames_at_these_levels, self.previous_levels) = (0, Some(from.to_vec()));
    }

    /// Whether the last change's effect is still being measured.
    pub fn is_learning(&self) -> bool {
        self.previous_levels.is_some()
    }

    /// Each scope's factor at `levels`, for [`replayed_ms`](Self::replayed_ms).
    pub fn factors(&self, levels: &[usize]) -> Vec<f64> {
        self.scopes
            .iter()
            .map(|scope| scope.factor(levels))
            .collect()
    }

    /// As [`factors`](Self::factors), but a level just above the `present` one that was never in use
    /// gets the benefit of the doubt. Otherwise one that is declared too costly would never be tried.
    /// So does a level that is known to be costly only from the frames that made it be left.
    pub fn hopeful_factors(&self, levels: &[usize], present: &[usize]) -> Vec<f64> {
        let is_untried = |step: &&Step| {
            (step.level, step.level + 1) == (present[step.lever], levels[step.lever])
                && !self.tried.contains(&(step.lever, step.level + 1))
        };
        let doubt = |scope: &ScopeCosts| {
            scope
                .steps
                .iter()
                .filter(is_untried)
                .map(|step| step.variance.sqrt().min(step.log_factor / 2.0))
                .sum::<f64>()
        };
        let is_climbed =
            |step: &&Step| (present[step.lever]..levels[step.lever]).contains(&step.level);
        let unconfirmed = |scope: &ScopeCosts| {
            scope
                .steps
                .iter()
                .filter(is_climbed)
                .map(|step| step.unconfirmed)
                .sum::<f64>()
        };
        self.scopes
            .iter()
            .map(|scope| scope.factor(levels) * (-doubt(scope).max(unconfirmed(scope))).exp())
            .collect()
    }

    /// What the frame `age` frames ago would have cost with these factors.
    pub fn replayed_ms(&self, factors: &[f64], age: usize) -> f64 {
        let Some(frame) = self.rest_ms.len().checked_sub(age + 1) else {
            return 0.0;
        };
        let (mut cpu_ms, mut gpu_ms) = (self.rest_ms[frame], 0.0);
        for (scope, factor) in self.scopes.iter().zip(factors) {
            *if scope.name == Lever::GPU {
                &mut gpu_ms
            } else {
                &mut cpu_ms
            } += scope.loads_ms[frame] * factor;
        }
        cpu_ms.max(gpu_ms)
    }

    /// The median of the last three frames, had they been at `levels`.
    pub fn expected_ms(&self, levels: &[usize]) -> f64 {
        let factors = self.factors(levels);
        let mut recent = [0, 1, 2].map(|age| self.replayed_ms(&factors, age));
        recent.sort_by(f64::total_cmp);
        recent[1]
    }

    pub fn reason_for(&self, from: &[usize], to: &[usize], budget_ms: f64) -> String {
        let took = |scope: &ScopeCosts, levels| {
            scope.loads_ms.back().unwrap_or(&0.0) * scope.factor(levels)
        };
        let relief = |scope| took(scope, from) - took(scope, to);
        match self
            .scopes
            .iter()
            .max_by(|a, b| relief(a).total_cmp(&relief(b)))
            .filter(|scope| relief(scope) > 0.0)
        {
            Some(scope) => format!(
                "{} took {} ms of {}",
                scope.name,
                figure(took(scope, from)),
                figure(budget_ms)
            ),
            None => {
                format!(
                    "there is room, frames took {} ms of {}",
                    figure(self.expected_ms(from)),
                    figure(budget_ms)
                )
            }
        }
    }
}
