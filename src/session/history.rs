//! The snapshots of a live session, within a budget of bytes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::simulation::guarded;
use super::{Simulation, Snapshot};
use crate::engine::Halt;

/// The oldest snapshots are dropped once all of them together take more than this.
pub(super) const BUDGET_BYTES: usize = 256 << 20;
/// What a snapshot is taken to cost beyond the game's state and pools.
const SNAPSHOT_OVERHEAD_BYTES: usize = 4096;
/// The game must work this many times a checkpoint's cost before the next is taken.
const WORK_PER_CHECKPOINT: u32 = 25;
/// Checkpoints are at least this far apart, unless the ticks are slow.
const MIN_TICKS_BETWEEN: u64 = 30;
/// Going back never has to replay much more than this.
const MAX_WORK_BETWEEN: Duration = Duration::from_millis(100);

/// A snapshot and its estimated size.
struct Checkpoint {
    snapshot: Arc<Snapshot>,
    bytes: usize,
}

/// The moments that a live session can go back to.
pub(crate) struct History {
    /// Oldest first. There is always one.
    checkpoints: VecDeque<Checkpoint>,
    bytes: usize,
    work_since_checkpoint: Duration,
    /// How long the last checkpoint took.
    checkpoint_cost: Duration,
}

impl History {
    pub(crate) fn new(start: Snapshot) -> Self {
        let first = Checkpoint {
            snapshot: Arc::new(start),
            bytes: 0,
        };
        Self {
            checkpoints: [first].into(),
            bytes: 0,
            work_since_checkpoint: Duration::ZERO,
            checkpoint_cost: Duration::ZERO,
        }
    }

    pub(crate) fn earliest_tick(&self) -> u64 {
        self.checkpoints[0].snapshot.tick()
    }

    fn latest(&self) -> &Checkpoint {
        &self.checkpoints[self.checkpoints.len() - 1]
    }

    /// The estimated size of all the snapshots.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts a frame's work, and says whether a checkpoint has been earned.
    pub(crate) fn is_due(&mut self, work: Duration, tick: u64) -> bool {
        self.work_since_checkpoint += work;

        let latest_tick = self.latest().snapshot.tick();
        let is_far_in_ticks = tick >= latest_tick + MIN_TICKS_BETWEEN;
        let is_far_in_work = tick > latest_tick && self.work_since_checkpoint > MAX_WORK_BETWEEN;
        let is_affordable =
            self.work_since_checkpoint >= self.checkpoint_cost * WORK_PER_CHECKPOINT;
        (is_far_in_ticks || is_far_in_work) && is_affordable
    }

    /// Keeps the present moment unless a later one is kept already, and returns its hash.
    pub(crate) fn checkpoint(&mut self, simulation: &mut Simulation) -> Result<u64, Halt> {
        let start = Instant::now();
        let digest = guarded(|| Ok(simulation.world.hash()))?;

        if simulation.tick() > self.latest().snapshot.tick() {
            let pool_bytes: usize = simulation.pools().iter().map(|pool| pool.stats.bytes).sum();
            let bytes = digest.bytes + pool_bytes + SNAPSHOT_OVERHEAD_BYTES;
            let snapshot = Arc::new(guarded(|| Ok(simulation.snapshot()))?);
            self.bytes += bytes;
            self.checkpoints.push_back(Checkpoint { snapshot, bytes });
            self.trim_to_budget();
        }

        self.work_since_checkpoint = Duration::ZERO;
        self.checkpoint_cost = start.elapsed();
        Ok(digest.hash)
    }

    /// Drops the oldest snapshots until the rest fit the budget, or only one is left.
    fn trim_to_budget(&mut self) {
        while self.bytes > BUDGET_BYTES && self.checkpoints.len() > 1 {
            self.bytes -= self.checkpoints[0].bytes;
            self.checkpoints.pop_front();
        }
    }

    /// The latest snapshot at or before `tick`, or else the earliest there is.
    pub(crate) fn at_or_before(&self, tick: u64) -> &Arc<Snapshot> {
        let first_after = self
            .checkpoints
            .partition_point(|checkpoint| checkpoint.snapshot.tick() <= tick);
        &self.checkpoints[first_after.saturating_sub(1)].snapshot
    }

    /// Drops the snapshots of a future that will not happen: those later than the moment at `tick`
    /// when `applied` entries of the log had been applied.
    pub(crate) fn forget_after(&mut self, tick: u64, applied: usize) {
        while self.checkpoints.len() > 1 {
            let Checkpoint { snapshot, bytes } = self.latest();
            if (snapshot.tick(), snapshot.applied()) <= (tick, applied) {
                break;
            }
            self.bytes -= *bytes;
            self.checkpoints.pop_back();
        }
    }
}
