//! Times two live builds on the same short stretches of ticks, in turns.

use std::ops::Range;

use rand::{RngExt, SeedableRng};

use super::difference::{States, narrow_down};
use super::protocol::{Request, Timed};
use super::remote::Remote;
use super::survey::{Survey, side_by_side};
use super::worker::WARM_TICKS;
use super::{Builds, LAYOUT_BIAS};
use crate::engine::{Halt, SimRng};
use crate::experiment::compare::{
    GOLDEN_STEP, LEAST_TIMING_SHARE, MIN_SEGMENTS, Segment, Slot, assign_chances, slot_at,
};
use crate::experiment::estimate::{Evidence, Stage};
use crate::experiment::extent::Extent;
use crate::experiment::side::Side;
use crate::experiment::timer::Timer;
use crate::experiment::{Comparison, Coverage, Estimate, Verdict};

const MAX_SEGMENTS: usize = 2000;
/// A stretch is about this much of the game's work, and at most `LONGEST_STRETCH_TICKS`.
const STRETCH_MS: f64 = 3.0;
const LONGEST_STRETCH_TICKS: u64 = 60;
/// Each stretch is run this often by each build, if there is time for enough stretches.
const PASSES: usize = 3;
/// Both processes are replaced after this long, so that where their memory lies averages out.
const SHORTEST_LIFE_S: f64 = 0.3;
/// They also live this many times what it takes to replace them.
const LIFE_PER_START: f64 = 5.0;
const PROGRESS_PERIOD_S: f64 = 0.3;
/// In less work than this, one build can be far slower by chance.
const LEAST_TELLING_S: f64 = 0.2;

/// All that has been measured.
struct Measured<'a> {
    builds: &'a Builds,
    surveys: [Survey; 2],
    extent: Extent,
    states: States,
    segments: Vec<Segment>,
}

impl Builds {
    pub(super) fn compare_paired(
        &self,
        timer: &Timer,
        progress: &mut dyn FnMut(Comparison),
    ) -> Result<Comparison, Halt> {
        let (surveys, extent) = match self.survey(timer) {
            Ok(surveyed) => surveyed,
            Err(Halt::Cancelled) => return Ok(self.blank_result(timer)),
            Err(halt) => return Err(halt),
        };
        let mut measured = Measured {
            builds: self,
            states: States::of(&surveys),
            surveys,
            extent,
            segments: Vec::new(),
        };
        match measured.narrow_down_and_time(timer, progress) {
            Ok(()) | Err(Halt::Cancelled) => Ok(measured.conclude(timer, Stage::at_end(timer))),
            Err(halt) => Err(halt),
        }
    }
}

