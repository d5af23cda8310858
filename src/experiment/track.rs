//! One side's run through an extent: what each tick cost, and snapshots to come back to.

use std::ops::Range;
use std::sync::Arc;

use super::allowance::Timer;
use super::cost::Cost;
use crate::capture::{Author, Event};
use crate::engine::{Halt, KnobValues};
use crate::instrument::ThreadReading;
use crate::render::Compositor;
use crate::session::{Fork, Governor, Runner, Snapshot, guarded};

/// With more than either of these, every other snapshot is dropped.
const MOST_SNAPSHOTS: usize = 512;
const MOST_SNAPSHOT_BYTES: usize = 256 << 20;
/// The game must work this many times a snapshot's cost before the next is taken.
const WORK_PER_SNAPSHOT: f64 = 10.0;
const LEAST_S_BETWEEN_SNAPSHOTS: f64 = 0.0005;

/// One tick of a track.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// See [`Cost::limit_ms`].
    pub cost_ms: f64,
    /// What running it takes, with our own work and any wait for the GPU.
    pub wall_s: f64,
}

/// Times a piece of work that may be cut short, and so leave no frame.
pub(super) struct Stopwatch {
    start_s: f64,
    reading: Option<ThreadReading>,
}

impl Stopwatch {
    pub fn start(timer: &Timer) -> Self {
        let reading = if timer.allowance.clock.is_none() {
            ThreadReading::now()
        } else {
            None
        };
        Self {
            start_s: timer.elapsed_s(),
            reading,
        }
    }

    /// The time since the start, less that in which the machine ran something else.
    pub fn own_ms(&self, timer: &Timer) -> f64 {
        let machine = self
            .reading
            .and_then(|reading| reading.elapsed())
            .unwrap_or_default()
            .machine;
        (timer.elapsed_s() - self.start_s - machine.as_secs_f64()).max(0.0) * 1e3
    }
}

pub(super) struct Track {
    /// What is set for this side.
    pub settings: KnobValues,
    pub compositor: Option<Compositor>,
    pub runner: Runner,
    /// Only when the optimiser is what is compared.
    pub governor: Option<Governor>,
    pub first_tick: u64,
    pub steps: Vec<Step>,
    /// The least that the next tick costs, if it was cut short. The track then goes no further.
    pub stalled_ms: Option<f64>,
    /// The state hash after each of its first ticks.
    pub hashes: Vec<u64>,
    /// The costs in full, summed over each `block_ticks` ticks.
    pub blocks: Vec<Cost>,
    pub block_ticks: u64,
    /// The time that it has been given.
    pub spent_s: f64,
    /// Each with its size, in order of tick.
    snapshots: Vec<(Arc<Snapshot>, usize)>,
    pub snapshot_cost_s: f64,
    /// The work between two snapshots, and that since the last.
    pub snapshot_spacing_s: f64,
    since_snapshot_s: f64,
}

impl Track {
    pub fn start(
        fork: &Fork,
        settings: &KnobValues,
        is_governed: bool,
        timer: &Timer,
    ) -> Result<Self, Halt> {
        let runner = fork.start(settings, timer.clock, &timer.stop)?;
        let mut track = Self {
            settings: settings.clone(),
            compositor: fork.gpu.clone().map(Compositor::new),
            governor: if is_governed {
                Some(Governor::new(&fork.scenario.kind))
            } else {
                None
            },
            first_tick: runner.simulation.tick(),
            runner,
            steps: Vec::new(),
            stalled_ms: None,
            hashes: Vec::new(),
            blocks: Vec::new(),
            block_ticks: 1,
            spent_s: 0.0,
            snapshots: Vec::new(),
            snapshot_cost_s: 0.0,
            snapshot_spacing_s: LEAST_S_BETWEEN_SNAPSHOTS,
            since_snapshot_s: 0.0,
        };
        track.take_snapshot(timer)?;
        Ok(track)
    }

    /// The tick that it has got to.
    pub fn reach(&self) -> u64 {
        self.first_tick + self.steps.len() as u64
    }

    /// The same, counting a tick that was cut short.
    pub fn reach_with_stalled(&self) -> u64 {
        if self.stalled_ms.is_some() {
            self.reach() + 1
        } else {
            self.reach()
        }
    }

    /// The steps of those of `ticks` that it has run.
    pub fn steps_in(&self, ticks: Range<u64>) -> &[Step] {
        let position =
            |tick: u64| (tick.clamp(self.first_tick, self.reach()) - self.first_tick) as usize;
        &self.steps[position(ticks.start)..position(ticks.end.max(ticks.start))]
    }

    /// What those of `ticks` cost that it has run, or begun.
    pub fn cost_ms(&self, ticks: Range<u64>) -> f64 {
        let stalled_ms = if ticks.contains(&self.reach()) {
            self.stalled_ms.unwrap_or(0.0)
        } else {
            0.0
        };
        self.steps_in(ticks)
            .iter()
            .map(|step| step.cost_ms)
            .sum::<f64>()
            + stalled_ms
    }

