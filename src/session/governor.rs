//! Connects an optimiser to a running game: frames go in, and its moves go in the log.

use super::Runner;
use crate::capture::{Author, Event};
use crate::engine::{GameKind, Halt, Knob, KnobKind};
use crate::optimiser::{Optimiser, Strategy, Timings};
use crate::profile::Frame;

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
            knobs,
        }
    }

    pub fn budget_ms(&self, runner: &Runner) -> f64 {
        runner.budget_ms() / self.slowdown
    }

    pub fn observe(&mut self, runner: &mut Runner, frame: &Frame, gpu_ms: Option<f64>) -> Result<(), Halt> {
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
