//! The second part of a comparison: segments from all over the extent, each timed with care.

use std::ops::Range;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::Segment;
use super::plan::Plan;
use crate::engine::{Halt, SimRng};
use crate::experiment::allowance::Timer;
use crate::experiment::cost::Cost;
use crate::experiment::survey::{CHUNK_TICKS, Survey};
use crate::experiment::track::Stopwatch;
use crate::session::{Runner, Snapshot};

/// Steps of this size round a circle leave no large gap, however few of them are taken.
const GOLDEN_STEP: f64 = 0.618_033_988_749_895;
/// A side that is stopped after this many times the other's cost was too slow, and not just out of time.
const TOO_SLOW: f64 = 4.0;

pub(super) struct Sampler {
    pub plan: Plan,
    pub segments: Vec<Segment>,
    /// The tick from which each side starts from the other's states.
    borrows_from: [u64; 2],
    /// How far through the slots' chances the next segment falls.
    share: f64,
    /// How many times longer than planned the last segment took.
    overrun: f64,
    rng: SimRng,
}

/// One side's copy during a pass.
struct SideCopy {
    runner: Runner,
    _padding: Vec<Vec<u8>>,
}

/// The frames of one segment, as far as they have been timed.
#[derive(Default)]
struct Timed {
    frames: [Vec<Cost>; 2],
    /// The side whose tick was cut short, and how long that tick had run.
    interrupted: Option<(usize, f64)>,
}

impl Sampler {
    pub fn new(plan: Plan, survey: &Survey, is_different_workload: bool) -> Self {
        let mut borrows_from = survey.tracks.each_ref().map(|track| track.reach() + 1);
        // Once the states differ, B goes on from A's, so that they still face the same work.
        if let Some(divergence) = &survey.divergence
            && !is_different_workload
        {
            borrows_from[1] = borrows_from[1].min(divergence.tick);
        }
        let mut rng = SimRng::seed_from_u64(puffin::now_ns() as u64);
        Self {
            plan,
            segments: Vec::new(),
            borrows_from,
            share: rng.random(),
            overrun: 1.0,
            rng,
        }
    }

    /// Times one more segment. Returns false when the time is up.
    pub fn add_segment(&mut self, survey: &mut Survey, timer: &Timer) -> Result<bool, Halt> {
        self.share = (self.share + GOLDEN_STEP).fract();
        let slot = self.plan.slot_at(self.share);
        let mut segment = Segment {
            ticks: slot.ticks.clone(),
            weight: slot.chance.recip(),
            ..Segment::default()
        };
        let expected_ms = slot.expected_ms;
        let planned_s = self.plan.segment_s(slot);
        if timer.remaining_s() <= planned_s * self.overrun {
            return Ok(false);
        }
        let start_s = timer.elapsed_s();
        let mut timed = Timed::default();
        match self.time(segment.ticks.clone(), &mut timed, survey, timer) {
            Ok(()) | Err(Halt::Cancelled) => {}
            Err(halt) => return Err(halt),
        }
        self.overrun = (timer.elapsed_s() - start_s) / planned_s.max(1e-9);
        for side in 0..2 {
            for frame in &timed.frames[side] {
                segment.costs[side].add(frame, 1.0);
                segment.frames_ms[side].push(frame.limit_ms);
            }
        }
        let length = (segment.ticks.end - segment.ticks.start) as usize;
        if timed.frames.iter().all(|frames| frames.len() == length) {
            self.segments.push(segment);
        } else if let Some((side, ms)) = timed.interrupted {
            segment.costs[side].limit_ms += ms;
            if timed.frames[1 - side].len() < length {
                segment.costs[1 - side].limit_ms = expected_ms[1 - side];
            }
            let was_planned = self
                .plan
                .cut_off
                .is_some_and(|(slow_side, _)| slow_side == side);
            if was_planned
                || segment.costs[side].limit_ms > segment.costs[1 - side].limit_ms * TOO_SLOW
            {
                self.segments.push(Segment {
                    cut_side: Some(side),
                    ..segment
                });
            }
        }
        Ok(true)
    }

