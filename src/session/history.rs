//! The snapshots of a live session, within a budget of bytes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::simulation::guarded;
use super::{Simulation, Snapshot};
use crate::engine::Halt;

pub(super) const BUDGET_BYTES: usize = 256 << 20;
/// The game must work this many times a checkpoint's cost before the next is taken.
const WORK_PER_CHECKPOINT: u32 = 25;
const MIN_TICKS_BETWEEN: u64 = 30;
/// Going back never has to replay much more than this.
const MAX_WORK_BETWEEN: Duration = Duration::from_millis(100);

pub(super) struct History {
    /// Oldest first, each with its size. There is always one.
    snapshots: VecDeque<(Arc<Snapshot>, usize)>,
    bytes: usize,
    work_since: Duration,
    checkpoint_cost: Duration,
}

impl History {
    pub fn new(start: Snapshot) -> Self {
        Self {
            snapshots: [(Arc::new(start), 0)].into(),
            bytes: 0,
            work_since: Duration::ZERO,
            checkpoint_cost: Duration::ZERO,
        }
    }

    pub fn earliest_tick(&self) -> u64 {
        self.snapshots[0].0.tick()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts a frame's work, and says whether a checkpoint has been earned.
    pub fn is_due(&mut self, work: Duration, tick: u64) -> bool {
        self.work_since += work;
        let last_tick = self.snapshots[self.snapshots.len() - 1].0.tick();
        let is_far = tick >= last_tick + MIN_TICKS_BETWEEN
            || tick > last_tick && self.work_since > MAX_WORK_BETWEEN;
        is_far && self.work_since >= self.checkpoint_cost * WORK_PER_CHECKPOINT
    }

    /// Keeps the present moment unless a later one is kept already, and returns its hash.
    pub fn checkpoint(&mut self, simulation: &mut Simulation) -> Result<u64, Halt> {
        let start = Instant::now();
        let (hash, state_bytes) = guarded(|| Ok(simulation.world.hash()))?;
        let last = &self.snapshots[self.snapshots.len() - 1].0;
        if simulation.tick() > last.tick() {
            let bytes = state_bytes
                + simulation
                    .pools()
                    .iter()
                    .map(|pool| pool.stats.bytes)
                    .sum::<usize>()
                + 4096;
            self.bytes += bytes;
            self.snapshots
                .push_back((Arc::new(guarded(|| Ok(simulation.snapshot()))?), bytes));
            while self.bytes > BUDGET_BYTES && self.snapshots.len() > 1 {
                self.bytes -= self.snapshots.pop_front().map_or(0, |(_, bytes)| bytes);
            }
        }
        (self.work_since, self.checkpoint_cost) = (Duration::ZERO, start.elapsed());
        Ok(hash)
    }

    /// The latest snapshot at or before `tick`, or else the earliest there is.
    pub fn at_or_before(&self, tick: u64) -> &Arc<Snapshot> {
        &self.snapshots[self
            .snapshots
            .partition_point(|(snapshot, _)| snapshot.tick() <= tick)
            .max(1)
            - 1]
        .0
    }

    /// Drops the snapshots of a future that will not happen now.
    pub fn forget_after(&mut self, tick: u64, applied: usize) {
        while self.snapshots.len() > 1
            && let Some((_, bytes)) = self.snapshots.pop_back_if(|(snapshot, _)| {
                (snapshot.tick(), snapshot.applied()) > (tick, applied)
            })
        {
            self.bytes -= bytes;
        }
    }
}
