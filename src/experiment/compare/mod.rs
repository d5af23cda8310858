//! A paired comparison. docs/experiments.md gives the method and the reasons for it.

mod conclusion;
mod markdown;
mod plan;
mod result;
mod sampling;
mod scope;
mod segment;
mod side_figures;
mod trades;
mod wording;

pub(super) use plan::{Slot, assign_chances, slot_at};
pub use result::Comparison;
pub(super) use sampling::{GOLDEN_STEP, random_padding};
pub use scope::ScopeComparison;
pub(super) use segment::Segment;
pub use side_figures::SideFigures;
pub use trades::Stretch;

use super::estimate::Stage;
use super::knobs::is_scheduled;
use super::survey::Survey;
use super::timer::Timer;
use super::{Allowance, Coverage};
use crate::engine::Halt;
use crate::knobs::{Knob, KnobKind, KnobValues};
use crate::session::Fork;
use conclusion::conclude;
use plan::Plan;
use sampling::Sampler;

/// An interval needs this many segments.
pub(super) const MIN_SEGMENTS: usize = 10;
const MAX_SEGMENTS: usize = 400;
/// The share of its time that the survey of an open extent gets.
const OPEN_SURVEY_SHARE: f64 = 0.2;
/// A survey stops hashing if neither side is through the extent after this share of its time.
const HASHING_SHARE: f64 = 0.5;
/// The slower side is waited for if it can catch up in this many times the usual time.
const WAIT_PER_USUAL_TIME: f64 = 5.0;
/// It is also waited for during this many times what the leader took.
const WAIT_PER_LEADER_TIME: f64 = 3.0;
/// After a long survey, timing still gets this share of the usual time, if that may be extended.
pub(super) const LEAST_TIMING_SHARE: f64 = 0.7;
const PROGRESS_PERIOD_S: f64 = 0.1;
/// After a report of progress, the next is put off by this many times what the report took.
const WORK_PER_REPORT: f64 = 20.0;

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

    let mut survey = match Survey::start(fork, [a, b], &timer) {
        Ok(survey) => survey,
        Err(Halt::Cancelled) => {
            let seconds = timer.elapsed_s();
            return Ok(Comparison { seconds, ..blank });
        }
        Err(halt) => return Err(halt),
    };
    survey.is_different_workload = blank.different_workload;
    survey.checks_states = !blank.different_workload;
    let compares_optimiser = a.contains_key("optimiser") || b.contains_key("optimiser");
    if compares_optimiser {
        survey.enable_optimiser();
    }

    let mut reporter = Reporter {
        blank,
        timer: &timer,
        progress,
        reported_s: 0.0,
    };
    run_survey(&mut survey, &mut reporter)?;
    if !survey.extent.is_open {
        let usual_left_s = allowance.seconds - timer.elapsed_s();
        timer.end_in(usual_left_s.max(allowance.seconds * LEAST_TIMING_SHARE));
    }

    // The optimiser remembers the frames before, so its run cannot be cut into segments.
    if !compares_optimiser && let Some(plan) = Plan::fitting(&survey, &timer) {
        finish_with_segments(plan, &mut survey, &mut reporter)
    } else {
        finish_with_survey(&mut survey, &mut reporter)
    }
}

/// Spends the rest of the time on timing segments.
fn finish_with_segments(
    plan: Plan,
    survey: &mut Survey,
    reporter: &mut Reporter<'_>,
) -> Result<Comparison, Halt> {
    let mut sampler = Sampler::new(plan, survey);
    while sampler.segments.len() < MAX_SEGMENTS && sampler.add_segment(survey, reporter.timer)? {
        reporter.report(survey, Some(&sampler));
    }
    Ok(reporter.last_result(survey, Some(&sampler)))
}

/// Spends the rest of the time on the survey, whose own ticks are then the measurement.
fn finish_with_survey(
    survey: &mut Survey,
    reporter: &mut Reporter<'_>,
) -> Result<Comparison, Halt> {
    survey.run(reporter.timer, |survey| {
        reporter.report(survey, None);
        false
    })?;
    Ok(reporter.last_result(survey, None))
}

