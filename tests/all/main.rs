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
mod games;
mod imports;
mod live;
mod monitor;
mod optimiser;
mod pictures;
mod pools;
mod probe;
mod spikes;
mod support;
mod window;

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;
