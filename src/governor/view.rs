//! What an optimiser has done and could do, for a panel to show.

use serde::{Deserialize, Serialize};

use super::{LevelGovernor, Restriction};
use crate::optimiser::{Decision, Score};

const DECISIONS_SHOWN: usize = 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct OptimiserView {
    pub(crate) levers: Vec<LeverView>,
    /// The latest decisions, newest first, each with the index of its frame in the capture.
    pub(crate) decisions: Vec<Decision>,
    pub(crate) score: Score,
}

/// One knob that the optimiser may move.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LeverView {
    pub(crate) knob: String,
    /// The cost of a frame that is expected at each level.
    pub(crate) expected_ms: Vec<f64>,
    pub(crate) restriction: Restriction,
}

impl OptimiserView {
    /// `first_frame` is the index of the first frame that the optimiser saw, which it counts from.
    pub(crate) fn of(governor: &LevelGovernor, first_frame: u64) -> Self {
        let optimiser = governor.optimiser();
        let mut levers = Vec::new();
        for (position, lever) in optimiser.levers().iter().enumerate() {
            let expected_ms = (0..=lever.top())
                .map(|level| optimiser.expected_ms(position, level))
                .collect();
            levers.push(LeverView {
                knob: lever.name.clone(),
                expected_ms,
                restriction: governor.restriction(position),
            });
        }

        let mut decisions = Vec::new();
        for decision in optimiser.decisions().iter().rev().take(DECISIONS_SHOWN) {
            decisions.push(Decision {
                frame: first_frame + decision.frame,
                ..decision.clone()
            });
        }
        Self {
            levers,
            decisions,
            score: optimiser.score(),
        }
    }
}
