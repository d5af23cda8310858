//! Connects the optimiser to a game: frames go in, and levels or settings come out.
//!
//! It knows nothing of the game behind them. Whoever calls it applies what it returns.

#[cfg(feature = "player")]
mod knobs;
mod levels;
mod view;

#[cfg(feature = "player")]
pub(crate) use knobs::{Governor, Observation, Policy};
pub(crate) use levels::{LevelGovernor, OTHER_WORK, Restriction, TimedFrame};
#[cfg(feature = "workbench")]
pub(crate) use view::LeverView;
pub(crate) use view::OptimiserView;
