//! Experiments on games that misbehave. Those that need only the public API are in `tests/all`.

mod broad_phases;
mod not_deterministic;
mod own_threads;
