//! The loop without a window: schedules, pacing, presets, budgets and warnings.

mod edits;
mod memory_limit;
mod pacing;
mod presets;
mod schedules;
mod warnings;
