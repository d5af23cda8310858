//! A paired comparison. docs/experiments.md gives the method and the reasons for it.

mod conclusion;
mod plan;
mod result;
mod sampling;
mod segment;
mod trades;

use super::allowance::Timer;
use super::survey::Survey;
use super::{Allowance, Coverage};
use crate::engine::{Halt, Knob, KnobKind, KnobValues};
use crate::session::Fork;
use conclusion::conclude;
use plan::Plan;
pub use result::{Comparison, ScopeComparison, SideFigures};
use sampling::Sampler;
pub(super) use segment::Segment;
pub use trades::Stretch;

/// An interval needs this many segments.
const MIN_SEGMENTS: usize = 10;
const MAX_SEGMENTS: usize = 400;
/// The share of its time that the survey of an open extent gets.
const OPEN_SURVEY_SHARE: f64 = 0.2;
/// After a long survey, timing still gets this share of the usual time, if that may be extended.
const LEAST_TIMING_SHARE: f64 = 0.7;
const PROGRESS_PERIOD_S: f64 = 0.1;

/// Runs the fork's ticks under the checked settings `a` and `b`, and says what B costs against
/// A and whether the state stays the same. `progress` gets the result so far.
pub fn compare(
    fork: &Fork,
    a: &KnobValues,
    b: &KnobValues,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Comparison),
) -> Result<Comparison, Halt> {
    let timer = allowance.begin();
    let blank = blank_result(fork, a, b)?;
    progress(blank.clone());
    let is_governed = a.contains_key("optimiser") || b.contains_key("optimiser");
    let mut survey = match Survey::start(fork, [a, b], is_governed, &timer) {
        Err(Halt::Cancelled) => {
            return Ok(Comparison {
                seconds: timer.elapsed_s(),
                ..blank
            });
        }
        survey => survey?,
    };
    survey.checks_states = !blank.different_workload;
    let mut reporter = Reporter {
        blank,
        timer: &timer,
        progress,
        reported_s: 0.0,
    };

    run_survey(&mut survey, &mut reporter)?;
    if !survey.extent.is_open {
        timer.end_in(
            (allowance.seconds - timer.elapsed_s()).max(allowance.seconds * LEAST_TIMING_SHARE),
        );
    }
    // The optimiser remembers the frames before, so its run cannot be cut into segments.
    let plan = if is_governed {
        None
    } else {
        Plan::fitting(&survey, reporter.blank.different_workload, &timer)
    };
    let Some(plan) = plan else {
        survey.run(&timer, |survey| {
            reporter.report(survey, None);
            false
        })?;
        return Ok(conclude(
            &reporter.blank,
            &survey,
            None,
            &timer,
            timer.was_cancelled(),
        ));
    };

    let mut sampler = Sampler::new(plan, &survey, reporter.blank.different_workload);
    while sampler.segments.len() < MAX_SEGMENTS && sampler.add_segment(&mut survey, &timer)? {
        reporter.report(&survey, Some(&sampler));
    }
    Ok(conclude(
        &reporter.blank,
        &survey,
        Some(&sampler),
        &timer,
        timer.was_cancelled(),
    ))
}

/// What is known before anything has run.
fn blank_result(fork: &Fork, a: &KnobValues, b: &KnobValues) -> Result<Comparison, Halt> {
    let knobs = &fork.scenario.kind.knobs;
    let all_a = fork.settings_with(a);
    let all_b = fork.settings_with(b);
    let differing: Vec<&Knob> = knobs
        .iter()
        .filter(|knob| all_a[&knob.name] != all_b[&knob.name])
        .collect();
    if let [only] = differing[..]
        && !only.applies(&all_a)
        && !only.applies(&all_b)
        && let Some(why) = only.why_idle()
    {
        return Err(Halt::Refused(why));
    }
    // A side that holds a knob differs from one that lets the schedule move it.
    let is_held_by_one = |knob: &Knob| {
        a.contains_key(&knob.name) != b.contains_key(&knob.name)
            && fork
                .future()
                .iter()
                .any(|entry| entry.value_of(&knob.name).is_some())
    };
    let mut workloads = knobs.iter().filter(|knob| knob.kind == KnobKind::Workload);
    let is_cpu_only = fork.gpu.is_none();
    Ok(Comparison {
        format: 1,
        different_workload: workloads
            .any(|knob| all_a[&knob.name] != all_b[&knob.name] || is_held_by_one(knob)),
        cpu_only: is_cpu_only,
        touches_drawing: differing.iter().any(|knob| knob.draws),
        needs_gpu: is_cpu_only
            && !differing.is_empty()
            && differing.iter().all(|knob| knob.only_relieves_gpu()),
        coverage: Coverage {
            from: fork.ticks.start,
            ..Coverage::default()
        },
        a: SideFigures {
            settings: a.clone(),
            ..SideFigures::default()
        },
        b: SideFigures {
            settings: b.clone(),
            ..SideFigures::default()
        },
        ..Comparison::default()
    })
}

/// Surveys an open extent for a share of the time, and any other until it has what can be had.
fn run_survey(survey: &mut Survey, reporter: &mut Reporter<'_>) -> Result<(), Halt> {
    let timer = reporter.timer;
    let start_s = timer.elapsed_s();
    let available_s = timer.remaining_s();
    survey.run(timer, |survey| {
        reporter.report(survey, None);
        let spent_share = (timer.elapsed_s() - start_s) / available_s;
        if survey.extent.is_open {
            // A side's first tick says nothing about the rest, so each runs two.
            return spent_share >= OPEN_SURVEY_SHARE
                && survey.tracks.iter().all(|track| track.steps.len() >= 2);
        }
        let leader = survey.leader();
        if !survey.is_through(leader) {
            // Hashing can cost more than the ticks, and without the end there is no verdict at all.
            survey.checks_states &= spent_share < 0.5;
            return false;
        }
        let leader_s = survey.tracks[leader].spent_s;
        let worthwhile_s = (timer.allowance.seconds * 5.0)
            .max(leader_s * 3.0)
            .min(timer.remaining_s());
        // With time to spare, it goes on until what it has spent settles the verdict by itself.
        let turn_s = if timer.remaining_s() > timer.allowance.seconds {
            leader_s * 3.0
        } else {
            leader_s
        };
        let has_had_its_turn =
            survey.tracks[1 - leader].spent_s >= turn_s && survey.recent_slowness().is_some();
        has_had_its_turn && survey.catching_up_s() > worthwhile_s
    })
}

/// Hands on the result so far, now and then.
struct Reporter<'a> {
    blank: Comparison,
    timer: &'a Timer,
    progress: &'a mut dyn FnMut(Comparison),
    reported_s: f64,
}

impl Reporter<'_> {
    fn report(&mut self, survey: &Survey, sampler: Option<&Sampler>) {
        let start_s = self.timer.elapsed_s();
        if start_s - self.reported_s > PROGRESS_PERIOD_S {
            (self.progress)(conclude(&self.blank, survey, sampler, self.timer, true));
            // Summing up a long extent takes time too, which must stay a small part of the whole.
            self.reported_s = self.timer.elapsed_s() + (self.timer.elapsed_s() - start_s) * 20.0;
        }
    }
}
