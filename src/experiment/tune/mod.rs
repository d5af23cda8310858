//! Finds the cheapest settings that keep the state the same. Quick measurements propose;
//! only a paired comparison accepts.

mod result;
mod search;
mod sides;
mod waterfall;

use std::collections::HashMap;

pub use result::{Tuning, TuningStep};
pub use sides::compare_tuned;

use super::knobs::exact_knobs;
use super::measure::Meter;
use super::timer::Timer;
use super::{Allowance, Coverage, compare};
use crate::engine::Halt;
use crate::knobs::{Knob, KnobValues};
use crate::session::Fork;
use search::{PROMISING_RATIO, RUNS_TO_COMPARE, Search, Trial};
use waterfall::waterfall;

/// The first run through the extent gets this share of all the time that may be taken.
const FIRST_RUN_SHARE: f64 = 0.25;
/// Tuning is given the time for this many comparisons, where it may be extended.
const COMPARISONS: f64 = 10.0;
/// The search gets this share of the time that is left after the first run.
const SEARCH_SHARE: f64 = 0.55;
/// That time would hold this many quick measurements.
const MEASUREMENTS_IN_ALL: f64 = 200.0;
/// The start's cost is measured for as long as this many quick measurements.
const START_MEASUREMENTS: f64 = 2.0;
/// Measuring the start takes at most this share of the time that is left after the first run.
const MOST_START_SHARE: f64 = 0.125;
/// The defaults are compared with the start for as long as this many quick measurements.
const DEFAULTS_MEASUREMENTS: f64 = 20.0;
/// A technique's value is compared with the present one for as long as this many quick measurements.
const TRIAL_MEASUREMENTS: f64 = 14.0;
/// At most this many values of one technique get a comparison.
const MOST_COMPARED_VALUES: usize = 3;
/// The confirmation gets this share of the time that is left after the search.
const CONFIRMATION_SHARE: f64 = 0.7;

/// Tunes every exact knob from the fork's settings. `progress` gets what is known so far.
pub fn tune(
    fork: &Fork,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Tuning),
) -> Result<Tuning, Halt> {
    let timer = allowance.begin();
    let mut tuner = Tuner {
        fork,
        timer: &timer,
        progress,
        tuning: Tuning {
            format: Tuning::FORMAT,
            ratio: 1.0,
            best: exact_settings(fork, &KnobValues::new()),
            cpu_only: fork.gpu.is_none(),
            ..Tuning::default()
        },
        worst_alternatives: HashMap::new(),
    };
    tuner.run()?;
    Ok(tuner.tuning)
}

/// A run of [`tune`], with what it has found so far.
struct Tuner<'a> {
    fork: &'a Fork,
    /// The timer for the whole of tuning.
    timer: &'a Timer,
    progress: &'a mut dyn FnMut(Tuning),
    tuning: Tuning,
    /// For each technique by name, the costliest value that was tried and not chosen.
    worst_alternatives: HashMap<String, Trial>,
}

