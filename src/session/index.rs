//! Snapshots all along a recording, so that any tick of it is soon reached.

use std::time::{Duration, Instant};

use super::Simulation;
use super::history::Checkpoint;
use crate::engine::Halt;

/// The snapshots of one recording take no more than this together.
const BUDGET_BYTES: usize = 512 << 20;
/// They start this much of the game's work apart.
const FIRST_SPACING: Duration = Duration::from_millis(40);

pub(crate) struct Indexer {
    /// Oldest first.
    pub(crate) checkpoints: Vec<Checkpoint>,
    spacing: Duration,
    last_taken: Instant,
}

impl Default for Indexer {
    fn default() -> Self {
        Self {
            checkpoints: Vec::new(),
            spacing: FIRST_SPACING,
            last_taken: Instant::now(),
        }
    }
}

impl Indexer {
    /// Takes a snapshot if one is due after this tick, and says whether it did.
    pub(crate) fn follow(&mut self, simulation: &mut Simulation) -> Result<bool, Halt> {
        if self.last_taken.elapsed() < self.spacing {
            return Ok(false);
        }
        self.checkpoints.push(Checkpoint::of(simulation)?.0);

        // Dropping every other one keeps them evenly spread.
        let bytes: usize = self.checkpoints.iter().map(|kept| kept.bytes).sum();
        if bytes > BUDGET_BYTES {
            self.checkpoints = self.checkpoints.drain(..).skip(1).step_by(2).collect();
            self.spacing *= 2;
        }
        self.last_taken = Instant::now();
        Ok(true)
    }
}
