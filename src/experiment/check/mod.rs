//! Tests a game for what rewinding, replaying and comparing rest on.

mod finding;
mod trace;

use rand::{RngExt, SeedableRng};
use strum::VariantArray;

pub use finding::{Claim, Finding};

use super::Allowance;
use super::timer::Timer;
use crate::capture::{Author, LogEntry, LogEvent};
use crate::debug::{Past, Query, SearchError, find};
use crate::engine::{Halt, Input, Key, SimRng};
use crate::knobs::{Knob, KnobKind, KnobValues, Value};
use crate::session::{Runner, Scenario};
use trace::{BeforeTick, Trace, TracedRun};

/// Not a multiple of the usual periods of systems, so that a rewind lands on every phase.
const TICKS_BETWEEN_REWINDS: u64 = 7;
/// How far the game runs ahead before it is rewound.
const DETOUR_TICKS: u64 = 3;
const TICKS_BETWEEN_KEYS: usize = 11;
/// The chance that a key is down, each time that the keys change.
const KEY_CHANCE: f64 = 0.2;
/// A numeric knob is tried at no more than this many values.
const MOST_NUMERIC_VALUES: usize = 3;
/// A knob goes back to its usual value for the last of this many parts of its run.
const SWITCH_BACK_PARTS: u64 = 8;
/// The runs besides those of the knobs: the first, the second, and the one that rewinds.
const BASIC_RUNS: usize = 3;

/// Runs `ticks` ticks of the scenario again and again, and says which claims hold.
/// It stops at a failure that makes the later claims meaningless.
pub fn check(scenario: &Scenario, ticks: u64, allowance: &Allowance) -> Result<Vec<Finding>, Halt> {
    let scenario = &with_random_keys(scenario, ticks);
    let variants = variants(scenario);
    let mut checker = Checker {
        timer: allowance.begin(),
        runs_left: variants.len() + BASIC_RUNS,
        ticks,
        baselines: Vec::new(),
    };

    let first = checker.run(scenario)?;
    if let Some(halt) = first.halt {
        return Err(halt);
    }
    let expected = first.traces;
    // Later runs go only as far as the first had time for.
    checker.ticks = expected.len() as u64 - 1;

    let determinism = checker.run(scenario)?.judge(Claim::Determinism, &expected);
    if determinism.has_failed() {
        return Ok(vec![determinism]);
    }
    let rewind = checker
        .run_with(scenario, &take_detour)?
        .judge(Claim::Rewind, &expected);

    let mut findings = vec![determinism, rewind];
    findings.extend(checker.find_faults(scenario)?);
    checker.baselines.push(Baseline {
        prerequisites: KnobValues::new(),
        traces: expected,
    });
    for variant in variants {
        findings.push(checker.check_variant(scenario, variant)?);
    }
    Ok(findings)
}

/// A value of a knob that is claimed to leave the state the same.
struct Variant<'a> {
    knob: &'a Knob,
    value: Value,
}

/// The run that variants are held against. A prerequisite may change the game by itself, so each
/// set of them has a baseline of its own.
struct Baseline {
    prerequisites: KnobValues,
    traces: Vec<Trace>,
}

/// Makes the runs of one check, and shares the time out among them.
struct Checker {
    timer: Timer,
    runs_left: usize,
    /// How long each run is.
    ticks: u64,
    baselines: Vec<Baseline>,
}

impl Checker {
    fn run(&mut self, scenario: &Scenario) -> Result<TracedRun, Halt> {
        self.run_with(scenario, &|_| Ok(()))
    }

    fn run_with(
        &mut self,
        scenario: &Scenario,
        before_tick: BeforeTick<'_>,
    ) -> Result<TracedRun, Halt> {
        // Most runs end well within their limit, so with many left each may take more than an equal share.
        let limit_s = self.timer.remaining_s() / (self.runs_left as f64).sqrt() / 2.0;
        let run_timer = self.timer.portion(limit_s).begin();
        self.runs_left = (self.runs_left - 1).max(1);
        TracedRun::of(scenario, self.ticks, run_timer.stop.clone(), before_tick)
    }

    /// A finding for the first NaN and for the first broken invariant, if there are any.
    fn find_faults(&self, scenario: &Scenario) -> Result<Vec<Finding>, Halt> {
        let past = Past::of(scenario, self.ticks)?;
        let mut findings = Vec::new();
        for (claim, query) in [
            (Claim::NoNan, Query::NAN),
            (Claim::Invariants, Query::BROKEN_INVARIANT),
        ] {
            let mut finding = Finding {
                claim,
                ticks_checked: 0,
                fault: None,
                stopped: None,
                found: None,
            };
            let search_timer = self.timer.portion(self.timer.remaining_s() / 4.0).begin();
            match find(&past, &query, &search_timer.stop) {
                Ok(search) => {
                    let Some(found) = search.found else { continue };
                    finding.ticks_checked = search.ticks_checked.max(1);
                    finding.found = Some(found.sentence());
                }
                // It is listed as not checked, since silence would say that it holds.
                Err(SearchError::Halt(Halt::Cancelled)) => {}
                // A game that stops has failed an earlier claim.
                Err(_) => continue,
            }
            findings.push(finding);
        }
        Ok(findings)
    }

