//! Runs a stretch of ticks again and again, and gathers the samples of each tick.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::engine::Halt;
use crate::experiment::extent::Extent;
use crate::experiment::lead_in::starting_earlier;
use crate::experiment::timer::Timer;
use crate::experiment::{Allowance, Coverage};
use crate::instrument::Cancel;
use crate::knobs::KnobValues;
use crate::profile::{Frame, Profile};
use crate::sampler::{HIGHEST_RATE_HZ, LONGEST_WAIT, Sampler, Subject};
use crate::session::{Fork, Runner, Snapshot};

/// A new copy runs this many ticks before those that are sampled, to fill its caches and buffers.
const WARM_TICKS: u64 = 3;
/// The sides take turns after this many ticks.
const TICKS_A_TURN: u64 = 16;
/// A short stretch spends most of its time warming up, and so is sampled at the highest rate.
const SHORT_TICKS: u64 = 30;
const LONG_STRETCH_RATE_HZ: u32 = 4000;
/// With this many samples, chance moves no share by more than 0.7 points.
const STEADY_SAMPLES: usize = 20_000;
/// Where the time can be extended, it is until there are this many.
const LEAST_SAMPLES: usize = 1000;
const PROGRESS_PERIOD_S: f64 = 0.4;

/// One tick as it first ran, with the samples of all its runs.
struct RepeatedTick {
    frame: Frame,
    runs: u64,
    total_work_ns: i64,
}

/// The ticks under one set of settings.
struct Side {
    pinned: KnobValues,
    /// A moment far enough before the first tick for a copy to allocate as the original did.
    long_before: Snapshot,
    /// The moment from which each run starts.
    just_before: Snapshot,
    /// The copy that is part of the way through the ticks.
    runner: Option<Runner>,
    ticks: Vec<RepeatedTick>,
}

pub(super) struct Repeater<'a> {
    pub fork: &'a Fork,
    pub extent: Extent,
    pub seconds: f64,
    sides: Vec<Side>,
    /// Holds the names that all the copies use, and no frames.
    shared: Profile,
    sampler: Sampler,
    /// The side of each frame that the sampler holds.
    held_sides: VecDeque<usize>,
    sample_count: usize,
}

impl<'a> Repeater<'a> {
    /// Runs each side to just before the fork's first tick, which the allowance does not count.
    pub(super) fn new(
        fork: &'a Fork,
        settings: &[&KnobValues],
        allowance: &Allowance,
    ) -> Result<Self, Halt> {
        let mut sides = Vec::new();
        let mut ticks_left = None;
        for &pinned in settings {
            let earlier = starting_earlier(fork, Fork::WARM_TICKS);
            let mut runner = earlier.start(pinned, puffin::now_ns, &allowance.cancel)?;
            let long_before = runner.simulation.snapshot();
            runner.skip_to(fork.ticks.start.saturating_sub(WARM_TICKS))?;
            let just_before = runner.simulation.snapshot();
            runner.skip_to(fork.ticks.start)?;
            ticks_left = runner.simulation.world.ticks_left();
            sides.push(Side {
                pinned: pinned.clone(),
                long_before,
                just_before,
                runner: None,
                ticks: Vec::new(),
            });
        }

        let extent = Extent::of(fork, settings, ticks_left);
        let rate_hz = if extent.len() < SHORT_TICKS {
            HIGHEST_RATE_HZ
        } else {
            LONG_STRETCH_RATE_HZ
        };
        let sampler = Sampler::start(Subject::HostedGame, rate_hz)
            .map_err(|error| Halt::Refused(error.to_string()))?;
        sampler.set_paused(true);
        Ok(Self {
            fork,
            extent,
            seconds: 0.0,
            sides,
            shared: Profile::default(),
            sampler,
            held_sides: VecDeque::new(),
            sample_count: 0,
        })
    }

    pub(super) fn run(
        &mut self,
        allowance: &Allowance,
        progress: &mut dyn FnMut(&Self),
    ) -> Result<(), Halt> {
        let timer = allowance.begin();
        timer.extend();
        let mut reported_s = 0.0;
        let mut outcome = Ok(());
        while outcome.is_ok() && !self.has_enough(&timer) {
            outcome = self.take_turns(&timer.stop);
            let frames = self.sampler.take_ready(&mut self.shared.names);
            self.add_frames(frames);
            self.seconds = timer.elapsed_s();
            if self.sample_count > 0 && self.seconds - reported_s > PROGRESS_PERIOD_S {
                reported_s = self.seconds;
                progress(self);
            }
        }
        self.sampler.set_paused(true);
        let frames = self.sampler.take_all(&mut self.shared.names, LONGEST_WAIT);
        self.add_frames(frames);

        let has_result = self.ticks_run() > 0 && self.sample_count > 0;
        match outcome {
            Err(halt) if halt != Halt::Cancelled => Err(halt),
            _ if has_result => Ok(()),
            _ if timer.was_cancelled() => Err(Halt::Cancelled),
            _ => Err(Halt::Refused(
                "there was no time for a whole tick with a sample in it; allow more seconds".into(),
            )),
        }
    }

