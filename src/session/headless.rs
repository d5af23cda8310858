//! Running a scenario without a window.

use std::sync::Arc;

use super::fault_watch::FaultWatch;
use super::frame_end::{Budgets, end_frame};
use super::panics::guarded;
use super::replay::Agreement;
use super::runner::Runner;
use super::sampling::Sampling;
use super::scenario::Scenario;
use crate::capture::{Capture, CaptureInfo, PoolReport, Run};
use crate::engine::Halt;
use crate::instrument::{Cancel, Clock};
use crate::profile::Frame;
use crate::render::Compositor;

/// A run without a window: unthrottled, one frame a tick, with a fixed viewport.
///
/// ```
/// use framelab::session::{Catalog, Headless};
///
/// let scenario = Catalog::built_in().load("swarm")?.with(&["entities=100"])?;
/// let report = Headless::of(10).run(&scenario).capture.report();
/// assert_eq!(report.frames, Some(10));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Headless<'a> {
    /// How many ticks to run.
    pub ticks: u64,
    /// Whether to hash the state after every tick, and not only after the last.
    pub hashes_every_tick: bool,
    /// How many of the first ticks [`Finished::measured`] leaves out.
    pub warmup_ticks: u64,
    /// If there is one, each picture is also rendered on it.
    pub compositor: Option<&'a mut Compositor>,
    /// If there is one, the game's threads are sampled this many times a second.
    pub sample_rate_hz: Option<u32>,
    /// The clock that times the frames.
    pub clock: Clock,
    /// The note to keep in the capture.
    pub note: String,
    /// Ends the run early when it is raised.
    pub cancel: Cancel,
    /// A recording to hold each tick against, and where to note how far it agrees.
    pub checks: Option<(&'a Run, &'a mut Agreement)>,
}

/// What a run gave, however it ended.
pub struct Finished {
    /// Every frame that was completed.
    pub capture: Capture,
    /// Why the run ended early, if it did.
    pub halt: Option<Halt>,
    /// Whether a NaN or a broken invariant was seen. A search for `Query::FAULT` finds the first.
    pub has_fault: bool,
    warmup_ticks: u64,
    /// Each pool as the warm-up ended, with the most that it has held since as its high water.
    pools_since_warmup: Vec<PoolReport>,
}

impl Finished {
    /// The capture without its warm-up, in the frames and in the pools' figures.
    pub fn measured(self) -> Capture {
        if self.warmup_ticks == 0 {
            return self.capture;
        }
        let mut capture = self.capture.slice(self.warmup_ticks..u64::MAX);
        if let Some(run) = &mut capture.run {
            for (pool, earlier) in run.outcome.pools.iter_mut().zip(&self.pools_since_warmup) {
                pool.stats.churn = pool.stats.churn.saturating_sub(earlier.stats.churn);
                pool.stats.exhausted = pool.stats.exhausted.saturating_sub(earlier.stats.exhausted);
                pool.stats.high_water = earlier.stats.high_water;
            }
        }
        capture
    }

    /// Keeps the pools' figures since the warm-up up to date, after a frame.
    fn follow_pools(&mut self, runner: &mut Runner) {
        let simulation = &mut runner.simulation;
        if simulation.tick() == self.warmup_ticks {
            self.pools_since_warmup = simulation.pools();
            for report in &mut self.pools_since_warmup {
                report.stats.high_water = 0;
            }
            return;
        }
        for (report, pool) in self
            .pools_since_warmup
            .iter_mut()
            .zip(&simulation.kind.pools)
        {
            let live = simulation.world.pool(pool.id).stats().live;
            report.stats.high_water = report.stats.high_water.max(live);
        }
    }
}

