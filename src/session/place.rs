//! A moment inside a tick.

use serde::{Deserialize, Serialize};

use crate::engine::GameKind;

/// What has just happened to a game. They are in the order in which they come within a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cause {
    /// An entity was edited or a knob was set, before the tick's first system.
    Change,
    /// The system at this position in the running order has run.
    System(usize),
    /// Nothing that is known: the tick is over, and history begins there.
    Start,
}

/// A moment of a game, to the system. Places are ordered by time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// How many ticks will have run once this one is over.
    pub tick: u64,
    /// What has just happened.
    pub cause: Cause,
}

impl Place {
    /// The name of the system that has just run.
    pub fn system(self, kind: &GameKind) -> Option<&'static str> {
        match self.cause {
            Cause::System(index) => kind.systems.get(index).copied(),
            Cause::Change | Cause::Start => None,
        }
    }

    /// Whether only cosmetics can have changed since the place before.
    pub(crate) fn is_cosmetic(self, kind: &GameKind) -> bool {
        matches!(self.cause, Cause::System(index) if kind.cosmetic_systems.contains(&index))
    }
}