    /// Tests that the variant leaves the state the same, with whatever its knob needs switched on.
    fn check_variant(
        &mut self,
        scenario: &Scenario,
        variant: Variant<'_>,
    ) -> Result<Finding, Halt> {
        let Variant { knob, value } = variant;
        let prerequisites = prerequisites_to_set(scenario, knob);
        let mut varied = scenario.clone();
        for (name, value) in &prerequisites {
            varied.pin(name, value);
        }
        let baseline = self.baseline_index(prerequisites, &varied)?;

        varied.pin(&knob.name, &value);
        let changed = scenario.kind.knobs.expand(&knob.name, &value);
        // Going back late in the run also tests a switch in mid-game.
        let switch_back_tick = self.ticks - self.ticks / SWITCH_BACK_PARTS;
        let switch_back = |runner: &mut Runner| {
            if runner.simulation.tick() == switch_back_tick {
                for name in changed.keys() {
                    let usual = LogEvent::Set(name.clone(), scenario.settings[name].clone());
                    runner.simulation.inject(Author::User, usual)?;
                }
            }
            Ok(())
        };

        let run = self.run_with(&varied, &switch_back)?;
        let claim = Claim::Exact(knob.name.clone(), value);
        Ok(run.judge(claim, &self.baselines[baseline].traces))
    }

    /// Finds the baseline for `prerequisites`. If there is none, it runs `scenario`, in which they are set.
    fn baseline_index(
        &mut self,
        prerequisites: KnobValues,
        scenario: &Scenario,
    ) -> Result<usize, Halt> {
        let known = self
            .baselines
            .iter()
            .position(|baseline| baseline.prerequisites == prerequisites);
        if let Some(index) = known {
            return Ok(index);
        }
        let traces = self.run(scenario)?.traces;
        self.baselines.push(Baseline {
            prerequisites,
            traces,
        });
        Ok(self.baselines.len() - 1)
    }
}

/// Every few ticks, runs ahead and then goes back to a snapshot.
fn take_detour(runner: &mut Runner) -> Result<(), Halt> {
    let tick = runner.simulation.tick();
    if tick % TICKS_BETWEEN_REWINDS == 1 {
        let snapshot = runner.simulation.snapshot();
        runner.skip_to(tick + DETOUR_TICKS)?;
        runner.restore(&snapshot);
    }
    Ok(())
}

/// The scenario with keys pressed at random in the second half of the run, since an autopilot
/// seldom tries everything, and a game may have none.
fn with_random_keys(scenario: &Scenario, ticks: u64) -> Scenario {
    let mut scenario = scenario.clone();
    let mut rng = SimRng::seed_from_u64(scenario.seed);
    let mut input = Input::default();
    for tick in (ticks / 2..ticks).step_by(TICKS_BETWEEN_KEYS) {
        if tick < scenario.recorded_ticks {
            continue;
        }
        input.take_for_tick();
        for &key in Key::VARIANTS {
            input.set(key, rng.random_bool(KEY_CHANCE));
        }
        scenario.log.push(LogEntry {
            tick,
            by: Author::User,
            event: LogEvent::Input(Some(input)),
        });
    }
    scenario.log.sort_by_key(|entry| entry.tick);
    scenario
}

/// Other values than the scenario's own for each knob that must not change the state.
fn variants(scenario: &Scenario) -> Vec<Variant<'_>> {
    let mut variants = Vec::new();
    for knob in scenario.kind.knobs.iter() {
        if !matches!(knob.kind, KnobKind::Exact | KnobKind::Quality) {
            continue;
        }
        for value in values_to_try(knob) {
            if value != scenario.settings[&knob.name] {
                variants.push(Variant { knob, value });
            }
        }
    }
    variants
}

/// Every choice of a knob, or a few of its values if it is numeric.
fn values_to_try(knob: &Knob) -> Vec<Value> {
    // Three threads split work unevenly, whatever the machine.
    if knob.name == "threads" {
        return vec![1.into(), 3.into()];
    }
    let values = knob.candidates();
    if !knob.domain.choices().is_empty() {
        return values;
    }
    let stride = values.len().div_ceil(MOST_NUMERIC_VALUES);
    values.into_iter().step_by(stride).collect()
}

/// The settings that `knob` needs to have any effect, or none if the scenario has them all already.
fn prerequisites_to_set(scenario: &Scenario, knob: &Knob) -> KnobValues {
    let prerequisites = scenario.kind.knobs.prerequisites(knob);
    let are_met = prerequisites
        .iter()
        .all(|(name, value)| scenario.settings[name] == *value);
    if are_met {
        KnobValues::new()
    } else {
        prerequisites
    }
}
