//! Tests a game for what rewinding, replaying and comparing rest on.

use std::fmt;

use rand::{RngExt, SeedableRng};
use serde::Serialize;
use strum::VariantArray;

use super::Allowance;
use crate::capture::{Author, Entry, Event};
use crate::engine::{Halt, Input, Key, KnobKind, KnobValues, SimRng, Value};
use crate::instrument::Cancel;
use crate::session::{Runner, Scenario};

/// Not a multiple of the usual periods of systems, so that a rewind lands on every phase.
const TICKS_BETWEEN_REWINDS: u64 = 7;
const DETOUR_TICKS: u64 = 3;
const TICKS_BETWEEN_PICTURES: u64 = 100;
const TICKS_BETWEEN_KEYS: usize = 11;

/// The hash after each system of a tick. The last is the tick's own.
type Trace = Vec<(&'static str, u64)>;

/// A run, and what stopped it if the game did.
type Traced = (Vec<Trace>, Option<Halt>);

/// What was tested.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    /// A second run is the same as the first.
    Determinism,
    /// A run that keeps going back to snapshots is the same.
    Rewind,
    /// A run with this knob at this value is the same.
    Exact(String, Value),
}

/// How one claim held up.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The claim.
    pub claim: Claim,
    /// The ticks that agreed.
    pub ticks_checked: u64,
    /// If it is false: the state differs after this many ticks, and this system made it so.
    pub fault: Option<(u64, &'static str)>,
    /// If the run under it could not go on: when and why.
    pub stopped: Option<String>,
}

impl Finding {
    /// Whether the claim is false.
    pub fn has_failed(&self) -> bool {
        self.fault.is_some() || self.stopped.is_some()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (claim, advice) = match &self.claim {
            Claim::Determinism => (
                "a second run gives the same states".into(),
                "Look for the order of a HashMap or HashSet, a clock, or a generator or counter that is not a field of the game. \
                 Timings, inspectors and exports still work; rewind, replay, the same-game check of compare, and tune cannot be trusted.",
            ),
            Claim::Rewind => (
                "going back to a snapshot gives the same future".into(),
                "Look for state that Clone does not copy: behind an Arc, or kept in the scratch from tick to tick. \
                 Timings, inspectors, exports and replay still work; rewind, compare and tune cannot be trusted.",
            ),
            Claim::Exact(knob, value) => (
                format!("{knob}={value} leaves the state the same"),
                "Look for a rule that depends on an order, such as that of pairs, or declare the knob approximate.",
            ),
        };
        match self.fault {
            None if self.has_failed() => {
                write!(
                    formatter,
                    "FAILED: {claim}. {}",
                    self.stopped.as_deref().unwrap_or_default()
                )
            }
            None if self.ticks_checked == 0 => {
                write!(formatter, "not checked, for want of time: {claim}")
            }
            None => write!(formatter, "ok, over {} ticks: {claim}", self.ticks_checked),
            Some((tick, system)) => {
                write!(
                    formatter,
                    "FAILED: {claim}. They differ at tick {tick}, in `{system}`. {advice}"
                )
            }
        }
    }
}

/// The start, then each tick that could be run before `stop` was raised.
fn traces(
    scenario: &Scenario,
    ticks: u64,
    stop: Cancel,
    mut before_tick: impl FnMut(&mut Runner) -> Result<(), Halt>,
) -> Result<Traced, Halt> {
    let mut runner = Runner::start(scenario, puffin::now_ns, stop)?;
    let mut traces = vec![vec![("Game::new", runner.simulation.hash()?)]];
    let outcome = (1..=ticks).try_for_each(|tick| {
        before_tick(&mut runner)?;
        *runner.simulation.world.trace() = Some(Vec::new());
        runner.skip_to(tick)?;
        if tick % TICKS_BETWEEN_PICTURES == 1 {
            runner.redraw(0.0)?;
        }
        traces.extend(runner.simulation.world.trace().take());
        Ok(())
    });
    Ok((
        traces,
        outcome.err().filter(|halt| *halt != Halt::Cancelled),
    ))
}

/// The scenario with keys pressed at random in the second half of the run, since an autopilot
/// seldom tries everything, and a game may have none.
fn with_random_keys(scenario: &Scenario, ticks: u64) -> Scenario {
    let (mut scenario, mut rng, mut input) = (
        scenario.clone(),
        SimRng::seed_from_u64(scenario.seed),
        Input::default(),
    );
    for tick in (ticks / 2..ticks)
        .step_by(TICKS_BETWEEN_KEYS)
        .filter(|&tick| tick >= scenario.recorded_ticks)
    {
        input.take_tick();
        Key::VARIANTS
            .iter()
            .for_each(|&key| input.set(key, rng.random_bool(0.2)));
        scenario.log.push(Entry {
            tick,
            by: Author::User,
            event: Event::Input(Some(input)),
        });
    }
    scenario.log.sort_by_key(|entry| entry.tick);
    scenario
}

