//! How a comparison switched its knobs, as data and in words.

use serde::Serialize;

use crate::format::ms;

/// The row among a comparison's scopes that holds the whole process's time on the processor.
pub(in crate::experiment) const ALL_THREADS: &str = "(all threads, CPU)";

/// The row that holds the game thread's time on the processor, inside its scopes and outside them.
pub(super) const GAME_THREAD: &str = "(game thread, CPU)";

pub(in crate::experiment) const WHAT_IS_MEASURED: &str = "A frame's cost is the work of the game's \
    own thread: its outermost scopes, or its time on the processor if it has none. The GPU is not \
    measured.";

/// How the knobs of a game that cannot be run twice were switched as it played.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Switching {
    /// How many frames were measured, on both sides together.
    pub frames: usize,
    /// How many frames in a row were measured under one side's settings.
    pub block_frames: usize,
    /// How many frames were dropped before each block.
    pub dropped_frames: usize,
    /// Every so many frames the game's work was found to repeat; 1 if it has no pattern.
    pub period_frames: usize,
    /// What one switch to A, and one to B, cost beyond the frames' usual work, where that is clear.
    pub switch_ms: [Option<f64>; 2],
    /// False if frames were still changing in cost when they were measured, which forbids a verdict.
    pub has_settled: bool,
    /// True if the time on the processor does not bear out the scopes, which forbids a verdict too.
    pub are_clocks_at_odds: bool,
}

impl Switching {
    /// How long such a comparison takes unless the user says otherwise.
    pub(crate) const USUAL_SECONDS: f64 = 10.0;

    pub(in crate::experiment) fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.frames > 0 {
            sentences.push(format!(
                "It covers {} frames of play, in blocks of {} with {} more dropped before each.",
                self.frames, self.block_frames, self.dropped_frames
            ));
        }
        if self.period_frames > 1 {
            sentences.push(format!(
                "Some work comes every {} frames, and each block covers that whole.",
                self.period_frames
            ));
        }
        for (side, switch_ms) in ["A", "B"].iter().zip(self.switch_ms) {
            if let Some(switch_ms) = switch_ms {
                sentences.push(format!(
                    "A switch to {side} costs about {} ms once, which is left out.",
                    ms(switch_ms)
                ));
            }
        }
        sentences.push(WHAT_IS_MEASURED.into());
        sentences
    }
}
