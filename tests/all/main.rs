//! One binary for all the tests, so that the workbench is linked once.

mod broad_phases;
mod cli;
mod determinism;
mod experiments;
mod games;
mod live;
mod optimiser;
mod pictures;
mod pools;
mod support;
mod window;

#[global_allocator]
static ALLOCATOR: framelab::CountingAllocator = framelab::CountingAllocator;