fn judge(claim: Claim, expected: &[Trace], (found, halt): &Traced) -> Finding {
    let agreed = expected
        .iter()
        .zip(found)
        .take_while(|(expected, found)| expected.last() == found.last())
        .count();
    let first_wrong = expected
        .get(agreed)
        .zip(found.get(agreed))
        .and_then(|(expected, found)| expected.iter().zip(found).find(|(a, b)| a != b));
    Finding {
        claim,
        ticks_checked: agreed.saturating_sub(1) as u64,
        fault: first_wrong.map(|(_, (system, _))| (agreed as u64, *system)),
        stopped: halt
            .as_ref()
            .map(|halt| format!("At tick {}, {halt}", found.len())),
    }
}

/// Runs `ticks` ticks of the scenario again and again, and says which claims hold.
/// It stops at a failure that makes the later claims meaningless.
pub fn check(scenario: &Scenario, ticks: u64, allowance: &Allowance) -> Result<Vec<Finding>, Halt> {
    let scenario = &with_random_keys(scenario, ticks);
    let claimed = scenario
        .kind
        .knobs
        .iter()
        .filter(|knob| matches!(knob.kind, KnobKind::Exact | KnobKind::Quality));
    let variants: Vec<_> = claimed
        .flat_map(|knob| {
            // Three threads split work unevenly, whatever the machine.
            let values = if knob.name == "threads" {
                vec![1.into(), 3.into()]
            } else {
                knob.candidates()
            };
            let stride = if knob.domain.choices().is_empty() {
                values.len().div_ceil(3)
            } else {
                1
            };
            values
                .into_iter()
                .step_by(stride)
                .filter(|value| *value != scenario.settings[&knob.name])
                .map(move |value| (knob, value))
        })
        .collect();
    let whole = allowance.begin();
    let mut runs_left = variants.len() + 3;
    let mut run = |scenario: &Scenario,
                   ticks: u64,
                   before_tick: &mut dyn FnMut(&mut Runner) -> Result<(), Halt>| {
        let timer = whole
            .portion(whole.remaining_s() / (runs_left as f64).sqrt() / 2.0)
            .begin();
        runs_left = (runs_left - 1).max(1);
        traces(scenario, ticks, timer.stop.clone(), before_tick)
    };
    let (expected, halt) = run(scenario, ticks, &mut |_| Ok(()))?;
    halt.map_or(Ok(()), Err)?;
    let ticks = expected.len() as u64 - 1;
    let mut findings = vec![judge(
        Claim::Determinism,
        &expected,
        &run(scenario, ticks, &mut |_| Ok(()))?,
    )];
    if findings[0].has_failed() {
        return Ok(findings);
    }
    let mut detour = |runner: &mut Runner| {
        let tick = runner.simulation.tick();
        if tick % TICKS_BETWEEN_REWINDS == 1 {
            let snapshot = runner.simulation.snapshot();
            runner.skip_to(tick + DETOUR_TICKS)?;
            runner.restore(&snapshot);
        }
        Ok(())
    };
    findings.push(judge(
        Claim::Rewind,
        &expected,
        &run(scenario, ticks, &mut detour)?,
    ));
    let knobs = &scenario.kind.knobs;
    // A prerequisite may change the game by itself, so each set of them has a baseline of its own.
    let mut baselines = vec![(KnobValues::new(), expected)];
    for (knob, value) in variants {
        let mut needed = knobs.prerequisites(knob);
        if needed
            .iter()
            .all(|(name, value)| scenario.settings[name] == *value)
        {
            needed.clear();
        }
        let mut variant = scenario.clone();
        for (name, value) in &needed {
            variant.pin(name, value);
        }
        let position = baselines
            .iter()
            .position(|(known, _)| *known == needed)
            .unwrap_or(baselines.len());
        if position == baselines.len() {
            let (traces, _) = run(&variant, ticks, &mut |_| Ok(()))?;
            baselines.push((needed, traces));
        }
        variant.pin(&knob.name, &value);
        let changed = knobs.expand(&knob.name, &value);
        // Going back late in the run also tests a switch in mid-game.
        let mut switch_back = |runner: &mut Runner| {
            if runner.simulation.tick() == ticks - ticks / 8 {
                for name in changed.keys() {
                    runner.simulation.inject(
                        Author::User,
                        Event::Set(name.clone(), scenario.settings[name].clone()),
                    )?;
                }
            }
            Ok(())
        };
        let found = run(&variant, ticks, &mut switch_back)?;
        findings.push(judge(
            Claim::Exact(knob.name.clone(), value),
            &baselines[position].1,
            &found,
        ));
    }
    Ok(findings)
}