    /// Runs one more tick, unless it takes over `patience_s`.
    pub fn advance(&mut self, hashes: bool, patience_s: f64, timer: &Timer) -> Result<(), Halt> {
        let stopwatch = Stopwatch::start(timer);
        let next = || {
            Cost::of_next_frame(
                &mut self.runner,
                self.compositor.as_mut(),
                self.governor.as_mut(),
            )
        };
        match timer.within(patience_s, next) {
            Ok(cost) => {
                let wall_s = stopwatch.own_ms(timer) / 1e3;
                self.record(&cost, wall_s);
                if hashes && self.hashes.len() + 1 == self.steps.len() {
                    self.hashes.push(self.runner.simulation.hash()?);
                }
                if self.since_snapshot_s >= self.snapshot_spacing_s {
                    self.take_snapshot(timer)?;
                }
            }
            Err(Halt::Cancelled) => self.stalled_ms = Some(stopwatch.own_ms(timer)),
            Err(halt) => return Err(halt),
        }
        self.spent_s += timer.elapsed_s() - stopwatch.start_s;
        Ok(())
    }

    fn record(&mut self, cost: &Cost, wall_s: f64) {
        let block = self.steps.len() / self.block_ticks as usize;
        self.blocks.resize_with(block + 1, Cost::default);
        self.blocks[block].add(cost, 1.0);
        self.steps.push(Step {
            cost_ms: cost.limit_ms,
            wall_s,
        });
        self.since_snapshot_s += wall_s;
    }

    fn take_snapshot(&mut self, timer: &Timer) -> Result<(), Halt> {
        let start_s = timer.elapsed_s();
        let simulation = &mut self.runner.simulation;
        let (snapshot, state_bytes) =
            guarded(|| Ok((simulation.snapshot(), simulation.world.hash().1)))?;
        let pool_bytes: usize = simulation.pools().iter().map(|pool| pool.stats.bytes).sum();
        self.snapshots
            .push((Arc::new(snapshot), state_bytes.max(pool_bytes)));
        self.snapshot_cost_s = timer.elapsed_s() - start_s;
        self.since_snapshot_s = 0.0;
        let bytes: usize = self.snapshots.iter().map(|(_, bytes)| bytes).sum();
        if self.snapshots.len() > MOST_SNAPSHOTS || bytes > MOST_SNAPSHOT_BYTES {
            self.snapshots = std::mem::take(&mut self.snapshots)
                .into_iter()
                .step_by(2)
                .collect();
            self.snapshot_spacing_s *= 2.0;
        }
        // One snapshot may have been interrupted, so the spacing only ever doubles.
        if self.snapshot_cost_s * WORK_PER_SNAPSHOT > self.snapshot_spacing_s {
            let work_s: f64 = self.steps.last().map_or(0.0, |step| step.wall_s);
            self.snapshot_spacing_s = (self.snapshot_spacing_s * 2.0).max(work_s);
        }
        Ok(())
    }

    /// A copy of it after `tick` ticks, which it has reached.
    pub fn copy_at(&self, tick: u64, fork: &Fork, timer: &Timer) -> Result<Runner, Halt> {
        let after = self
            .snapshots
            .partition_point(|(snapshot, _)| snapshot.tick() <= tick);
        let mut runner = fork.resume(
            &self.snapshots[after.max(1) - 1].0,
            &self.settings,
            timer.clock,
            &timer.stop,
        )?;
        runner.skip_to(tick)?;
        Ok(runner)
    }

    /// Its state after `tick` ticks, with its own settings taken back and `settings` in their place.
    pub fn state_for(
        &self,
        settings: &KnobValues,
        tick: u64,
        fork: &Fork,
        timer: &Timer,
    ) -> Result<Snapshot, Halt> {
        let mut runner = self.copy_at(tick, fork, timer)?;
        let knobs = &fork.scenario.kind.knobs;
        if *settings != self.settings {
            let unpinned = fork.settings_at(tick);
            let mut changes = KnobValues::new();
            for name in self
                .settings
                .iter()
                .flat_map(|(name, value)| knobs.expand(name, value).into_keys())
            {
                changes.insert(name.clone(), unpinned[&name].clone());
            }
            changes.extend(
                settings
                    .iter()
                    .flat_map(|(name, value)| knobs.expand(name, value)),
            );
            for (name, value) in changes {
                runner
                    .simulation
                    .inject(Author::User, Event::Set(name, value))?;
            }
        }
        guarded(|| Ok(runner.simulation.snapshot()))
    }

    /// A whole number of every system's periods. In fewer ticks a system could be missed or overweighed.
    pub fn cycle_ticks(&self) -> u64 {
        const LONGEST: u64 = 600;
        let periods = self.runner.simulation.world.periods();
        let is_cycle = |ticks: &u64| {
            periods
                .iter()
                .flatten()
                .all(|&period| ticks.is_multiple_of(period.into()))
        };
        (1..LONGEST).find(is_cycle).unwrap_or(LONGEST)
    }
}
