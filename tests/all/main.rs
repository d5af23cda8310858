//! One binary for all the tests, so that the workbench is linked once.

mod broad_phases;
mod captures;
mod cli;
mod determinism;
mod experiments;
mod games;
mod imports;
mod live;
mod monitor;
mod optimiser;
mod pictures;
mod pools;
mod spikes;
mod support;
mod window;

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;
