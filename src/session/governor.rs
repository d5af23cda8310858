//! Holds a running game to its budgets of time and memory. Frames go in, and the optimiser's
//! moves go in the log.

use super::Runner;
use crate::capture::{Author, Event};
use crate::engine::{GameKind, Halt, Knob, KnobKind};
use crate::format::bytes;
use crate::optimiser::{Optimiser, Strategy, Timings};
use crate::profile::{Frame, Names, counters};
use crate::render::GpuTime;

/// The share of the memory limit at which memory is given back.
const MEMORY_PRESSURE: f64 = 0.8;
/// A game that stays above that is not cleaned up again until it has grown by this factor.
const GROWTH_BETWEEN_CLEAN_UPS: f64 = 1.25;

/// After a change of levels, the GPU's time for the new ones is waited for this long.
const FRAMES_TO_WAIT_FOR_GPU: u64 = 120;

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
    /// The scopes that the levers name.
    watched: Vec<String>,
    /// Their times in the last frame, and then that of the rest of its work.
    last_parts_ms: Vec<f64>,
    /// The levels of the last frame, and the first frame that had them.
    levels: Vec<usize>,
    levels_since: u64,
    /// The memory at the last clean-up of this episode.
    cleaned_at_bytes: f64,
}

impl Governor {
    pub fn new(kind: &GameKind) -> Self {
        let knobs: Vec<Knob> = kind
            .knobs
            .iter()
            .filter(|knob| knob.lever.is_some())
            .cloned()
            .collect();
        let optimiser = Optimiser::new(
            Strategy::Off,
            knobs.iter().filter_map(|knob| knob.lever.clone()).collect(),
        );
        let scopes = optimiser
            .levers()
            .iter()
            .flat_map(|lever| lever.scopes.iter().cloned());
        let watched = Vec::from_iter(scopes.collect::<indexmap::IndexSet<String>>());
        Self {
            last_parts_ms: vec![0.0; watched.len() + 1],
            watched,
            levels: Vec::new(),
            levels_since: 0,
            optimiser,
            restrictions: vec![Restriction::default(); knobs.len()],
            slowdown: 1.0,
            only_watches: false,
            level_counters: knobs
                .iter()
                .map(|knob| format!("level.{}", knob.name))
                .collect(),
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
        let held = runner
            .recorder
            .names()
            .find("memory_bytes")
            .and_then(|name| frame.counter(name))
            .unwrap_or(0.0);
        let limit = f64::from(runner.simulation.world.engine().memory_limit_mb) * 1e6;
        if held < limit * MEMORY_PRESSURE {
            self.cleaned_at_bytes = 0.0;
        } else if held > self.cleaned_at_bytes * GROWTH_BETWEEN_CLEAN_UPS {
            let [held_text, limit, freed] =
                [held as usize, limit as usize, runner.free_memory()].map(bytes);
            runner
                .simulation
                .happenings
                .push(format!("memory at {held_text} of {limit}: freed {freed}"));
            self.cleaned_at_bytes = held;
        }
    }

    /// Tells the optimiser where the knobs stand and what it may move.
    fn follow_settings(&mut self, runner: &Runner, frame: &Frame) {
        let engine = runner.simulation.world.engine();
        let settings = runner.simulation.settings();
        self.optimiser.strategy = if self.only_watches {
            Strategy::Off
        } else {
            engine.optimiser
        };
        for (lever, (knob, restriction)) in self.knobs.iter().zip(&self.restrictions).enumerate() {
            let level = knob
                .domain
                .choices()
                .iter()
                .position(|level| *level == settings[&knob.name]);
            self.optimiser.set_level(lever, level.unwrap_or(usize::MAX));
            let is_forbidden = knob.kind != KnobKind::Quality && !engine.optimise_gameplay;
            self.optimiser
                .restrict(lever, restriction.locked || is_forbidden, restriction.floor);
        }
        if self.levels != self.optimiser.levels() {
            self.levels = self.optimiser.levels().to_vec();
            self.levels_since = frame.index;
        }
    }

    /// Works out the times of the watched scopes and of the rest, without the time in which the
    /// machine ran something else. Lower quality would not win that back. It is not known where
    /// it fell, so it is taken from the parts that rose since the last frame.
    fn measure_parts(&mut self, frame: &Frame, names: &Names) {
        let scope_ms = |scope: &String| names.find(scope).map_or(0.0, |name| frame.scope_ms(name));
        let mut parts_ms: Vec<f64> = self.watched.iter().map(scope_ms).collect();
        parts_ms.push((frame.work_ms() - parts_ms.iter().sum::<f64>()).max(0.0));
        let mut lost_ms = frame.lost_to_machine_ms(names);
        for floors_ms in [&self.last_parts_ms, &vec![0.0; parts_ms.len()]] {
            let above_ms: f64 = parts_ms
                .iter()
                .zip(floors_ms)
                .map(|(ms, floor_ms)| (ms - floor_ms).max(0.0))
                .sum();
            let taken_ms = lost_ms.min(above_ms);
            if taken_ms > 0.0 {
                for (ms, floor_ms) in parts_ms.iter_mut().zip(floors_ms) {
                    *ms -= (*ms - floor_ms).max(0.0) * taken_ms / above_ms;
                }
                lost_ms -= taken_ms;
            }
        }
        self.last_parts_ms = parts_ms;
    }

    /// Ends a frame: adds its budget and quality to its counters, and lets the optimiser act on it.
    pub fn observe(
        &mut self,
        runner: &mut Runner,
        frame: &mut Frame,
        gpu: Option<GpuTime>,
    ) -> Result<(), Halt> {
        self.hold_memory(runner, frame);
        self.follow_settings(runner, frame);
        let budget_ms = self.budget_ms(runner);
        runner.recorder.count(frame, counters::BUDGET_MS, budget_ms);
        runner
            .recorder
            .count(frame, counters::QUALITY, self.optimiser.quality());
        self.measure_parts(frame, runner.recorder.names());
        let work_ms = frame.own_work_ns(runner.recorder.names()) as f64 / 1e6;
        let scopes: Vec<(&str, f64)> = self
            .watched
            .iter()
            .map(String::as_str)
            .zip(self.last_parts_ms.clone())
            .collect();
        let timings = Timings {
            budget_ms,
            work_ms,
            gpu_ms: gpu.map(|gpu| gpu.ms),
            scopes: &scopes,
        };
        // In a window the GPU's time comes late, and that of the old levels would teach that the change did nothing.
        let is_outdated = gpu.is_some_and(|gpu| gpu.frame < self.levels_since && gpu.ms > work_ms);
        if is_outdated && frame.index < self.levels_since + FRAMES_TO_WAIT_FOR_GPU {
            self.optimiser.skip(&timings);
            return Ok(());
        }
        for change in self
            .optimiser
            .observe(&timings)
            .iter()
            .flat_map(|decision| &decision.changes)
        {
            let knob = &self.knobs[change.lever];
            runner.simulation.inject(
                Author::Optimiser,
                Event::Set(
                    knob.name.clone(),
                    knob.domain.choices()[change.level].clone(),
                ),
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::Catalog;

    /// The changes of quality after 100 frames in which `effects` takes 40 ms more than usual,
    /// of which `machine_ms` are the machine's.
    fn changes_under_load(machine_ms: f64) -> u64 {
        let scenario = Catalog::built_in()
            .load("tanks")
            .unwrap()
            .with(&["optimiser=predictive"])
            .unwrap();
        // On a clock that stands still, the frames hold only the times that are put in them.
        let mut runner = Runner::start(&scenario, || 0, Default::default()).unwrap();
        let mut governor = Governor::new(&scenario.kind);
        for index in 0..110 {
            let mut frame = runner.frame(1, 0.0).unwrap();
            let effects = runner.recorder.names().find("effects");
            frame.work_ns = if index < 10 { 1_000_000 } else { 41_000_000 };
            frame
                .spans
                .iter_mut()
                .find(|span| Some(span.name) == effects)
                .unwrap()
                .duration_ns = frame.work_ns;
            runner.recorder.count(
                &mut frame,
                counters::MACHINE_MS,
                if index < 10 { 0.0 } else { machine_ms },
            );
            governor.observe(&mut runner, &mut frame, None).unwrap();
        }
        governor.optimiser.score().changes
    }

    #[test]
    fn the_optimiser_acts_on_the_games_time_and_not_on_the_machines() {
        assert_eq!(changes_under_load(40.0), 0);
        assert!(changes_under_load(10.0) > 0);
    }
}
