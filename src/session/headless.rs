use std::sync::Arc;

use super::governor::Governor;
use super::{Runner, Scenario};
use crate::capture::{Capture, CaptureInfo, PoolReport, Run};
use crate::engine::Halt;
use crate::instrument::{Cancel, Clock};
use crate::render::Compositor;

/// A run without a window: unthrottled, one frame a tick, with a fixed viewport.
pub struct Headless<'a> {
    /// How many ticks.
    pub ticks: u64,
    /// Whether to hash the state after every tick, and not only the last.
    pub hashes_every_tick: bool,
    /// The ticks that [`Finished::measured`] leaves out.
    pub warmup_ticks: u64,

    /// Also render each picture on this.
    pub compositor: Option<&'a mut Compositor>,
    /// What times it.
    pub clock: Clock,
    /// The note of its capture.
    pub note: String,
    /// Ends it early.
    pub cancel: Cancel,
}

/// What a run gave, however it ended.
pub struct Finished {
    /// Every frame that was completed.
    pub capture: Capture,
    /// Why it ended early, if it did.
    pub halt: Option<Halt>,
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
}

impl Headless<'_> {
    /// A run of this many ticks on the real clock.
    pub fn of(ticks: u64) -> Self {
        Self {
            ticks,
            hashes_every_tick: false,
            warmup_ticks: 0,

            compositor: None,
            clock: puffin::now_ns,
            note: String::new(),
            cancel: Cancel::default(),
        }
    }

    /// Runs `scenario`.
    pub fn run(self, scenario: &Scenario) -> Finished {
        self.run_watched(scenario, |_| ())
    }

    /// As [`run`](Self::run), showing the capture so far to `watch` after every frame.
    pub fn run_watched(mut self, scenario: &Scenario, mut watch: impl FnMut(&Capture)) -> Finished {
        let mut capture = Capture {
            run: Some(scenario.to_run()),
            details: CaptureInfo {
                note: self.note.clone(),
                ..CaptureInfo::here()
            },
            ..Capture::default()
        };
        let mut governor = Governor::new(&scenario.kind);

        let mut pools_since_warmup = Vec::new();
        let result =
            Runner::start(scenario, self.clock, self.cancel.clone()).and_then(|mut runner| {
                let result = (0..self.ticks).try_for_each(|_| {
                    // A recording's log holds the optimiser's decisions already.
                    governor.only_watches = runner.simulation.tick() < scenario.recorded_ticks;
                    self.frame(&mut runner, &mut governor, &mut capture)?;
                    self.follow_pools(&mut runner, &mut pools_since_warmup);
                    watch(&capture);
                    Ok(())
                });
                let run: &mut Run = capture.run.get_or_insert_default();
                run.outcome = runner.outcome();
                run.outcome.optimiser = Some(governor.optimiser.score());
                result?;
                if run
                    .hashes
                    .last()
                    .is_none_or(|(tick, _)| *tick != self.ticks)
                {
                    run.hashes.push((self.ticks, runner.simulation.hash()?));
                }
                Ok(())
            });
        Finished {
            capture,
            halt: result.err(),
            warmup_ticks: self.warmup_ticks,
            pools_since_warmup,
        }
    }

    fn follow_pools(&self, runner: &mut Runner, pools: &mut Vec<PoolReport>) {
        if runner.simulation.tick() == self.warmup_ticks {
            *pools = runner.simulation.pools();
            for pool in pools {
                pool.stats.high_water = 0;
            }
            return;
        }
        for (index, pool) in pools.iter_mut().enumerate() {
            pool.stats.high_water = pool
                .stats
                .high_water
                .max(runner.simulation.world.pool(index).stats().live);
        }
    }

    fn frame(
        &mut self,
        runner: &mut Runner,
        governor: &mut Governor,
        capture: &mut Capture,
    ) -> Result<(), Halt> {
        let (mut frame, run) = (runner.frame(1, 0.0)?, capture.run.get_or_insert_default());
        let gpu = match &mut self.compositor {
            Some(compositor) => runner.present(&mut frame, compositor)?,
            None => None,
        };
        run.outcome.ticks = runner.simulation.tick();
        if self.hashes_every_tick {
            run.hashes
                .push((run.outcome.ticks, runner.simulation.hash()?));
        }
        let applied = runner.simulation.applied();

        governor.observe(runner, &mut frame, gpu)?;
        run.log.splice(
            applied..applied,
            runner.simulation.log()[applied..runner.simulation.applied()]
                .iter()
                .cloned(),
        );
        capture.profile.names = Arc::clone(runner.recorder.names());
        capture.profile.frames.push_back(Arc::new(frame));
        Ok(())
    }
}
