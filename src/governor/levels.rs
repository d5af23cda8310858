//! An optimiser that is fed with frames.

use serde::{Deserialize, Serialize};

use crate::optimiser::{Change, Lever, Optimiser, Strategy, Timings};
use crate::profile::{Frame, Names};

/// As a lever's scope, this stands for the work outside all the scopes that levers name.
pub(crate) const OTHER_WORK: &str = "other work";

/// The user's limits on what the optimiser may do to one knob.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Restriction {
    /// Whether the optimiser must leave the knob alone.
    pub(crate) locked: bool,
    /// The lowest level that the optimiser may choose.
    pub(crate) floor: usize,
}

#[derive(Clone)]
pub(crate) struct LevelGovernor {
    optimiser: Optimiser,
    /// One for each of the optimiser's levers.
    restrictions: Vec<Restriction>,
    /// The scopes that the levers name.
    watched_scopes: Vec<String>,
    has_lever_on_other_work: bool,
    /// The times of those scopes in the last frame, and then that of the rest of its work.
    last_parts_ms: Vec<f64>,
}

/// A finished frame, and what it was allowed.
pub(crate) struct TimedFrame<'a> {
    pub(crate) frame: &'a Frame,
    pub(crate) names: &'a Names,
    pub(crate) gpu_ms: Option<f64>,
    pub(crate) budget_ms: f64,
    /// Whether the timings are of other levels than the optimiser's, and so have nothing to teach.
    pub(crate) is_outdated: bool,
}

impl LevelGovernor {
    pub(crate) fn new(levers: Vec<Lever>) -> Self {
        let mut watched_scopes = Vec::new();
        let mut has_lever_on_other_work = false;
        for scope in levers.iter().flat_map(|lever| &lever.scopes) {
            if scope == OTHER_WORK {
                has_lever_on_other_work = true;
            } else if !watched_scopes.contains(scope) {
                watched_scopes.push(scope.clone());
            }
        }
        Self {
            restrictions: vec![Restriction::default(); levers.len()],
            optimiser: Optimiser::new(Strategy::Off, levers),
            last_parts_ms: vec![0.0; watched_scopes.len() + 1],
            watched_scopes,
            has_lever_on_other_work,
        }
    }

    pub(crate) fn optimiser(&self) -> &Optimiser {
        &self.optimiser
    }

    pub(super) fn restriction(&self, lever: usize) -> Restriction {
        self.restrictions[lever]
    }

    /// Limits what the optimiser may do to the lever called `name`.
    pub(crate) fn restrict(&mut self, name: &str, restriction: Restriction) {
        let levers = self.optimiser.levers();
        if let Some(lever) = levers.iter().position(|lever| lever.name == name) {
            self.restrictions[lever] = restriction;
        }
    }

    pub(crate) fn set_strategy(&mut self, strategy: Strategy) {
        self.optimiser.strategy = strategy;
    }

    /// Tells the optimiser where a lever stands, and whether it may be moved at all.
    pub(crate) fn follow(&mut self, lever: usize, level: usize, may_move: bool) {
        let Restriction { locked, floor } = self.restrictions[lever];
        self.optimiser.set_level(lever, level);
        self.optimiser.restrict(lever, locked || !may_move, floor);
    }

    /// Shows a frame to the optimiser, and returns the levels that it wants changed.
    pub(crate) fn observe(&mut self, timed: &TimedFrame<'_>) -> &[Change] {
        self.measure_parts(timed.frame, timed.names);
        let mut scopes = Vec::with_capacity(self.last_parts_ms.len());
        for (scope, &part_ms) in self.watched_scopes.iter().zip(&self.last_parts_ms) {
            scopes.push((scope.as_str(), part_ms));
        }
        if self.has_lever_on_other_work {
            scopes.push((OTHER_WORK, self.last_parts_ms[self.watched_scopes.len()]));
        }
        let timings = Timings {
            budget_ms: timed.budget_ms,
            work_ms: timed.frame.own_work_ns(timed.names) as f64 / 1e6,
            gpu_ms: timed.gpu_ms,
            scopes: &scopes,
        };

        if timed.is_outdated {
            self.optimiser.skip(&timings);
            return &[];
        }
        match self.optimiser.observe(&timings) {
            Some(decision) => &decision.changes,
            None => &[],
        }
    }

    /// Works out the times of the watched scopes and of the rest, without the time in which the
    /// machine ran something else. Lower quality would not win that time back.
    fn measure_parts(&mut self, frame: &Frame, names: &Names) {
        let mut parts_ms = Vec::with_capacity(self.last_parts_ms.len());
        for scope in &self.watched_scopes {
            parts_ms.push(names.find(scope).map_or(0.0, |name| frame.scope_ms(name)));
        }
        let watched_ms: f64 = parts_ms.iter().sum();
        parts_ms.push((frame.work_ms() - watched_ms).max(0.0));

        // It is not known where the lost time fell, so it is first taken from the parts that rose
        // since the last frame, and what remains from all of them.
        let lost_ms = frame.lost_to_machine_ms(names);
        let remaining_ms = take_from_above(&mut parts_ms, &self.last_parts_ms, lost_ms);
        let zeros = vec![0.0; parts_ms.len()];
        take_from_above(&mut parts_ms, &zeros, remaining_ms);
        self.last_parts_ms = parts_ms;
    }
}

/// Takes up to `wanted_ms` from the parts, in proportion to how far each is above its floor.
/// Returns what could not be taken.
fn take_from_above(parts_ms: &mut [f64], floors_ms: &[f64], wanted_ms: f64) -> f64 {
    let mut above_ms = 0.0;
    for (part_ms, floor_ms) in parts_ms.iter().zip(floors_ms) {
        above_ms += (part_ms - floor_ms).max(0.0);
    }
    let taken_ms = wanted_ms.min(above_ms);
    if taken_ms <= 0.0 {
        return wanted_ms;
    }
    for (part_ms, floor_ms) in parts_ms.iter_mut().zip(floors_ms) {
        *part_ms -= (*part_ms - floor_ms).max(0.0) * taken_ms / above_ms;
    }
    wanted_ms - taken_ms
}
