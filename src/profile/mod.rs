//! Frames of timings, whatever their source, and the statistics drawn from them.

// Making frames, which the probe does too.
pub(crate) mod counters;
mod frame;
mod marker;
mod names;
#[cfg(feature = "sampler")]
mod open_scopes;
mod recorder;
mod source_paths;
mod spans;
mod stack;
pub(crate) mod stream;

// Reading what they cost, which the optimiser of a shipped game needs.
mod frame_cost;
#[cfg(feature = "player")]
mod frames;
mod recursion;

// Statistics.
#[cfg(feature = "workbench")]
mod diff;
#[cfg(feature = "workbench")]
mod frame_parts;
#[cfg(feature = "workbench")]
mod frame_scope;
#[cfg(feature = "workbench")]
mod framing;
#[cfg(feature = "workbench")]
mod gaps;
#[cfg(feature = "workbench")]
mod histogram;
#[cfg(feature = "workbench")]
mod queries;
#[cfg(feature = "workbench")]
mod samples;
#[cfg(feature = "workbench")]
mod spikes;
#[cfg(feature = "workbench")]
mod stats;
#[cfg(feature = "workbench")]
mod times;
#[cfg(feature = "workbench")]
mod walk;
#[cfg(feature = "workbench")]
mod warnings;

#[cfg(test)]
mod tests;

pub use frame::{Frame, Sample, Span, SpanData};
#[cfg(feature = "player")]
pub(crate) use frame_cost::GpuTime;
#[cfg(feature = "player")]
pub use frames::Profile;
pub use marker::{Marker, MarkerKind};
pub use names::{Name, Names};
#[cfg(feature = "sampler")]
pub(crate) use open_scopes::OpenScopes;
#[cfg(feature = "sampler")]
pub(crate) use recorder::NO_SCOPES_SPAN;
pub(crate) use recorder::{GAME_THREAD, Recorder};
#[cfg(feature = "sampler")]
pub(crate) use source_paths::{library_path, shareable_path};
pub use spans::Spans;
pub use stack::{Call, Function, Origin, Stack, StackSample};
#[cfg(feature = "workbench")]
pub(crate) use {
    diff::Diff,
    histogram::Histogram,
    queries::measures_row,
    samples::{CallTree, Callers, FunctionId, StackTotals, Weight},
    spans::SpanSource,
    spikes::{Cause, Spike, SpikeFinder, stands_out},
    times::Times,
    walk::Visit,
    warnings::{Thresholds, Watchdog},
};
#[cfg(feature = "workbench")]
pub use {
    samples::{FunctionChange, FunctionChanges, FunctionShare, Hotspots, LineShare, ScopeShare},
    spikes::SpikeGroup,
    stats::{CounterStats, ScopeStats},
    times::Distribution,
};
