//! Scores each of the optimiser's strategies on the same scenario.

use crate::engine::Halt;
use crate::instrument::Cancel;
use crate::optimiser::{Score, Strategy};
use crate::session::{Headless, Scenario};

const LEAST_TICKS: u64 = 1800;
const TICKS_AFTER_LAST_STEP: u64 = 180;

/// Runs the scenario from its start and at full quality under each optimiser, in turn.
pub fn scoreboard(scenario: &Scenario, cancel: &Cancel) -> Result<Vec<(Strategy, Score)>, Halt> {
    let ticks = match scenario.log.last() {
        Some(last_step) => LEAST_TICKS.max(last_step.tick + TICKS_AFTER_LAST_STEP),
        None => LEAST_TICKS,
    };
    let mut scores = Vec::new();
    for strategy in Strategy::ALL {
        scores.push((strategy, score(scenario, strategy, ticks, cancel)?));
    }
    Ok(scores)
}

fn score(
    scenario: &Scenario,
    strategy: Strategy,
    ticks: u64,
    cancel: &Cancel,
) -> Result<Score, Halt> {
    let Ok(mut scenario) = scenario.clone().with(&["quality=high"]) else {
        return Err(Halt::Refused("this game has no quality knobs".into()));
    };
    scenario.pin("optimiser", &strategy.to_string().as_str().into());

    let headless = Headless {
        cancel: cancel.clone(),
        ..Headless::of(ticks)
    };
    let finished = headless.run(&scenario);
    if let Some(halt) = finished.halt {
        return Err(halt);
    }

    let score = finished.capture.run.and_then(|run| run.outcome.optimiser);
    Ok(score.expect("a finished run has a score"))
}
