//! Looks through a playing game for a NaN or a broken invariant, without slowing it.

use std::time::Instant;

use crate::engine::World;

/// A game is looked through again after this many times the cost of the last look, so that looking
/// takes half a percent of the time.
const PAUSE_PER_LOOK: u32 = 200;

pub(crate) struct FaultWatch {
    /// `None` once a fault has been seen.
    next_look: Option<Instant>,
}

impl Default for FaultWatch {
    fn default() -> Self {
        Self {
            next_look: Some(Instant::now()),
        }
    }
}

impl FaultWatch {
    /// Looks if it is time to, and says whether this is the first look that saw a fault.
    pub(crate) fn sees_first_fault(&mut self, world: &mut dyn World) -> bool {
        let start = Instant::now();
        if self.next_look.is_none_or(|due| start < due) {
            return false;
        }
        let has_fault = world.has_fault();
        self.next_look = if has_fault {
            None
        } else {
            Some(start + start.elapsed() * PAUSE_PER_LOOK)
        };
        has_fault
    }
}
