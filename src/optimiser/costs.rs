//! What the last few frames would have cost at other levels.

use std::collections::{BTreeSet, VecDeque};

use super::decision::format_ms;
use super::scope_costs::ScopeCosts;
use super::{Lever, Timings};

/// A model of a frame's cost: the scopes that the levers name, and the rest of the work.
#[derive(Clone, Debug)]
pub(super) struct Costs {
    scopes: Vec<ScopeCosts>,
    /// The last frames' work outside those scopes, oldest first.
    rest_ms: VecDeque<f64>,
    frames_since_change: usize,
    /// The levels before the last change, while its effect is being measured.
    previous_levels: Option<Vec<usize>>,
    /// Each lever and level that has been in use.
    tried: BTreeSet<(usize, usize)>,
}

impl Costs {
    /// How many frames are remembered, and measured after a change. It is a multiple of the usual
    /// periods of systems.
    pub(super) const WINDOW_FRAMES: usize = 6;

    /// A model that starts from the costs that the `levers` declare.
    pub(super) fn new(levers: &[Lever]) -> Self {
        let mut scopes: Vec<ScopeCosts> = Vec::new();
        for (index, lever) in levers.iter().enumerate() {
            for name in &lever.scopes {
                let scope = match scopes.iter_mut().find(|scope| scope.name == *name) {
                    Some(scope) => scope,
                    None => scopes.push_mut(ScopeCosts::new(name)),
                };
                scope.add_lever(index, lever);
            }
        }

        Self {
            scopes,
            rest_ms: VecDeque::new(),
            frames_since_change: 0,
            previous_levels: None,
            tried: BTreeSet::new(),
        }
    }

    /// Takes in a frame drawn at `levels`. Returns what the last change saved, in the frame in
    /// which that becomes known.
    pub(super) fn observe(&mut self, timings: &Timings<'_>, levels: &[usize]) -> Option<f64> {
        self.remember_frame(timings, levels);
        self.frames_since_change += 1;
        if self.frames_since_change != Self::WINDOW_FRAMES {
            return None;
        }

        let from = self.previous_levels.take()?;
        let mut saved_ms = 0.0;
        for scope in &mut self.scopes {
            saved_ms += scope.learn(&from, levels, Self::WINDOW_FRAMES);
        }
        Some(saved_ms)
    }

    /// Divides a frame drawn at `levels` into the load of each scope and the rest.
    fn remember_frame(&mut self, timings: &Timings<'_>, levels: &[usize]) {
        let mut rest_ms = timings.work_ms;
        for scope in &mut self.scopes {
            let cpu_ms = timings.scope_ms(&scope.name);
            rest_ms -= cpu_ms;

            let scope_ms = if scope.is_gpu() {
                timings.gpu_ms.unwrap_or(0.0)
            } else {
                cpu_ms
            };
            let load_ms = scope_ms / scope.factor(levels);
            push_to_window(&mut scope.loads_ms, load_ms);
        }
        push_to_window(&mut self.rest_ms, rest_ms.max(0.0));
    }

    /// Begins to measure a change away from the levels `from`.
    pub(super) fn begin_measuring_from(&mut self, from: &[usize]) {
        // Several levers may be set one after another between two frames.
        if self.frames_since_change == 0 {
            return;
        }

        for scope in &mut self.scopes {
            // A change that was not enough, or too much, has the most to teach.
            if let Some(earlier) = &self.previous_levels {
                scope.learn(earlier, from, self.frames_since_change);
            }
            scope.remember_before_change(from, self.frames_since_change);
        }

        self.tried.extend(from.iter().copied().enumerate());
        self.frames_since_change = 0;
        self.previous_levels = Some(from.to_vec());
    }

    /// Whether the last change's effect is still being measured.
    pub(super) fn is_learning(&self) -> bool {
        self.previous_levels.is_some()
    }

    /// Each scope's factor at `levels`, for [`replayed_ms`](Self::replayed_ms).
    fn factors(&self, levels: &[usize]) -> Vec<f64> {
        self.scopes
            .iter()
            .map(|scope| scope.factor(levels))
            .collect()
    }

    /// Each scope's factor at `levels`, with the benefit of the doubt for two kinds of level.
    ///
    /// One is a level just above the `present` one that was never in use, which would otherwise
    /// never be tried if it is declared too costly. The other is a level that is known to be costly
    /// only from the frames that made the optimiser leave it.
    pub(super) fn optimistic_factors(&self, levels: &[usize], present: &[usize]) -> Vec<f64> {
        self.scopes
            .iter()
            .map(|scope| scope.optimistic_factor(levels, present, &self.tried))
            .collect()
    }

    /// What the frame `age` frames ago would have cost with these factors, or 0 if there was none.
    pub(super) fn replayed_ms(&self, factors: &[f64], age: usize) -> f64 {
        let Some(frame) = self.rest_ms.len().checked_sub(age + 1) else {
            return 0.0;
        };

        let mut cpu_ms = self.rest_ms[frame];
        let mut gpu_ms = 0.0;
        for (scope, factor) in self.scopes.iter().zip(factors) {
            let scope_ms = scope.loads_ms[frame] * factor;
            if scope.is_gpu() {
                gpu_ms += scope_ms;
            } else {
                cpu_ms += scope_ms;
            }
        }
        cpu_ms.max(gpu_ms)
    }

    /// The median cost of the last three frames, had they been at `levels`.
    pub(super) fn expected_ms(&self, levels: &[usize]) -> f64 {
        let factors = self.factors(levels);
        let mut recent_ms = [0, 1, 2].map(|age| self.replayed_ms(&factors, age));
        recent_ms.sort_by(f64::total_cmp);
        recent_ms[1]
    }

    /// Explains a change of levels by the scope that it relieves most, or else by the room to
    /// spare.
    pub(super) fn reason_for(&self, from: &[usize], to: &[usize], budget_ms: f64) -> String {
        let relief_ms = |scope: &ScopeCosts| scope.last_frame_ms(from) - scope.last_frame_ms(to);
        let most_relieved = self
            .scopes
            .iter()
            .max_by(|a, b| relief_ms(a).total_cmp(&relief_ms(b)));

        let budget = format_ms(budget_ms);
        match most_relieved {
            Some(scope) if relief_ms(scope) > 0.0 => {
                let took = format_ms(scope.last_frame_ms(from));
                format!("{} took {took} ms of {budget}", scope.name)
            }
            _ => {
                let took = format_ms(self.expected_ms(from));
                format!("there is room, frames took {took} ms of {budget}")
            }
        }
    }
}

/// Appends a frame's time, and forgets the oldest if the window is full.
fn push_to_window(times_ms: &mut VecDeque<f64>, ms: f64) {
    if times_ms.len() == Costs::WINDOW_FRAMES {
        times_ms.pop_front();
    }
    times_ms.push_back(ms);
}