    fn time(
        &mut self,
        ticks: Range<u64>,
        timed: &mut Timed,
        survey: &mut Survey,
        timer: &Timer,
    ) -> Result<(), Halt> {
        let starts = [
            self.start_of(0, ticks.start, survey, timer)?,
            self.start_of(1, ticks.start, survey, timer)?,
        ];
        for _ in 0..self.plan.passes {
            let mut copies = self.make_copies(&starts, survey, timer)?;
            let mut lead = match self.plan.cut_off {
                Some((slow_side, _)) => 1 - slow_side,
                None => usize::from(self.rng.random::<bool>()),
            };
            let chunk_ticks = if self.plan.cut_off.is_some() {
                ticks.end - ticks.start
            } else {
                CHUNK_TICKS
            };
            for chunk_start in ticks.clone().step_by(chunk_ticks as usize) {
                let end = ticks.end.min(chunk_start + chunk_ticks);
                for side in [lead, 1 - lead] {
                    let limit_s = match self.plan.cut_off {
                        Some((slow_side, limit_s)) if slow_side == side => limit_s,
                        _ => f64::INFINITY,
                    };
                    let runner = &mut copies[side].runner;
                    timer.within(limit_s, || {
                        timed.run(side, runner, ticks.start..end, survey, timer)
                    })?;
                }
                lead = 1 - lead;
            }
        }
        Ok(())
    }

    /// The state from which a side warms up for a segment that begins at `tick`.
    fn start_of(
        &self,
        side: usize,
        tick: u64,
        survey: &Survey,
        timer: &Timer,
    ) -> Result<Arc<Snapshot>, Halt> {
        let warm_from = tick.saturating_sub(self.plan.warm_ticks_of(side));
        if let Some(lead_in) = &survey.lead_in
            && warm_from < survey.extent.ticks.start
        {
            return Ok(Arc::clone(lead_in));
        }
        let from = warm_from.max(survey.extent.ticks.start);
        let can_borrow = from >= self.borrows_from[side] && from <= survey.tracks[1 - side].reach();
        let source = &survey.tracks[if can_borrow { 1 - side } else { side }];
        Ok(Arc::new(source.state_for(
            &survey.tracks[side].settings,
            from,
            &survey.fork,
            timer,
        )?))
    }

    /// New copies in a random order between random gaps, so that memory layout averages out.
    fn make_copies(
        &mut self,
        starts: &[Arc<Snapshot>; 2],
        survey: &Survey,
        timer: &Timer,
    ) -> Result<[SideCopy; 2], Halt> {
        let first = usize::from(self.rng.random::<bool>());
        let mut make = |side: usize| {
            let padding = (0..12)
                .map(|scale| Vec::with_capacity(self.rng.random_range(1..64 << scale)))
                .collect();
            let runner = survey.fork.resume(
                &starts[side],
                &survey.tracks[side].settings,
                timer.clock,
                &timer.stop,
            )?;
            Ok(SideCopy {
                runner,
                _padding: padding,
            })
        };
        let mut copies = [make(first)?, make(1 - first)?];
        copies.rotate_left(first);
        Ok(copies)
    }
}

impl Timed {
    /// Runs one side to the end of `ticks`. Those before its start only warm the copy up.
    fn run(
        &mut self,
        side: usize,
        runner: &mut Runner,
        ticks: Range<u64>,
        survey: &mut Survey,
        timer: &Timer,
    ) -> Result<(), Halt> {
        while runner.simulation.tick() < ticks.end {
            let position = runner.simulation.tick().checked_sub(ticks.start);
            let stopwatch = Stopwatch::start(timer);
            let cost =
                match Cost::of_next_frame(runner, survey.tracks[side].compositor.as_mut(), None) {
                    Err(Halt::Cancelled) => {
                        self.interrupted = Some((side, stopwatch.own_ms(timer)));
                        return Err(Halt::Cancelled);
                    }
                    cost => cost?,
                };
            if let Some(position) = position {
                match self.frames[side].get_mut(position as usize) {
                    Some(least) => least.keep_least(&cost),
                    None => self.frames[side].push(cost),
                }
            }
        }
        Ok(())
    }
}
