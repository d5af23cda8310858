//! The second part of a comparison: segments from all over the extent, each timed with care.

use std::ops::Range;
use std::sync::Arc;

use rand::{RngExt, SeedableRng};

use super::Segment;
use super::plan::{Plan, slot_at};
use crate::engine::{Halt, SimRng};
use crate::experiment::cost::Cost;
use crate::experiment::side::Side;
use crate::experiment::survey::Survey;
use crate::experiment::timer::{Stopwatch, Timer};
use crate::session::{Runner, Snapshot};

/// Steps of this size round a circle leave no large gap, however few of them are taken.
pub(in crate::experiment) const GOLDEN_STEP: f64 = 0.618_033_988_749_895;
/// A side that is stopped after this many times the other's cost was too slow, and not just out of time.
const TOO_SLOW: f64 = 4.0;
/// A segment is taken to be planned for at least this long, so that its time can be divided by.
const LEAST_PLANNED_S: f64 = 1e-9;
/// This many blocks of random size are allocated before a copy, each up to twice as large as the last could be.
const PADDING_BLOCKS: u32 = 12;
const FIRST_PADDING_BYTES: usize = 64;

/// Times one segment after another, as a plan says.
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
    /// Memory that is held only to move the copy's own to other addresses.
    _padding: Vec<Vec<u8>>,
}

/// The frames of one segment, as far as they have been timed.
#[derive(Default)]
struct TimedFrames {
    /// Each side's frames, each with its least cost over the passes.
    frames: [Vec<Cost>; 2],
    interruption: Option<Interruption>,
}

/// A tick that was cut short.
#[derive(Clone, Copy)]
struct Interruption {
    side: Side,
    /// How long the tick had run.
    used_ms: f64,
}

