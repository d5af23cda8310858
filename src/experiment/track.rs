//! One side's run through an extent: what each tick cost, and snapshots to come back to.

use std::ops::Range;
use std::sync::Arc;

use super::cost::Cost;
use super::timer::{Stopwatch, Timer};
use crate::capture::{Author, LogEvent};
use crate::engine::Halt;
use crate::knobs::KnobValues;
use crate::render::Compositor;
use crate::session::{Budgets, Fork, Runner, Snapshot, guarded};

/// With more than either of these, every other snapshot is dropped.
const MOST_SNAPSHOTS: usize = 512;
const MOST_SNAPSHOT_BYTES: usize = 256 << 20;
/// The game must work this many times a snapshot's cost before the next is taken.
const WORK_PER_SNAPSHOT: f64 = 10.0;
const LEAST_S_BETWEEN_SNAPSHOTS: f64 = 0.0005;
/// A cycle of the systems' periods is taken to be no longer than this.
pub(super) const LONGEST_CYCLE_TICKS: u64 = 600;

/// What one tick of a track took.
#[derive(Clone, Copy)]
pub(super) struct TickTime {
    /// The frame's cost, as in [`Cost::limit_ms`].
    pub cost_ms: f64,
    /// What running the tick takes, with our own work and any wait for the GPU.
    pub wall_s: f64,
}

struct KeptSnapshot {
    snapshot: Arc<Snapshot>,
    bytes: usize,
}

/// One side's run through an extent.
pub(super) struct Track {
    /// What is set for this side.
    pub settings: KnobValues,
    pub compositor: Option<Compositor>,
    pub runner: Runner,
    /// A track is held to budgets only when the optimiser is what is compared.
    pub budgets: Option<Budgets>,
    pub first_tick: u64,
    /// The time of each tick that has been run.
    pub times: Vec<TickTime>,
    /// The least that the next tick costs, if it was cut short. The track then goes no further.
    pub stalled_ms: Option<f64>,
    /// Whether the state is hashed after the next tick. Once a tick is left out, hashing cannot resume.
    pub is_hashing: bool,
    /// The state hash after each of the first ticks.
    pub hashes: Vec<u64>,
    /// The costs in full, summed over each `block_ticks` ticks.
    pub blocks: Vec<Cost>,
    pub block_ticks: u64,
    /// The time that the track has been given.
    pub spent_s: f64,
    /// The snapshots, in order of tick.
    snapshots: Vec<KeptSnapshot>,
    /// What taking the last snapshot took.
    pub snapshot_cost_s: f64,
    /// The work between two snapshots.
    pub snapshot_spacing_s: f64,
    /// The work since the last snapshot.
    since_snapshot_s: f64,
}