/// What is known before anything has run. It refuses sides that differ only in a knob that does nothing.
fn blank_result(fork: &Fork, a: &KnobValues, b: &KnobValues) -> Result<Comparison, Halt> {
    let knobs = &fork.scenario.kind.knobs;
    let all_a = fork.settings_with(a);
    let all_b = fork.settings_with(b);
    let differs = |knob: &Knob| all_a[&knob.name] != all_b[&knob.name];
    let differing: Vec<&Knob> = knobs.iter().filter(|knob| differs(knob)).collect();
    if let [only] = differing[..]
        && !only.applies(&all_a)
        && !only.applies(&all_b)
        && let Some(why) = only.why_idle()
    {
        return Err(Halt::Refused(why));
    }

    // A side that holds a knob differs from one that lets the schedule move it.
    let is_held_by_one = |knob: &Knob| {
        a.contains_key(&knob.name) != b.contains_key(&knob.name) && is_scheduled(fork, &knob.name)
    };
    let different_workload = knobs
        .iter()
        .filter(|knob| knob.kind == KnobKind::Workload)
        .any(|knob| differs(knob) || is_held_by_one(knob));

    let cpu_only = fork.gpu.is_none();
    let differs_only_on_gpu =
        !differing.is_empty() && differing.iter().all(|knob| knob.only_relieves_gpu());
    Ok(Comparison {
        format: Comparison::FORMAT,
        different_workload,
        cpu_only,
        touches_drawing: differing.iter().any(|knob| knob.draws),
        needs_gpu: cpu_only && differs_only_on_gpu,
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
                && survey.tracks.iter().all(|track| track.times.len() >= 2);
        }
        if !survey.is_through(survey.leader()) {
            // Hashing can cost more than the ticks, and without the end there is no verdict at all.
            survey.checks_states &= spent_share < HASHING_SHARE;
            return false;
        }
        is_too_slow_to_wait_for(survey, timer)
    })
}

/// Whether the trailing side has had its turn and would take too long to finish, once the leader is through.
fn is_too_slow_to_wait_for(survey: &Survey, timer: &Timer) -> bool {
    let usual_s = timer.allowance.seconds;
    let leader_s = survey.leading_track().spent_s;
    let worthwhile_s = (usual_s * WAIT_PER_USUAL_TIME)
        .max(leader_s * WAIT_PER_LEADER_TIME)
        .min(timer.remaining_s());

    // With time to spare, it goes on until what it has spent settles the verdict by itself.
    let turn_s = if timer.remaining_s() > usual_s {
        leader_s * WAIT_PER_LEADER_TIME
    } else {
        leader_s
    };
    let has_had_its_turn =
        survey.trailing_track().spent_s >= turn_s && survey.recent_slowness().is_some();
    has_had_its_turn && survey.catching_up_s() > worthwhile_s
}

/// Hands on the result so far, now and then.
struct Reporter<'a> {
    /// What was known before anything ran.
    blank: Comparison,
    timer: &'a Timer,
    progress: &'a mut dyn FnMut(Comparison),
    /// The next report is due a period after this time.
    reported_s: f64,
}

impl Reporter<'_> {
    /// Reports the result so far, if a report is due.
    fn report(&mut self, survey: &Survey, sampler: Option<&Sampler>) {
        let start_s = self.timer.elapsed_s();
        if start_s - self.reported_s > PROGRESS_PERIOD_S {
            let so_far = conclude(&self.blank, survey, sampler, self.timer, Stage::Interim);
            (self.progress)(so_far);

            // Summing up a long extent takes time too, which must stay a small part of the whole.
            let end_s = self.timer.elapsed_s();
            let took_s = self.timer.elapsed_s() - start_s;
            self.reported_s = end_s + took_s * WORK_PER_REPORT;
        }
    }

    fn last_result(&self, survey: &Survey, sampler: Option<&Sampler>) -> Comparison {
        conclude(
            &self.blank,
            survey,
            sampler,
            self.timer,
            Stage::at_end(self.timer),
        )
    }
}