impl Tuner<'_> {
    /// Goes through the stages of tuning. It ends early if the start cannot be measured in time.
    fn run(&mut self) -> Result<(), Halt> {
        self.report("measuring the start".into());
        let Some(meter) = first_run(self.fork, self.timer)? else {
            return Ok(());
        };
        self.tuning.coverage = meter.coverage.clone();
        if !self.tuning.coverage.is_whole() {
            return Ok(());
        }

        let usual_left_s = self.timer.allowance.seconds - self.timer.elapsed_s();
        let comparisons_s = meter.run_s() * RUNS_TO_COMPARE * COMPARISONS;
        self.timer.end_in(usual_left_s.max(comparisons_s));
        let available_s = self.timer.remaining_s();
        let search_timer = self.timer.portion(available_s * SEARCH_SHARE).begin();
        let search = Search {
            meter: &meter,
            timer: &search_timer,
            measurement_s: available_s / MEASUREMENTS_IN_ALL,
        };

        let start = meter.measure(
            &KnobValues::new(),
            search.measurement_s * START_MEASUREMENTS,
            &search_timer.portion(available_s * MOST_START_SHARE),
        )?;
        self.tuning.start_ms = start.frame_ms;
        if meter.coverage.is_open {
            self.tuning.coverage = start.coverage;
            if self.tuning.start_ms.is_none() {
                return Ok(());
            }
        }

        let changes = self.propose(&search)?;
        if !changes.is_empty() {
            self.confirm(changes)?;
        }
        self.rank_techniques(&search)
    }

    fn report(&mut self, activity: String) {
        (self.progress)(Tuning {
            activity,
            ..self.tuning.clone()
        });
    }

    /// Searches one technique after another, and returns the best settings that differ from the start.
    fn propose(&mut self, search: &Search<'_>) -> Result<KnobValues, Halt> {
        let mut changes = self.promising_defaults(search)?;
        for knob in techniques(self.fork) {
            self.report(format!("trying {}", knob.name));
            self.choose_value(knob, &mut changes, search)?;
        }

        let start = self.fork.settings();
        let mut best = exact_settings(self.fork, &changes);
        best.retain(|name, value| start[name] != *value);
        Ok(best)
    }

    /// The changes that put every technique at its default, or none if that changes the game or
    /// saves too little. The defaults are usually good, and the search is far quicker from a fast game.
    fn promising_defaults(&self, search: &Search<'_>) -> Result<KnobValues, Halt> {
        let start = self.fork.settings();
        let defaults: KnobValues = techniques(self.fork)
            .filter(|knob| start[&knob.name] != knob.default)
            .map(|knob| (knob.name.clone(), knob.default.clone()))
            .collect();
        if defaults.is_empty() {
            return Ok(defaults);
        }

        let comparison = search.compare(&KnobValues::new(), &defaults, DEFAULTS_MEASUREMENTS)?;
        let may_be_same_game = comparison.same_state != Some(false);
        let may_be_cheaper = comparison
            .estimate
            .ratio
            .is_none_or(|ratio| ratio < PROMISING_RATIO);
        if may_be_same_game && may_be_cheaper {
            Ok(defaults)
        } else {
            Ok(KnobValues::new())
        }
    }

    /// Puts into `changes` the cheapest value of the technique `knob` that wins a comparison, if one does.
    fn choose_value(
        &mut self,
        knob: &Knob,
        changes: &mut KnobValues,
        search: &Search<'_>,
    ) -> Result<(), Halt> {
        let trials = search.try_values(knob, changes)?;
        let present = self.fork.settings_with(changes);
        for trial in trials.iter().take(MOST_COMPARED_VALUES) {
            // Those from here on looked no cheaper than the present settings.
            if self.fork.settings_with(&trial.settings) == present {
                break;
            }
            let comparison = search.compare(changes, &trial.settings, TRIAL_MEASUREMENTS)?;
            if comparison.is_clear_win() {
                *changes = trial.settings.clone();
                break;
            }
        }

        let chosen = self.fork.settings_with(changes)[&knob.name].clone();
        if let Some(worst) = trials.into_iter().rfind(|trial| trial.value != chosen) {
            self.worst_alternatives.insert(knob.name.clone(), worst);
        }
        Ok(())
    }

    /// Compares `changes` with the start afresh, and accepts them only if they clearly win.
    fn confirm(&mut self, changes: KnobValues) -> Result<(), Halt> {
        self.report("confirming".into());
        let allowance = self
            .timer
            .portion(self.timer.remaining_s() * CONFIRMATION_SHARE);
        let confirmation = compare(
            self.fork,
            &KnobValues::new(),
            &changes,
            &allowance,
            &mut drop,
        )?;

        let tuning = &mut self.tuning;
        if confirmation.is_clear_win() {
            tuning.best = exact_settings(self.fork, &changes);
            tuning.changes = changes;
            tuning.ratio = confirmation.estimate.ratio.unwrap_or(1.0);
        }
        tuning.coverage = Coverage {
            ticks_run: confirmation.b.ticks_run,
            ..confirmation.coverage.clone()
        };
        // The first measurement of the start was quick, and may have been disturbed.
        if let Some(frame) = confirmation.a.frame {
            tuning.start_ms = Some(frame.mean_ms);
        }
        tuning.confirmation = Some(confirmation);
        Ok(())
    }

    /// Lists what each accepted change saves, and then the techniques that stay as they were.
    fn rank_techniques(&mut self, search: &Search<'_>) -> Result<(), Halt> {
        self.report("ranking the techniques".into());
        let Some(start_ms) = self.tuning.start_ms else {
            return Ok(());
        };

        // Each step of the waterfall measures every change that is left, so the time is divided by a square.
        let changes = &self.tuning.changes;
        let affordable_s = self.timer.remaining_s() / (changes.len() + 2).pow(2) as f64;
        let ranking_search = Search {
            meter: search.meter,
            timer: self.timer,
            measurement_s: search.measurement_s.min(affordable_s),
        };
        let mut steps = waterfall(&ranking_search, changes, start_ms)?;

        let tuned_ms = steps.last().map_or(start_ms, |step| step.frame_ms);
        for knob in techniques(self.fork) {
            if !changes.contains_key(&knob.name) {
                let value = &self.fork.settings()[&knob.name];
                steps.push(TuningStep::unchanged(&knob.name, value, tuned_ms));
            }
        }
        for step in &mut steps {
            if let Some(worst) = self.worst_alternatives.remove(&step.knob) {
                step.worst_alternative = Some((worst.value, worst.frame_ms));
            }
        }
        self.tuning.techniques = steps;
        Ok(())
    }
}

/// Extends `timer` and runs through the extent once, for a meter of techniques. `None` if there
/// was not even the time to get to the first tick.
fn first_run(fork: &Fork, timer: &Timer) -> Result<Option<Meter>, Halt> {
    timer.extend();
    let allowance = timer.portion(timer.remaining_s() * FIRST_RUN_SHARE);
    match Meter::for_techniques(fork, &allowance) {
        Ok(meter) => Ok(Some(meter)),
        Err(Halt::Cancelled) => Ok(None),
        Err(halt) => Err(halt),
    }
}

/// The exact knobs that choose a technique, as opposed to those that are a parameter of one.
fn techniques(fork: &Fork) -> impl Iterator<Item = &Knob> {
    exact_knobs(fork).filter(|knob| knob.needs.is_none())
}

/// The value of every exact knob that applies, once `changes` are made to the fork's settings.
fn exact_settings(fork: &Fork, changes: &KnobValues) -> KnobValues {
    let all = fork.settings_with(changes);
    exact_knobs(fork)
        .filter(|knob| knob.applies(&all))
        .map(|knob| (knob.name.clone(), all[&knob.name].clone()))
        .collect()
}
