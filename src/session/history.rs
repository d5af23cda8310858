//! The snapshots of a live session, within a budget of bytes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Simulation, Snapshot, guarded};
use crate::capture::StateHashes;
use crate::engine::Halt;

/// The oldest snapshots are dropped once all of them together take more than this.
pub(super) const BUDGET_BYTES: usize = 256 << 20;
/// What a snapshot is taken to cost beyond the game's state and pools.
const SNAPSHOT_OVERHEAD_BYTES: usize = 4096;
/// The game must work this many times a checkpoint's cost before the next is taken.
const WORK_PER_CHECKPOINT: u32 = 25;
/// Checkpoints are at least this far apart, unless the ticks are slow.
const MIN_TICKS_BETWEEN: u64 = 30;
/// Going back never has to replay much more than this, unless checkpoints are costly.
const MAX_WORK_BETWEEN: Duration = Duration::from_millis(100);

/// A snapshot and its estimated size.
#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(super) bytes: usize,
}

impl Checkpoint {
    /// The present moment.
    pub(super) fn of(simulation: &mut Simulation) -> Result<Self, Halt> {
        guarded(|| {
            let digest = simulation.world.hash();
            let pool_bytes: usize = simulation.pools().iter().map(|pool| pool.stats.bytes).sum();
            Ok(Self {
                snapshot: Arc::new(simulation.snapshot()),
                bytes: digest.bytes + pool_bytes + SNAPSHOT_OVERHEAD_BYTES,
            })
        })
    }

    fn is_after(&self, tick: u64, applied: usize) -> bool {
        (self.snapshot.tick(), self.snapshot.applied()) > (tick, applied)
    }
}

/// The moments that a live session can go back to.
pub(crate) struct History {
    /// Oldest first. There is always one.
    checkpoints: VecDeque<Checkpoint>,
    /// The snapshots along an opened recording, oldest first. They have a budget of their own.
    index: Vec<Checkpoint>,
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
            index: Vec::new(),
            bytes: 0,
            work_since_checkpoint: Duration::ZERO,
            checkpoint_cost: Duration::ZERO,
        }
    }

    pub(crate) fn earliest_tick(&self) -> u64 {
        self.at_or_before(0).tick()
    }

    /// Takes the snapshots along a recording, in place of any earlier ones.
    #[cfg(feature = "workbench")]
    pub(crate) fn set_index(&mut self, index: Vec<Checkpoint>) {
        let start = self.index.first().unwrap_or(&self.checkpoints[0]).clone();
        self.index = index;
        // The game's start is kept for good.
        if start.snapshot.tick() == 0 {
            self.index.insert(0, start);
        }
    }

    /// Every snapshot, oldest first.
    pub(crate) fn snapshots(&self) -> Vec<Arc<Snapshot>> {
        let all = self.checkpoints.iter().chain(&self.index);
        let mut snapshots: Vec<_> = all.map(|kept| Arc::clone(&kept.snapshot)).collect();
        snapshots.sort_by_key(|snapshot| (snapshot.tick(), snapshot.applied()));
        snapshots.dedup_by_key(|snapshot| snapshot.tick());
        snapshots
    }

    fn latest(&self) -> &Checkpoint {
        &self.checkpoints[self.checkpoints.len() - 1]
    }

    /// The estimated size of all the snapshots.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes + self.index.iter().map(|kept| kept.bytes).sum::<usize>()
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

    /// Keeps the present moment unless a later one is kept already, and returns its hashes.
    pub(crate) fn checkpoint(&mut self, simulation: &mut Simulation) -> Result<StateHashes, Halt> {
        let start = Instant::now();
        if simulation.tick() > self.latest().snapshot.tick() {
            let checkpoint = Checkpoint::of(simulation)?;
            self.bytes += checkpoint.bytes;
            self.checkpoints.push_back(checkpoint);
            self.trim_to_budget();
        }
        let hashes = simulation.state_hashes()?;

        self.work_since_checkpoint = Duration::ZERO;
        self.checkpoint_cost = start.elapsed();
        Ok(hashes)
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
        let is_early = |checkpoint: &Checkpoint| checkpoint.snapshot.tick() <= tick;
        let own = &self.checkpoints[self.checkpoints.partition_point(is_early).saturating_sub(1)];
        let indexed = self.index[..self.index.partition_point(is_early)].last();
        match indexed {
            Some(indexed) if !is_early(own) || indexed.snapshot.tick() > own.snapshot.tick() => {
                &indexed.snapshot
            }
            _ => &own.snapshot,
        }
    }

    /// Drops the snapshots of a future that will not happen: those later than the moment at `tick`
    /// when `applied` entries of the log had been applied.
    pub(crate) fn forget_after(&mut self, tick: u64, applied: usize) {
        self.index.retain(|kept| !kept.is_after(tick, applied));
        if let Some(indexed) = self.index.last()
            && self.checkpoints[0].is_after(tick, applied)
        {
            self.bytes += indexed.bytes;
            self.checkpoints.push_front(indexed.clone());
        }
        while self.checkpoints.len() > 1 && self.latest().is_after(tick, applied) {
            self.bytes -= self.latest().bytes;
            self.checkpoints.pop_back();
        }
    }
}
