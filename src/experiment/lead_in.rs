//! The ticks just before an experiment's first, on which copies of the game warm up.

use std::sync::Arc;

use super::timer::Timer;
use crate::engine::Halt;
use crate::knobs::KnobValues;
use crate::session::{Fork, Snapshot};

/// A copy is warmed up for at most this many ticks.
const MOST_WARM_TICKS: u64 = 3;

/// The earliest tick that a copy of the fork can start from.
fn earliest_tick(fork: &Fork) -> u64 {
    fork.snapshot.as_ref().map_or(0, |snapshot| snapshot.tick())
}

/// A fork with no end that starts `ticks` before `fork`, or as early as its snapshot allows.
pub(super) fn starting_earlier(fork: &Fork, ticks: u64) -> Fork {
    let start = fork
        .ticks
        .start
        .saturating_sub(ticks)
        .max(earliest_tick(fork));
    Fork {
        ticks: start..u64::MAX,
        ..fork.clone()
    }
}

/// Returns `fork` with a snapshot at its first tick, and the lead-in: a snapshot from a little
/// before, if there is such a moment.
pub(super) fn go_to_first_tick(
    fork: &Fork,
    timer: &Timer,
) -> Result<(Fork, Option<Arc<Snapshot>>), Halt> {
    if fork.ticks.start <= earliest_tick(fork) {
        return Ok((fork.clone(), None));
    }

    let earlier = starting_earlier(fork, MOST_WARM_TICKS);
    let mut runner = earlier.start(&KnobValues::new(), timer.clock, &timer.stop)?;
    let lead_in = Arc::new(runner.simulation.snapshot());

    runner.skip_to(fork.ticks.start)?;
    let at_first_tick = Fork {
        snapshot: Some(Arc::new(runner.simulation.snapshot())),
        ..fork.clone()
    };
    Ok((at_first_tick, Some(lead_in)))
}
