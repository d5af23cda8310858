//! Tests of the public API and of the binary. They are one program, so that it is linked once.

mod binary;
mod broad_phases;
#[cfg(target_os = "linux")]
mod builds;
mod captures;
mod check;
mod cli;
mod common;
mod debugging;
mod experiments;
mod extents;
mod foreign;
mod imports;
mod layers;
mod linked;
mod manual;
mod optimiser;
mod other_tools;
mod pinned_hashes;
mod planted_bugs;
mod planted_functions;
mod pools;
mod probe;
#[cfg(target_os = "linux")]
mod real_window;
mod sampled_files;
mod sampling;
mod spikes;
mod traces;

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;
