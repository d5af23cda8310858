//! Finds the frames that stand out, and what took the extra time.
//!
//! `finder` follows each `metric` through the frames. `episodes` says which frames stand out,
//! `blame` says why, `groups` gathers them by cause, and `sentences` puts that into words.

mod blame;
mod cadence;
mod episodes;
mod finder;
mod fraction;
mod functions;
mod groups;
mod metric;
mod period;
mod sentences;
mod times;
mod usual;
mod waits;

use std::time::Duration;

use super::Profile;
pub(crate) use finder::SpikeFinder;
pub use groups::SpikeGroup;

/// A frame is judged once this many have followed it.
const LOOK_AHEAD_FRAMES: usize = 30;

/// What took a spike's extra time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cause {
    /// The scope of this name took the time.
    Scope(String),
    /// The scope named first took the time, in a frame in which the pool named second grew.
    PoolGrowth(String, String),
    /// The time went to work that no one scope covers.
    Unscoped,
    /// The frame came late although its work was as usual.
    Stall,
    /// The frame came late because the GPU took long over its picture.
    Gpu,
    /// The thread was ready and not running.
    Machine,
    /// The thread was not running in the scope of this name, and the trace does not say why.
    OffCpu(String),
}

/// One frame that stands out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spike {
    /// The frame's index.
    pub frame: u64,
    /// What took the extra time.
    pub cause: Cause,
    /// The function that the samples blame, if there are samples.
    pub function: Option<String>,
    /// Whether the times are the function's, because no scope says anything of the cause.
    pub is_known_by_function: bool,
    /// The scope of the main thread that waited for the cause, if that ran on another.
    pub waiting_scope: Option<String>,
    /// The time that the cause took in this frame.
    pub ms: f64,
    /// The time that the cause takes in the frames around.
    pub usual_ms: f64,
    /// How much of the frame's extra time its thread was kept off the processor.
    pub held_up_ms: f64,
}

impl Spike {
    /// How much longer than usual the cause took.
    pub(crate) fn excess_ms(&self) -> f64 {
        self.ms - self.usual_ms
    }
}

impl Profile {
    /// Finds all of the profile's spikes, and groups them by cause.
    pub fn spikes(&self) -> Vec<SpikeGroup> {
        let mut finder = SpikeFinder::default();
        let is_final = true;
        finder.update(self, is_final, Duration::MAX);
        SpikeGroup::of(finder.spikes(), &self.range())
    }
}

/// The median, which for an even count is the lower of the two middle values. It is 0 for no values.
fn median(values: impl IntoIterator<Item = i64>) -> i64 {
    let mut values: Vec<i64> = values.into_iter().collect();
    if values.is_empty() {
        return 0;
    }
    let middle = (values.len() - 1) / 2;
    let (_, median, _) = values.select_nth_unstable(middle);
    *median
}

/// Whether a frame's work is far enough above the usual to be a spike.
pub(crate) fn stands_out(work_ms: f64, usual_ms: f64) -> bool {
    let least_excess_ms = episodes::MIN_EXCESS_NS as f64 / 1e6;
    work_ms > usual_ms * metric::WORK_FACTOR && work_ms > usual_ms + least_excess_ms
}

/// Splits spikes, which are in order, into runs of consecutive frames.
fn runs<'a, 'b>(spikes: &'a [&'b Spike]) -> impl Iterator<Item = &'a [&'b Spike]> {
    spikes.chunk_by(|a, b| a.frame + 1 == b.frame)
}