impl Headless<'_> {
    /// A run of this many ticks on the real clock.
    pub fn of(ticks: u64) -> Self {
        Self {
            ticks,
            hashes_every_tick: false,
            warmup_ticks: 0,
            compositor: None,
            sample_rate_hz: None,
            clock: puffin::now_ns,
            note: String::new(),
            cancel: Cancel::default(),
            checks: None,
        }
    }

    /// Runs `scenario`.
    pub fn run(self, scenario: &Scenario) -> Finished {
        self.run_watched(scenario, |_| ())
    }

    /// Runs `scenario`, and shows the capture so far to `watch` after every frame.
    pub(crate) fn run_watched(
        mut self,
        scenario: &Scenario,
        watch: impl FnMut(&Capture),
    ) -> Finished {
        let capture = Capture {
            run: Some(scenario.to_run()),
            details: CaptureInfo {
                note: self.note.clone(),
                ..CaptureInfo::here()
            },
            ..Capture::default()
        };
        let mut finished = Finished {
            capture,
            halt: None,
            has_fault: false,
            warmup_ticks: self.warmup_ticks,
            pools_since_warmup: Vec::new(),
        };
        finished.halt = self.run_into(&mut finished, scenario, watch).err();
        finished
    }

    fn run_into(
        &mut self,
        finished: &mut Finished,
        scenario: &Scenario,
        mut watch: impl FnMut(&Capture),
    ) -> Result<(), Halt> {
        let mut runner = Runner::start(scenario, self.clock, self.cancel.clone())?;
        let mut budgets = Budgets::new(&scenario.kind.knobs);

        let mut sampling = match self.sample_rate_hz {
            Some(rate_hz) => Sampling::start(rate_hz).map_err(Halt::Refused)?,
            None => Sampling::default(),
        };

        let mut faults = FaultWatch::default();
        let mut result = Ok(());
        for _ in 0..self.ticks {
            budgets.is_replaying = runner.simulation.tick() < scenario.recorded_ticks;
            let frames = match self.run_frame(&mut runner, &mut budgets, &mut finished.capture) {
                Ok(frame) => sampling.pass(frame, &mut runner),
                Err(halt) => {
                    result = Err(halt);
                    break;
                }
            };
            add_frames(frames, &runner, &mut finished.capture);
            finished.follow_pools(&mut runner);
            let world = runner.simulation.world.as_mut();
            finished.has_fault |= guarded(|| Ok(faults.sees_first_fault(world))).unwrap_or(true);
            watch(&finished.capture);
        }

        add_frames(sampling.flush(&mut runner), &runner, &mut finished.capture);

        // A run that stopped early has an outcome too, but no state to hash.
        let run = finished.capture.run.get_or_insert_default();
        run.outcome = budgets.outcome(&mut runner);
        finished.has_fault |= guarded(|| Ok(runner.simulation.world.has_fault())).unwrap_or(true);
        result?;
        if run
            .hashes
            .last()
            .is_none_or(|(tick, _)| *tick != self.ticks)
        {
            run.add_hashes(runner.simulation.state_hashes()?);
        }
        Ok(())
    }

    /// Runs one frame, and adds its hash and the optimiser's moves to `capture`.
    fn run_frame(
        &mut self,
        runner: &mut Runner,
        budgets: &mut Budgets,
        capture: &mut Capture,
    ) -> Result<Frame, Halt> {
        let mut frame = runner.frame(1, 0.0)?;
        let run = capture.run.get_or_insert_default();
        run.outcome.ticks = runner.simulation.tick();
        // The hash is of the state that the tick left, before the optimiser moves a knob.
        if self.hashes_every_tick {
            run.add_hashes(runner.simulation.state_hashes()?);
        }
        if let Some((recorded, agreement)) = &mut self.checks {
            agreement.look_at(&runner.simulation, recorded)?;
        }

        let first_move = runner.simulation.applied();
        end_frame(
            runner,
            &mut frame,
            self.compositor.as_deref_mut().into(),
            Some(budgets),
        )?;
        let moves = &runner.simulation.log()[first_move..runner.simulation.applied()];
        run.log
            .splice(first_move..first_move, moves.iter().cloned());
        Ok(frame)
    }
}

fn add_frames(frames: Vec<Frame>, runner: &Runner, capture: &mut Capture) {
    capture.profile.names = Arc::clone(runner.recorder.names());
    capture
        .profile
        .frames
        .extend(frames.into_iter().map(Arc::new));
}
