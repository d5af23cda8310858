//! One binary for all the tests, so that the workbench is linked once.

mod arcade;
mod assets;
mod broad_phases;
mod captures;
mod check;
mod cli;
mod comfort;
mod determinism;
mod drawing;
mod experiments;
mod extents;
mod foreign;
mod games;
mod imports;
mod kept_work;
mod live;
mod monitor;
mod optimiser;
mod pictures;
// Sine and cosine differ in their last bit between platforms.
#[cfg(target_os = "linux")]
mod pinned_hashes;
mod pools;
mod probe;
#[cfg(target_os = "linux")]
mod real_window;
mod spike_causes;
mod spikes;
mod support;
mod traces;
mod window;

#[global_allocator]
static ALLOCATOR: support::PeakAllocator = support::PeakAllocator;
