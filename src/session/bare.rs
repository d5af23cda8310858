//! A game run with nothing measured.

use super::runner::Runner;
use super::scenario::Scenario;
use crate::engine::Halt;
use crate::instrument::Cancel;

/// Ticks and draws a game, and records nothing. It is the baseline for what measuring costs.
pub struct BareLoop {
    runner: Runner,
}

impl BareLoop {
    /// A loop before the scenario's first tick.
    pub fn start(scenario: &Scenario) -> Result<Self, Halt> {
        Ok(Self {
            runner: Runner::start(scenario, puffin::now_ns, Cancel::default())?,
        })
    }

    /// Runs one tick, and draws its picture.
    pub fn frame(&mut self) -> Result<(), Halt> {
        self.runner.simulation.step()?;
        self.runner.redraw(0.0)?;
        Ok(())
    }
}