impl Sampler {
    pub(super) fn new(plan: Plan, survey: &Survey) -> Self {
        let mut borrows_from = survey.tracks.each_ref().map(|track| track.reach() + 1);
        // Once the states differ, B goes on from A's, so that they still face the same work.
        if let Some(divergence) = &survey.divergence
            && !survey.is_different_workload
        {
            borrows_from[Side::B] = borrows_from[Side::B].min(divergence.tick);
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
    pub(super) fn add_segment(&mut self, survey: &mut Survey, timer: &Timer) -> Result<bool, Halt> {
        self.share = (self.share + GOLDEN_STEP).fract();
        let slot = slot_at(&self.plan.slots, self.share);
        let segment = Segment {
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
        let mut timed = TimedFrames::default();
        match self.time(segment.ticks.clone(), &mut timed, survey, timer) {
            Ok(()) | Err(Halt::Cancelled) => {}
            Err(halt) => return Err(halt),
        }
        self.overrun = (timer.elapsed_s() - start_s) / planned_s.max(LEAST_PLANNED_S);

        self.record(segment, &timed, expected_ms);
        Ok(true)
    }

    /// Fills `segment` in from its frames. It is kept if both sides finished it, or if one was
    /// stopped for being too slow: leaving that out would favour the slow side.
    fn record(&mut self, mut segment: Segment, timed: &TimedFrames, expected_ms: [f64; 2]) {
        for side in Side::BOTH {
            for frame in &timed.frames[side] {
                segment.costs[side].add(frame, 1.0);
                segment.frames_ms[side].push(frame.limit_ms);
            }
        }

        let length = (segment.ticks.end - segment.ticks.start) as usize;
        if timed.frames.iter().all(|frames| frames.len() == length) {
            self.segments.push(segment);
            return;
        }

        let Some(Interruption { side, used_ms }) = timed.interruption else {
            return;
        };
        let other = side.other();
        segment.costs[side].limit_ms += used_ms;
        if timed.frames[other].len() < length {
            segment.costs[other].limit_ms = expected_ms[other];
        }

        let was_planned = self.plan.limit_s_of(side).is_some();
        let was_too_slow = segment.costs[side].limit_ms > segment.costs[other].limit_ms * TOO_SLOW;
        if was_planned || was_too_slow {
            segment.cut_side = Some(side);
            self.segments.push(segment);
        }
    }

    /// Runs every pass over `ticks`. `timed` keeps what there is even if a pass is stopped.
    fn time(
        &mut self,
        ticks: Range<u64>,
        timed: &mut TimedFrames,
        survey: &mut Survey,
        timer: &Timer,
    ) -> Result<(), Halt> {
        let starts = [
            self.start_of(Side::A, ticks.start, survey, timer)?,
            self.start_of(Side::B, ticks.start, survey, timer)?,
        ];
        for _ in 0..self.plan.passes {
            let mut copies = self.make_copies(&starts, survey, timer)?;
            let mut lead = match self.plan.cut_off {
                Some(cut_off) => cut_off.slow_side.other(),
                None => self.random_side(),
            };
            for chunk in self.plan.chunks(ticks.clone()) {
                for side in [lead, lead.other()] {
                    let limit_s = self.plan.limit_s_of(side).unwrap_or(f64::INFINITY);
                    let runner = &mut copies[side].runner;
                    timer.within(limit_s, || {
                        timed.run(side, runner, ticks.start..chunk.end, survey, timer)
                    })?;
                }
                lead = lead.other();
            }
        }
        Ok(())
    }

    fn random_side(&mut self) -> Side {
        if self.rng.random::<bool>() {
            Side::B
        } else {
            Side::A
        }
    }

    /// The state from which a side warms up for a segment that begins at `tick`.
    fn start_of(
        &self,
        side: Side,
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
        let own = &survey.tracks[side];
        let other = &survey.tracks[side.other()];
        let can_borrow = from >= self.borrows_from[side] && from <= other.reach();
        let source = if can_borrow { other } else { own };
        let state = source.state_for(&own.settings, from, &survey.fork, timer)?;
        Ok(Arc::new(state))
    }

    /// New copies in a random order between random gaps, so that memory layout averages out.
    fn make_copies(
        &mut self,
        starts: &[Arc<Snapshot>; 2],
        survey: &Survey,
        timer: &Timer,
    ) -> Result<[SideCopy; 2], Halt> {
        let first = self.random_side();
        Side::make_both(first, |side| {
            let padding = random_padding(&mut self.rng);
            let settings = &survey.tracks[side].settings;
            let runner = survey
                .fork
                .resume(&starts[side], settings, timer.clock, &timer.stop)?;
            Ok(SideCopy {
                runner,
                _padding: padding,
            })
        })
    }
}

/// Memory to hold while a copy is made, which moves the copy's own to other addresses.
pub(in crate::experiment) fn random_padding(rng: &mut SimRng) -> Vec<Vec<u8>> {
    let mut blocks = Vec::with_capacity(PADDING_BLOCKS as usize);
    for doublings in 0..PADDING_BLOCKS {
        let bytes = rng.random_range(1..FIRST_PADDING_BYTES << doublings);
        blocks.push(Vec::with_capacity(bytes));
    }
    blocks
}

impl TimedFrames {
    /// Runs one side to the end of `ticks`. Those before its start only warm the copy up.
    fn run(
        &mut self,
        side: Side,
        runner: &mut Runner,
        ticks: Range<u64>,
        survey: &mut Survey,
        timer: &Timer,
    ) -> Result<(), Halt> {
        while runner.simulation.tick() < ticks.end {
            let position = runner.simulation.tick().checked_sub(ticks.start);
            let compositor = survey.tracks[side].compositor.as_mut();
            let stopwatch = Stopwatch::start(timer);
            let cost = match Cost::of_next_frame(runner, compositor, None) {
                Ok(cost) => cost,
                Err(Halt::Cancelled) => {
                    let used_ms = stopwatch.own_ms(timer);
                    self.interruption = Some(Interruption { side, used_ms });
                    return Err(Halt::Cancelled);
                }
                Err(halt) => return Err(halt),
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
