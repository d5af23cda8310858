//! Holds a running game to its budgets of time and memory. Frames go in, and the optimiser's
//! moves go in the log.

use super::Runner;
use crate::capture::{Author, Event};
use crate::engine::{GameKind, Halt, Knob, KnobKind};
use crate::format::bytes;
use crate::optimiser::{Optimiser, Strategy, Timings};
use crate::profile::Frame;

/// The share of the memory limit at which memory is given back.
const MEMORY_PRESSURE: f64 = 0.8;
/// A game that stays above that is not cleaned up again until it has grown by this factor.
const GROWTH_BETWEEN_CLEAN_UPS: f64 = 1.25;

/// The user's limits on what the optimiser may do to one knob.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Restriction {
    /// It must leave the knob alone.
    pub locked: bool,
    /// The lowest level that it may choose.
    pub floor: usize,
}

#[derive(Clone)]
pub(crate) struct Governor {
    pub optimiser: Optimiser,
    /// One for each lever.
    pub restrictions: Vec<Restriction>,
    /// How many times slower than this machine the pretended device is.
    pub slowdown: f64,
    /// Whether the log already holds the decisions, as in a replay.
    pub only_watches: bool,
    knobs: Vec<Knob>,
    level_counters: Vec<String>,
    /// The memory at the last clean-up of this episode.
    cleaned_at_bytes: f64,
}

impl Governor {
    pub fn new(kind: &GameKind) -> Self {
        let knobs: Vec<Knob> = kind.knobs.iter().filter(|knob| knob.lever.is_some()).cloned().collect();
        let optimiser = Optimiser::new(Strategy::Off, knobs.iter().filter_map(|knob| knob.lever.clone()).collect());
        Self {
            optimiser,
            restrictions: vec![Restriction::default(); knobs.len()],
            slowdown: 1.0,
            only_watches: false,
            level_counters: knobs.iter().map(|knob| format!("level.{}", knob.name)).collect(),
            knobs,
            cleaned_at_bytes: 0.0,
        }
    }

    pub fn budget_ms(&self, runner: &Runner) -> f64 {
        runner.budget_ms() / self.slowdown
    }

    /// Adds each lever's level to the frame's counters.
    pub fn count_levels(&self, runner: &mut Runner, frame: &mut Frame) {
        self.level_counters
            .iter()
            .zip(self.optimiser.levels())
            .for_each(|(name, &level)| runner.recorder.count(frame, name, level as f64));
    }

    fn hold_memory(&mut self, runner: &mut Runner, frame: &Frame) {
        let held = runner.recorder.names().find("memory_bytes").and_then(|name| frame.counter(name)).unwrap_or(0.0);
        let limit = f64::from(runner.simulation.world.engine().memory_limit_mb) * 1e6;
        if held < limit * MEMORY_PRESSURE {
            self.cleaned_at_bytes = 0.0;
        } else if held > self.cleaned_at_bytes * GROWTH_BETWEEN_CLEAN_UPS {
            let [held_text, limit, freed] = [held as usize, limit as usize, runner.free_memory()].map(bytes);
            runner.simulation.happenings.push(format!("memory at {held_text} of {limit}: freed {freed}"));
            self.cleaned_at_bytes = held;
        }
    }

    pub fn observe(&mut self, runner: &mut Runner, frame: &Frame, gpu_ms: Option<f64>) -> Result<(), Halt> {
        self.hold_memory(runner, frame);
        let (engine, settings, names) =
            (runner.simulation.world.engine(), runner.simulation.settings(), runner.recorder.names());
        self.optimiser.strategy = if self.only_watches { Strategy::Off } else { engine.optimiser };
        for (lever, (knob, restriction)) in self.knobs.iter().zip(&self.restrictions).enumerate() {
            let level = knob.domain.choices().iter().position(|level| *level == settings[&knob.name]);
            self.optimiser.set_level(lever, level.unwrap_or(usize::MAX));
            let is_forbidden = knob.kind != KnobKind::Quality && !engine.optimise_gameplay;
            self.optimiser.restrict(lever, restriction.locked || is_forbidden, restriction.floor);
        }
        let watched: indexmap::IndexSet<&str> = self
            .knobs
            .iter()
            .flat_map(|knob| &knob.lever)
            .flat_map(|lever| &lever.scopes)
            .map(String::as_str)
            .collect();
        let scopes: Vec<_> =
            watched.into_iter().filter_map(|scope| Some((scope, frame.scope_ms(names.find(scope)?)))).collect();
        let timings = Timings { budget_ms: self.budget_ms(runner), work_ms: frame.work_ms(), gpu_ms, scopes: &scopes };
        for change in self.optimiser.observe(&timings).iter().flat_map(|decision| &decision.changes) {
            let knob = &self.knobs[change.lever];
            runner.simulation.inject(
                Author::Optimiser,
                Event::Set(knob.name.clone(), knob.domain.choices()[change.level].clone()),
            )?;
        }
        Ok(())
    }
}