impl Track {
    /// A track at the fork's first tick, with a snapshot there.
    pub(super) fn start(fork: &Fork, settings: &KnobValues, timer: &Timer) -> Result<Self, Halt> {
        let runner = fork.start(settings, timer.clock, &timer.stop)?;
        let mut track = Self {
            settings: settings.clone(),
            compositor: fork.gpu.clone().map(Compositor::new),
            budgets: None,
            first_tick: runner.simulation.tick(),
            runner,
            times: Vec::new(),
            stalled_ms: None,
            is_hashing: false,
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

    /// The tick that the track has got to.
    pub(super) fn reach(&self) -> u64 {
        self.first_tick + self.times.len() as u64
    }

    /// The tick that the track has got to, counting one that was cut short.
    pub(super) fn reach_with_stalled(&self) -> u64 {
        if self.stalled_ms.is_some() {
            self.reach() + 1
        } else {
            self.reach()
        }
    }

    /// What running the last tick took, or 0 before the first.
    pub(super) fn last_wall_s(&self) -> f64 {
        self.times.last().map_or(0.0, |time| time.wall_s)
    }

    /// The times of those of `ticks` that the track has run.
    pub(super) fn times_in(&self, ticks: Range<u64>) -> &[TickTime] {
        let position =
            |tick: u64| (tick.clamp(self.first_tick, self.reach()) - self.first_tick) as usize;
        &self.times[position(ticks.start)..position(ticks.end.max(ticks.start))]
    }

    /// The cost of those of `ticks` that the track has run, or begun.
    pub(super) fn cost_ms(&self, ticks: Range<u64>) -> f64 {
        let stalled_ms = match self.stalled_ms {
            Some(stalled_ms) if ticks.contains(&self.reach()) => stalled_ms,
            _ => 0.0,
        };
        let finished_ms: f64 = self.times_in(ticks).iter().map(|time| time.cost_ms).sum();
        finished_ms + stalled_ms
    }

    /// Runs one more tick. If that takes over `limit_s`, it is cut short and the track stalls.
    pub(super) fn advance(&mut self, limit_s: f64, timer: &Timer) -> Result<(), Halt> {
        let stopwatch = Stopwatch::start(timer);
        let outcome = timer.within(limit_s, || {
            Cost::of_next_frame(
                &mut self.runner,
                self.compositor.as_mut(),
                self.budgets.as_mut(),
            )
        });
        match outcome {
            Ok(cost) => {
                let wall_s = stopwatch.own_ms(timer) / 1e3;
                self.record(&cost, wall_s);
                if self.is_hashing && self.hashes.len() + 1 == self.times.len() {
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
        let block = self.times.len() / self.block_ticks as usize;
        self.blocks.resize_with(block + 1, Cost::default);
        self.blocks[block].add(cost, 1.0);
        self.times.push(TickTime {
            cost_ms: cost.limit_ms,
            wall_s,
        });
        self.since_snapshot_s += wall_s;
    }

    fn take_snapshot(&mut self, timer: &Timer) -> Result<(), Halt> {
        let start_s = timer.elapsed_s();
        let simulation = &mut self.runner.simulation;
        let (snapshot, state_bytes) = guarded(|| {
            let snapshot = simulation.snapshot();
            let state_bytes = simulation.world.hash().bytes;
            Ok((snapshot, state_bytes))
        })?;
        let pool_bytes: usize = simulation.pools().iter().map(|pool| pool.stats.bytes).sum();
        self.snapshots.push(KeptSnapshot {
            snapshot: Arc::new(snapshot),
            bytes: state_bytes.max(pool_bytes),
        });
        self.snapshot_cost_s = timer.elapsed_s() - start_s;
        self.since_snapshot_s = 0.0;

        self.space_out_snapshots();
        Ok(())
    }

    /// Makes snapshots rarer if they take too much memory or too much time.
    fn space_out_snapshots(&mut self) {
        let bytes: usize = self.snapshots.iter().map(|kept| kept.bytes).sum();
        if self.snapshots.len() > MOST_SNAPSHOTS || bytes > MOST_SNAPSHOT_BYTES {
            let all = std::mem::take(&mut self.snapshots);
            self.snapshots = all.into_iter().step_by(2).collect();
            self.snapshot_spacing_s *= 2.0;
        }

        // One snapshot may have been interrupted, so the spacing only ever doubles.
        if self.snapshot_cost_s * WORK_PER_SNAPSHOT > self.snapshot_spacing_s {
            self.snapshot_spacing_s = (self.snapshot_spacing_s * 2.0).max(self.last_wall_s());
        }
    }

    /// A copy of the game after `tick` ticks, which the track has reached.
    pub(super) fn copy_at(&self, tick: u64, fork: &Fork, timer: &Timer) -> Result<Runner, Halt> {
        let first_later = self
            .snapshots
            .partition_point(|kept| kept.snapshot.tick() <= tick);
        let nearest = &self.snapshots[first_later.saturating_sub(1)];
        let mut runner =
            fork.resume(&nearest.snapshot, &self.settings, timer.clock, &timer.stop)?;
        runner.skip_to(tick)?;
        Ok(runner)
    }

    /// The state after `tick` ticks, with the track's own settings taken back and `settings` in their place.
    pub(super) fn state_for(
        &self,
        settings: &KnobValues,
        tick: u64,
        fork: &Fork,
        timer: &Timer,
    ) -> Result<Snapshot, Halt> {
        let mut runner = self.copy_at(tick, fork, timer)?;
        if *settings != self.settings {
            for (name, value) in self.changes_to(settings, tick, fork) {
                runner
                    .simulation
                    .inject(Author::User, LogEvent::Set(name, value))?;
            }
        }
        guarded(|| Ok(runner.simulation.snapshot()))
    }

    /// What must be set at `tick` to go from the track's own settings to `settings`.
    fn changes_to(&self, settings: &KnobValues, tick: u64, fork: &Fork) -> KnobValues {
        let knobs = &fork.scenario.kind.knobs;
        let unpinned = fork.settings_at(tick);

        let mut changes = KnobValues::new();
        for (name, value) in &self.settings {
            for pinned in knobs.expand(name, value).keys() {
                changes.insert(pinned.clone(), unpinned[pinned].clone());
            }
        }
        for (name, value) in settings {
            changes.extend(knobs.expand(name, value));
        }
        changes
    }

    pub(super) fn cycle_ticks(&self) -> u64 {
        cycle_ticks(self.runner.simulation.world.as_ref())
    }
}

/// A whole number of every system's periods. In fewer ticks a system could be missed or overweighed.
pub(super) fn cycle_ticks(world: &dyn crate::engine::World) -> u64 {
    let periods = world.periods();
    let is_cycle = |ticks: &u64| {
        periods
            .iter()
            .flatten()
            .all(|&period| ticks.is_multiple_of(period.into()))
    };
    (1..LONGEST_CYCLE_TICKS)
        .find(is_cycle)
        .unwrap_or(LONGEST_CYCLE_TICKS)
}
