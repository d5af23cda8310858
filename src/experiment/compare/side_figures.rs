//! What one side's frames cost in a comparison.

use serde::Serialize;

use super::Segment;
use crate::experiment::cost::Cost;
use crate::experiment::side::Side;
use crate::knobs::KnobValues;
use crate::profile::Distribution;

/// A count of frames is rounded up only if it passes a whole number by more than this.
const ROUNDING_ERROR_FRAMES: f64 = 1e-6;

/// One side's frames.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SideFigures {
    /// What was set for this side.
    pub settings: KnobValues,
    /// How many ticks of the extent this side ran.
    pub ticks_run: u64,
    /// The frames' costs: the time of the CPU or the GPU, whichever is longer.
    pub frame: Option<Distribution>,
    /// The CPU's mean time a frame, given only where the GPU's was measured too.
    pub cpu_ms: Option<f64>,
    /// The GPU's mean time a frame, where it was measured.
    pub gpu_ms: Option<f64>,
    /// How many of the frames were over budget.
    pub over_budget: usize,
    /// Allocations a frame, if they are counted.
    pub allocations: Option<f64>,
    /// The most that this side's pools and caches held.
    pub memory_bytes: usize,
    /// The costs of frames that stand for the whole extent.
    #[serde(skip)]
    pub frames_ns: Vec<i64>,
}

/// A frame's cost, with the weight of its segment.
struct WeightedFrame {
    ms: f64,
    weight: f64,
}

impl SideFigures {
    /// Fills the figures in from what `side` cost in the segments.
    pub(super) fn sum_up(&mut self, segments: &[Segment], side: Side, budget_ms: f64) {
        let frames = sorted_frames(segments, side);
        let Some(worst) = frames.last() else {
            return;
        };
        let total_weight: f64 = frames.iter().map(|frame| frame.weight).sum();
        let mean_weight = total_weight / frames.len() as f64;

        // Costly stretches were measured more often than they occur, so each frame is repeated or
        // dropped by its weight.
        let mut passed_weight = 0.0;
        for frame in &frames {
            passed_weight += frame.weight;
            let count = (passed_weight / mean_weight).round() as usize;
            self.frames_ns
                .resize(count, (frame.ms * 1e6).round() as i64);
        }

        let slow_frames = frames.iter().filter(|frame| frame.ms > budget_ms);
        let slow_weight: f64 = slow_frames.map(|frame| frame.weight).sum();
        self.over_budget = (slow_weight / mean_weight - ROUNDING_ERROR_FRAMES).ceil() as usize;

        let mut total = Cost::default();
        for segment in segments {
            total.add(&segment.costs[side], segment.weight);
        }
        self.frame = Distribution::of(self.frames_ns.clone()).map(|frame| Distribution {
            mean_ms: total.limit_ms / total.frames,
            max_ms: worst.ms,
            ..frame
        });
        self.allocations = total.allocations.map(|calls| calls / total.frames);
        self.memory_bytes = total.memory_bytes as usize;
        if total.gpu_ms > 0.0 {
            self.cpu_ms = Some(total.cpu_ms / total.frames);
            self.gpu_ms = Some(total.gpu_ms / total.frames);
        }
    }
}

/// All of one side's frames in the segments, the cheapest first.
fn sorted_frames(segments: &[Segment], side: Side) -> Vec<WeightedFrame> {
    let mut frames = Vec::new();
    for segment in segments {
        let weight = segment.weight;
        frames.extend(
            segment.frames_ms[side]
                .iter()
                .map(|&ms| WeightedFrame { ms, weight }),
        );
    }
    frames.sort_by(|a, b| a.ms.total_cmp(&b.ms));
    frames
}
