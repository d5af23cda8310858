//! Which function the samples blame for a slow frame.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::median;
use crate::profile::{Frame, Function, Name, Origin};

/// Fewer samples than this are in any function by chance, unless one stands for this long.
const LEAST_SAMPLES: u64 = 2;
const LONG_SAMPLE_NS: i64 = 12_000_000;

/// One function's samples in one frame, with those of all that it calls.
#[derive(Clone, Copy, Debug, Default)]
struct FunctionTime {
    ns: i64,
    samples: u64,
    /// How many calls lead to it, at the most.
    depth: usize,
}

/// The time of each function on a frame's own thread.
#[derive(Clone, Debug, Default)]
pub(super) struct FunctionTimes(FxHashMap<Arc<Function>, FunctionTime>);

/// A function that explains a slow frame.
pub(super) struct Culprit {
    pub name: String,
    pub took_ns: i64,
    pub usual_ns: i64,
}

impl FunctionTimes {
    pub(super) fn of(frame: &Frame, thread: Option<Name>) -> Self {
        let mut times = Self::default();
        let mut counted = FxHashSet::default();
        for sample in &frame.samples {
            // A trace's first frame also holds what came before it.
            if Some(sample.thread) != thread || sample.time_ns < frame.start_ns {
                continue;
            }
            counted.clear();
            for level in sample.stack.outwards() {
                let function = &level.call().function;
                if function.origin != Origin::Runtime && counted.insert(Arc::as_ptr(function)) {
                    let time = times.0.entry(Arc::clone(function)).or_default();
                    time.ns = time.ns.saturating_add(sample.duration_ns);
                    time.samples = time.samples.saturating_add(sample.count);
                    time.depth = time.depth.max(level.depth());
                }
            }
        }
        times
    }

    /// The innermost function that took `least_rise_ns` more than `scale` times its usual time in
    /// the `calm` frames. The program's own is preferred to a dependency, unless it is just `main`.
    pub(super) fn culprit(&self, calm: &[Self], scale: f64, least_rise_ns: i64) -> Option<Culprit> {
        let mut candidates = Vec::new();
        for (function, time) in &self.0 {
            let time_in = |frame: &Self| frame.0.get(function).map_or(0, |usual| usual.ns);
            let usual_ns = median(calm.iter().map(time_in));
            let rise_ns = time.ns - (usual_ns as f64 * scale) as i64;
            if rise_ns > least_rise_ns
                && (time.samples >= LEAST_SAMPLES || time.ns >= LONG_SAMPLE_NS)
            {
                candidates.push((function, time, usual_ns));
            }
        }
        let (function, time, usual_ns) =
            candidates.into_iter().max_by_key(|(function, time, _)| {
                let is_own = function.origin != Origin::Dependency && time.depth > 1;
                (is_own, time.depth, &function.name)
            })?;
        Some(Culprit {
            name: function.name.clone(),
            took_ns: time.ns,
            usual_ns,
        })
    }
}
