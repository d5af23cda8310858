//! Tests of the public API and of the binary. They are one program, so that it is linked once.

mod binary;
mod common;

#[cfg(any())]
mod broad_phases;

#[cfg(any())]
mod captures;

#[cfg(any())]
mod check;

#[cfg(any())]
mod cli;

#[cfg(any())]
mod drawing;

#[cfg(any())]
mod experiments;

#[cfg(any())]
mod extents;

#[cfg(any())]
mod foreign;

#[cfg(any())]
mod imports;

#[cfg(any())]
mod optimiser;

#[cfg(any())]
mod pools;

#[cfg(any())]
mod probe;

#[cfg(any())]
#[cfg(target_os = "linux")]
mod real_window;

#[cfg(any())]
mod spikes;

#[cfg(any())]
mod traces;

// Sine and cosine differ in their last bit between platforms.
#[cfg(target_os = "linux")]
mod pinned_hashes;

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;
