//! Experiments on games that misbehave. Those that need only the public API are in `tests/all`.

mod broad_phases;
mod own_threads;
