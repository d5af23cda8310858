//! Runs a game with its state hashed after every system, and finds where two such runs part.

use std::ops::ControlFlow;

use super::{Claim, Finding};
use crate::engine::Halt;
use crate::instrument::Cancel;
use crate::session::{Runner, Scenario};

/// A picture is drawn this often, in case drawing changes the state.
const TICKS_BETWEEN_PICTURES: u64 = 100;

/// Each system of a tick, with the hash after it. The last hash is the tick's own.
pub(super) type Trace = Vec<(&'static str, u64)>;

/// Something that is done to the game before each tick of a run.
pub(super) type BeforeTick<'a> = &'a dyn Fn(&mut Runner) -> Result<(), Halt>;

/// The traces of one run.
pub(super) struct TracedRun {
    /// The trace of the start, then of each tick that was run.
    pub traces: Vec<Trace>,
    /// What stopped the run, if the game did.
    pub halt: Option<Halt>,
}

impl TracedRun {
    /// Runs `ticks` ticks, or as many as can be run before `stop` is raised.
    pub(super) fn of(
        scenario: &Scenario,
        ticks: u64,
        stop: Cancel,
        before_tick: BeforeTick<'_>,
    ) -> Result<Self, Halt> {
        let mut runner = Runner::start(scenario, puffin::now_ns, stop)?;
        let start = vec![("Game::new", runner.simulation.hash()?)];
        let mut run = Self {
            traces: vec![start],
            halt: None,
        };
        match run.add_ticks(&mut runner, ticks, before_tick) {
            Ok(()) | Err(Halt::Cancelled) => {}
            Err(halt) => run.halt = Some(halt),
        }
        Ok(run)
    }

    fn add_ticks(
        &mut self,
        runner: &mut Runner,
        ticks: u64,
        before_tick: BeforeTick<'_>,
    ) -> Result<(), Halt> {
        for tick in 1..=ticks {
            before_tick(runner)?;
            let kind = runner.simulation.kind.clone();
            let mut trace = Trace::new();
            let _ = runner.step_observed(&mut |place, world| {
                if let Some(system) = place.system(&kind) {
                    trace.push((system, world.hash().hash));
                }
                ControlFlow::Continue(())
            })?;
            if tick % TICKS_BETWEEN_PICTURES == 1 {
                runner.redraw(0.0)?;
            }
            self.traces.push(trace);
        }
        Ok(())
    }

    /// Judges `claim`, which says that this run is the same as the `expected` one.
    pub(super) fn judge(&self, claim: Claim, expected: &[Trace]) -> Finding {
        let agreed = expected
            .iter()
            .zip(&self.traces)
            .take_while(|(expected, found)| expected.last() == found.last())
            .count();

        let mut fault = None;
        if let Some(expected) = expected.get(agreed)
            && let Some(found) = self.traces.get(agreed)
            && let Some(system) = first_differing_system(expected, found)
        {
            fault = Some((agreed as u64, system));
        }

        Finding {
            claim,
            // The first trace is of the start, and not of a tick.
            ticks_checked: agreed.saturating_sub(1) as u64,
            fault,
            found: None,
            stopped: self
                .halt
                .as_ref()
                .map(|halt| format!("At tick {}, {halt}", self.traces.len())),
        }
    }
}

fn first_differing_system(expected: &Trace, found: &Trace) -> Option<&'static str> {
    let position = expected
        .iter()
        .zip(found)
        .position(|(expected, found)| expected != found)?;
    let (system, _) = found[position];
    Some(system)
}
