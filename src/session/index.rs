//! Snapshots all along a recording, so that any tick of it is soon reached.

use std::time::{Duration, Instant};

use super::Simulation;
use super::history::Checkpoint;
use crate::engine::Halt;

/// The snapshots of one recording take no more than this together.
const BUDGET_BYTES: usize = 512 << 20;
/// The game works at least this many times the cost of a snapshot before the next.
const WORK_PER_SNAPSHOT: u32 = 5;

pub(crate) struct Indexer {
    /// Oldest first.
    pub(crate) checkpoints: Vec<Checkpoint>,
    least_spacing: Duration,
    bytes_left: usize,
    /// The next snapshot is taken once both have come.
    due_time: Instant,
    due_tick: u64,
}

impl Indexer {
    /// An indexer whose snapshots are at least `least_spacing` of the game's work apart.
    pub(crate) fn new(least_spacing: Duration) -> Self {
        Self {
            checkpoints: Vec::new(),
            least_spacing,
            bytes_left: BUDGET_BYTES,
            due_time: Instant::now() + least_spacing,
            due_tick: 0,
        }
    }

    /// Takes a snapshot if one is due after this tick, and says whether it did. They are spread so
    /// that the budget lasts until `last_tick`.
    pub(crate) fn follow(
        &mut self,
        simulation: &mut Simulation,
        last_tick: u64,
    ) -> Result<bool, Halt> {
        let start = Instant::now();
        if start < self.due_time || simulation.tick() < self.due_tick {
            return Ok(false);
        }
        let checkpoint = Checkpoint::of(simulation)?;
        let Some(bytes_left) = self.bytes_left.checked_sub(checkpoint.bytes) else {
            self.due_tick = u64::MAX;
            return Ok(false);
        };

        let ticks_left = last_tick.saturating_sub(simulation.tick());
        let snapshots_left = (bytes_left / checkpoint.bytes) as u64;
        self.due_tick = simulation.tick() + ticks_left.div_ceil(snapshots_left + 1);
        self.due_time =
            Instant::now() + self.least_spacing.max(start.elapsed() * WORK_PER_SNAPSHOT);
        self.bytes_left = bytes_left;
        self.checkpoints.push(checkpoint);
        Ok(true)
    }
}
