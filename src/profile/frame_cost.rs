//! What one frame cost, in all and in one scope.

#[cfg(feature = "player")]
use serde::{Deserialize, Serialize};

use super::{Frame, Name, Names, counters, recursion};

/// The GPU's time for one picture.
#[cfg(feature = "player")]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GpuTime {
    /// The index of the picture's frame.
    pub frame: u64,
    /// How long the GPU took over the picture.
    pub ms: f64,
    /// Whether the time is from timestamps, and not from waiting.
    pub is_timestamped: bool,
}

impl Frame {
    /// The frame's work, less the time in which its thread was ready and not running.
    pub(crate) fn own_work_ns(&self, names: &Names) -> i64 {
        let counter_ns = |name| (self.counter_named(names, name).unwrap_or(0.0) * 1e6) as i64;
        let own_ns = self
            .work_ns
            .saturating_sub(counter_ns(counters::MACHINE_MS));
        // The thread may have been kept waiting outside the frame's scopes.
        let at_least_ns = counter_ns(counters::CPU_MS).min(self.work_ns);
        own_ns.max(at_least_ns)
    }

    /// The part of the frame's work in which its thread was ready and not running.
    pub(crate) fn lost_to_machine_ms(&self, names: &Names) -> f64 {
        (self.work_ns - self.own_work_ns(names)) as f64 / 1e6
    }

    /// The time spent in one scope. A call inside another of the same name adds none.
    pub fn scope_ms(&self, name: Name) -> f64 {
        self.scope_ns(name) as f64 / 1e6
    }

    /// [`scope_ms`](Self::scope_ms) in nanoseconds.
    pub(crate) fn scope_ns(&self, name: Name) -> i64 {
        recursion::inclusive_ns(&self.spans.read(), name)
    }

    /// The last value of a counter in the frame.
    pub fn counter(&self, name: Name) -> Option<f64> {
        let last = self.counters.iter().rfind(|sample| sample.name == name)?;
        Some(last.value)
    }

    /// The last value of the counter that has this name in `names`.
    pub(crate) fn counter_named(&self, names: &Names, name: &str) -> Option<f64> {
        self.counter(names.find(name)?)
    }
}
