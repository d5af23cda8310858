use crate::engine::Halt;
use crate::instrument::Cancel;
use crate::optimiser::{Score, Strategy};
use crate::session::{Headless, Scenario};

const LEAST_TICKS: u64 = 1800;
const TICKS_AFTER_LAST_STEP: u64 = 180;

/// Runs the scenario from its start and at full quality under each optimiser, in turn.
pub fn scoreboard(scenario: &Scenario, cancel: &Cancel) -> Result<Vec<(Strategy, Score)>, Halt> {
    let ticks = scenario
        .log
        .last()
        .map_or(0, |entry| entry.tick + TICKS_AFTER_LAST_STEP)
        .max(LEAST_TICKS);
    let score = |strategy: Strategy| {
        let mut scenario = scenario
            .clone()
            .with(&["quality=high"])
            .map_err(|_| Halt::Refused("this game has no quality knobs".into()))?;
        scenario.pin("optimiser", &strategy.to_string().as_str().into());
        let finished = Headless {
            cancel: cancel.clone(),
            ..Headless::of(ticks)
        }
        .run(&scenario);
        finished.halt.map_or(Ok(()), Err)?;
        Ok((
            strategy,
            finished
                .capture
                .run
                .and_then(|run| run.outcome.optimiser)
                .expect("a finished run has a score"),
        ))
    };
    Strategy::ALL.into_iter().map(score).collect()
}