    fn has_enough(&self, timer: &Timer) -> bool {
        let is_covered = self.ticks_run() == self.extent.len();
        let is_time_up = timer.elapsed_s() >= timer.allowance.seconds;
        let is_steady = self.sample_count >= STEADY_SAMPLES * self.sides.len();
        let may_stop = (is_covered || self.extent.is_open) && self.sample_count >= LEAST_SAMPLES;
        timer.remaining_s() == 0.0 || (may_stop && is_time_up) || (is_covered && is_steady)
    }

    fn take_turns(&mut self, stop: &Cancel) -> Result<(), Halt> {
        for side in 0..self.sides.len() {
            self.take_turn(side, stop)?;
        }
        Ok(())
    }

    /// Runs the next few ticks of one side, on a new copy if the last has come to the end.
    fn take_turn(&mut self, side: usize, stop: &Cancel) -> Result<(), Halt> {
        let Side {
            pinned,
            just_before,
            runner,
            ..
        } = &mut self.sides[side];
        let mut copy = match runner.take() {
            Some(copy) => copy,
            None => warm_copy(self.fork, just_before, pinned, stop)?,
        };
        copy.recorder.follow_on(&self.shared);

        let end = self
            .extent
            .ticks
            .end
            .min(copy.simulation.tick() + TICKS_A_TURN);
        self.sampler.set_paused(false);
        for tick in copy.simulation.tick()..end {
            let mut frame = copy.frame(1, 0.0)?;
            frame.index = tick;
            self.shared.names = Arc::clone(copy.recorder.names());
            self.sampler.hold(frame, copy.last_stretch());
            self.held_sides.push_back(side);
        }
        self.sampler.set_paused(true);
        if end < self.extent.ticks.end {
            *runner = Some(copy);
        }
        Ok(())
    }

    fn add_frames(&mut self, frames: Vec<Frame>) {
        let sides = self.held_sides.drain(..frames.len());
        for (side, mut frame) in sides.zip(frames) {
            self.sample_count += frame.samples.len();
            let ticks = &mut self.sides[side].ticks;
            let Some(tick) = ticks.get_mut((frame.index - self.extent.ticks.start) as usize) else {
                ticks.push(RepeatedTick {
                    runs: 1,
                    total_work_ns: frame.work_ns,
                    frame,
                });
                continue;
            };
            tick.runs += 1;
            tick.total_work_ns += frame.work_ns;
            for sample in &mut frame.samples {
                sample.time_ns += tick.frame.start_ns - frame.start_ns;
            }
            tick.frame.samples.append(&mut frame.samples);
        }
    }

    /// How many of the ticks every side has run.
    fn ticks_run(&self) -> u64 {
        let counts = self.sides.iter().map(|side| side.ticks.len());
        counts.min().unwrap_or(0) as u64
    }

    fn common_ticks(&self, side: usize) -> &[RepeatedTick] {
        &self.sides[side].ticks[..self.ticks_run() as usize]
    }

    pub(super) fn coverage(&self) -> Coverage {
        Coverage::new(&self.extent, self.ticks_run())
    }

    /// How many frames the first side has run under the sampler.
    pub(super) fn frames_run(&self) -> u64 {
        self.common_ticks(0).iter().map(|tick| tick.runs).sum()
    }

    /// What one of the first side's ticks takes, on average over all its runs.
    pub(super) fn mean_frame_ms(&self) -> f64 {
        let ticks = self.common_ticks(0);
        let mean_ns = |tick: &RepeatedTick| tick.total_work_ns as f64 / tick.runs as f64;
        ticks.iter().map(mean_ns).sum::<f64>() / 1e6 / ticks.len() as f64
    }

    /// A frame for each tick of a side. A sample's time is divided by its tick's runs, so that the
    /// samples add up to one frame, and a pass that was cut short favours no tick.
    pub(super) fn profile(&self, side: usize) -> Profile {
        let mut profile = self.shared.clone();
        for tick in self.common_ticks(side) {
            let mut frame = tick.frame.clone();
            frame.ticks = None;
            for sample in &mut frame.samples {
                sample.duration_ns = (sample.duration_ns / tick.runs as i64).max(1);
            }
            profile.frames.push_back(Arc::new(frame));
        }
        profile
    }

    /// A copy of the first side at the first tick, whose buffers are as the original's were.
    pub(super) fn fully_warm_copy(&self, cancel: &Cancel) -> Result<Runner, Halt> {
        let side = &self.sides[0];
        warm_copy(self.fork, &side.long_before, &side.pinned, cancel)
    }
}

/// A new copy that has run from `snapshot` to the fork's first tick.
fn warm_copy(
    fork: &Fork,
    snapshot: &Snapshot,
    pinned: &KnobValues,
    cancel: &Cancel,
) -> Result<Runner, Halt> {
    let mut copy = fork.resume(snapshot, pinned, puffin::now_ns, cancel)?;
    while copy.simulation.tick() < fork.ticks.start {
        copy.frame(1, 0.0)?;
    }
    Ok(copy)
}