impl Measured<'_> {
    fn narrow_down_and_time(
        &mut self,
        timer: &Timer,
        progress: &mut dyn FnMut(Comparison),
    ) -> Result<(), Halt> {
        let [Some(a), Some(b)] = self.surveys.each_mut().map(|survey| survey.remote.take()) else {
            return Ok(());
        };
        let mut remotes = [a, b];
        if let Some(difference) = &mut self.states.difference {
            narrow_down(difference, &mut remotes, timer)?;
        }
        if self.extent.ticks.is_empty() || !Side::BOTH.into_iter().all(|side| self.is_through(side))
        {
            return Ok(());
        }
        let usual_s = timer.allowance.seconds;
        timer.end_in((usual_s - timer.elapsed_s()).max(usual_s * LEAST_TIMING_SHARE));
        self.time(remotes, timer, progress)
    }

    fn is_through(&self, side: Side) -> bool {
        self.surveys[side].reach() >= self.extent.ticks.end
    }

    fn time(
        &mut self,
        mut remotes: [Remote; 2],
        timer: &Timer,
        progress: &mut dyn FnMut(Comparison),
    ) -> Result<(), Halt> {
        let slots = self.cut_into_slots();
        let pass_s: f64 = slots.iter().map(|slot| slot.chance * slot.wall_s).sum();
        let has_time_for_passes =
            pass_s * (PASSES * MIN_SEGMENTS * 2) as f64 <= timer.remaining_s();
        let passes = if has_time_for_passes { PASSES } else { 1 };

        let mut rng = SimRng::seed_from_u64(puffin::now_ns() as u64);
        let mut share: f64 = rng.random();
        let mut start_cost_s = self.surveys[Side::A]
            .wall_s
            .max(self.surveys[Side::B].wall_s)
            / 2.0;
        let mut started_s = timer.elapsed_s();
        let mut reported_s = 0.0;
        while self.segments.len() < MAX_SEGMENTS && timer.remaining_s() > 0.0 {
            let now_s = timer.elapsed_s();
            let life_s = SHORTEST_LIFE_S.max(start_cost_s * LIFE_PER_START);
            if now_s - started_s > life_s && timer.remaining_s() > life_s / 2.0 {
                drop(remotes);
                remotes = self.start_anew(timer)?;
                started_s = timer.elapsed_s();
                start_cost_s = started_s - now_s;
            }
            if now_s - reported_s > PROGRESS_PERIOD_S {
                reported_s = now_s;
                progress(self.conclude(timer, Stage::Interim));
            }

            share = (share + GOLDEN_STEP).fract();
            let lead = if rng.random() { Side::A } else { Side::B };
            let turn = rng.random::<u16>().into();
            let segment = time_segment(
                &mut remotes,
                slot_at(&slots, share),
                passes,
                lead,
                turn,
                timer,
            )?;
            self.segments.push(segment);
        }
        Ok(())
    }

    fn start_anew(&self, timer: &Timer) -> Result<[Remote; 2], Halt> {
        let until = self.extent.ticks.end;
        let builds = self.builds;
        side_by_side(Side::BOTH, |side| {
            let (mut remote, _) = Remote::start(builds, side, timer)?;
            remote.ask::<()>(&Request::Skip { until }, timer)?;
            Ok(remote)
        })
    }

    fn surveyed_ms(&self, side: Side, ticks: Range<u64>) -> f64 {
        let frames_ms = self.surveys[side].frames_ms.iter();
        let skipped = (ticks.start - self.extent.ticks.start) as usize;
        let wanted = frames_ms.skip(skipped).take(ticks.count());
        wanted.map(|&ms| f64::from(ms)).sum()
    }

    fn cut_into_slots(&self) -> Vec<Slot> {
        let Range { start, end } = self.extent.ticks;
        let [a_ms, b_ms] = Side::BOTH.map(|side| self.surveyed_ms(side, start..end));
        let tick_ms = a_ms.midpoint(b_ms) / self.extent.len() as f64;
        let length = ((STRETCH_MS / tick_ms) as u64).clamp(1, LONGEST_STRETCH_TICKS);
        let length = length.next_multiple_of(self.surveys[Side::B].started.cycle_ticks);
        // With no ticks before the first to warm up on, the first few are used for that.
        let first = start.max(WARM_TICKS.min(end.saturating_sub(length)));

        let mut slots = Vec::new();
        for from in (first..end).step_by(length as usize) {
            let ticks = from..end.min(from + length);
            let expected_ms = Side::BOTH.map(|side| self.surveyed_ms(side, ticks.clone()));
            let warm_up_ms = 2.0 * tick_ms * WARM_TICKS as f64;
            slots.push(Slot {
                ticks,
                chance: 0.0,
                expected_ms,
                wall_s: (expected_ms[Side::A] + expected_ms[Side::B] + warm_up_ms) / 1e3,
            });
        }
        assign_chances(&mut slots);
        slots
    }

    /// The result that has been measured so far.
    fn conclude(&self, timer: &Timer, stage: Stage) -> Comparison {
        let mut result = self.builds.blank_result(timer);
        for side in Side::BOTH {
            let ticks_run = self.surveys[side].frames_ms.len() as u64;
            result.figures_mut(side).ticks_run = ticks_run.min(self.extent.len());
        }
        result.coverage = Coverage::new(&self.extent, result.a.ticks_run.min(result.b.ticks_run));
        let ticks_checked = self
            .states
            .agreed_until
            .saturating_sub(self.extent.ticks.start);
        result.set_states(ticks_checked, self.states.difference.clone());
        result.fields_note = self.states.fields.note();

        let evidence = Evidence {
            min_pairs: MIN_SEGMENTS,
            stage,
            common_bias: LAYOUT_BIAS,
            are_repeated: true,
        };
        let budgets_ms = self
            .surveys
            .each_ref()
            .map(|survey| survey.started.budget_ms);
        result.estimate_from(&self.segments, evidence, budgets_ms);
        if result.estimate.verdict == Verdict::Inconclusive
            && self.segments.len() < MIN_SEGMENTS
            && let Some(estimate) = self.estimate_from_surveys()
        {
            result.estimate = estimate;
        }
        result
    }

    /// What one run of each build shows, if one of them is far slower.
    fn estimate_from_surveys(&self) -> Option<Estimate> {
        for slow in Side::BOTH {
            let fast = slow.other();
            let [slow_s, fast_s] = [slow, fast].map(|side| self.surveys[side].wall_s);
            if !self.is_through(fast) || slow_s < LEAST_TELLING_S {
                continue;
            }
            let [slow_ms, fast_ms] =
                [slow, fast].map(|side| self.surveyed_ms(side, self.extent.ticks.clone()));
            let estimate = if self.is_through(slow) {
                Estimate::far_slower(slow, slow_ms / fast_ms)
            } else if self.extent.ticks.start == 0 {
                Estimate::far_slower_unfinished(slow, slow_s / fast_s)
            } else {
                // The time may have gone on ticks before the extent.
                None
            };
            if estimate.is_some() {
                return estimate;
            }
        }
        None
    }
}

/// Has both builds run the slot's ticks on the same core, in turns.
fn time_segment(
    remotes: &mut [Remote; 2],
    slot: &Slot,
    passes: usize,
    mut lead: Side,
    turn: usize,
    timer: &Timer,
) -> Result<Segment, Halt> {
    let mut segment = Segment {
        ticks: slot.ticks.clone(),
        weight: slot.chance.recip(),
        ..Segment::default()
    };
    for pass in 0..passes {
        let request = Request::Pass {
            ticks: slot.ticks.clone(),
            is_first: pass == 0,
            turn,
        };
        for side in [lead, lead.other()] {
            let Timed { sum, frames_ms } = remotes[side].ask(&request, timer)?;
            segment.costs[side] = sum;
            segment.frames_ms[side] = frames_ms;
        }
        lead = lead.other();
    }
    Ok(segment)
}
