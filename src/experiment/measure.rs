//! Quick measurements of the frame cost, with no interval, for sweeps and for tuning's search.

use std::cell::RefCell;
use std::ops::Range;

use super::cost::Cost;
use super::extent::{EVEN_SHARE, Extent};
use super::knobs::{exact_knobs, is_scheduled};
use super::lead_in::go_to_first_tick;
use super::side::Side;
use super::survey::Survey;
use super::timer::Timer;
use super::track::Track;
use super::{Allowance, Coverage};
use crate::engine::Halt;
use crate::knobs::KnobValues;
use crate::render::Compositor;
use crate::session::{Fork, Runner};

/// A multiple of the usual periods of systems.
const CHUNK_FRAMES: usize = 12;
/// A game with nothing scheduled is measured for at most this many frames, after its first.
const MOST_OPEN_FRAMES: usize = 20 * CHUNK_FRAMES;
/// A long extent is measured at one place in each of this many parts.
const PARTS: usize = 8;
/// This many ticks are enough to measure at one such place.
const TICKS_PER_PART: u64 = 2 * CHUNK_FRAMES as u64;
/// An attempt at the whole extent gets at most the time that is left divided by this.
const WHOLE_RUN_DIVISOR: f64 = 3.0;
/// Ticks are taken to cost at least this, so that their cost can be divided by.
const LEAST_COST_MS: f64 = 1e-9;

/// One quick measurement.
pub(super) struct Measurement {
    /// The mean frame cost; `None` if it did not fit the time, or the game refuses the load.
    pub frame_ms: Option<f64>,
    pub coverage: Coverage,
}

/// Measures one fork under one set of settings after another.
pub(super) struct Meter {
    /// The fork, with a snapshot at its first tick.
    pub fork: Fork,
    /// A run through the whole extent, if that has an end and the settings leave the work as it is.
    track: Option<Track>,
    /// How far such a run got.
    pub coverage: Coverage,
    compositor: RefCell<Option<Compositor>>,
}

/// A part of a track, which is measured at one place.
struct Part {
    ticks: Range<u64>,
    /// The tick at the middle of the part's cost.
    typical_tick: u64,
}

/// What some ticks of a part cost.
struct Sample {
    ticks: Range<u64>,
    cost_ms: f64,
}

impl Meter {
    /// A meter for settings that change the workload, so that each needs a run of its own.
    pub(super) fn for_workloads(fork: &Fork, timer: &Timer) -> Result<Self, Halt> {
        let (fork, _) = go_to_first_tick(fork, timer)?;
        let compositor = RefCell::new(fork.gpu.clone().map(Compositor::new));
        Ok(Self {
            fork,
            track: None,
            coverage: Coverage::default(),
            compositor,
        })
    }

    /// A meter for settings that leave the workload as it is. It runs through the extent once, under
    /// the present techniques or the default ones, whichever get there first.
    pub(super) fn for_techniques(fork: &Fork, allowance: &Allowance) -> Result<Self, Halt> {
        let timer = allowance.begin();
        let defaults: KnobValues = exact_knobs(fork)
            .map(|knob| (knob.name.clone(), knob.default.clone()))
            .collect();
        let mut survey = Survey::start(fork, [&KnobValues::new(), &defaults], &timer)?;
        let mut meter = Self::for_workloads(&survey.fork, &timer)?;
        if survey.extent.is_open {
            meter.coverage = Coverage::new(&survey.extent, 0);
            return Ok(meter);
        }

        let is_at_defaults = defaults
            .iter()
            .all(|(name, value)| fork.settings()[name] == *value && !is_scheduled(fork, name));
        if is_at_defaults {
            // The two sides are the same, so one is enough.
            survey.tracks[Side::A].stalled_ms = Some(0.0);
        }
        survey.run(&timer, |survey| survey.is_through(survey.leader()))?;

        let ticks_run = survey.leading_track().times.len() as u64;
        meter.coverage = Coverage::new(&survey.extent, ticks_run);
        if meter.coverage.is_whole() {
            meter.track = Some(survey.into_leading_track());
        }
        Ok(meter)
    }

    /// How long one run through the extent takes, if it has an end.
    pub(super) fn run_s(&self) -> f64 {
        self.track.as_ref().map_or(0.0, |track| track.spent_s)
    }

    /// Measures the frame cost under `settings`. It aims to take `usual_s`, and takes at most `allowance`.
    pub(super) fn measure(
        &self,
        settings: &KnobValues,
        usual_s: f64,
        allowance: &Allowance,
    ) -> Result<Measurement, Halt> {
        let timer = allowance.begin();
        let mut measurement = Measurement {
            frame_ms: None,
            coverage: Coverage {
                ticks_run: 0,
                ..self.coverage.clone()
            },
        };
        let outcome = match &self.track {
            Some(track) => self.measure_along(track, settings, usual_s, &timer, &mut measurement),
            None => self.measure_from_start(settings, usual_s, &timer, &mut measurement),
        };
        match outcome {
            Ok(()) | Err(Halt::Cancelled) => {}
            Err(Halt::Refused(_)) => measurement.frame_ms = None,
            Err(halt @ Halt::Panicked(_)) => return Err(halt),
        }
        Ok(measurement)
    }

    /// Runs one frame, if there is time left, and returns its cost.
    fn next_frame_ms(&self, runner: &mut Runner, timer: &Timer) -> Result<f64, Halt> {
        if timer.remaining_s() == 0.0 {
            return Err(Halt::Cancelled);
        }
        let cost = Cost::of_next_frame(runner, self.compositor.borrow_mut().as_mut(), None)?;
        Ok(cost.limit_ms)
    }

    /// Runs all of an extent that has an end, or the first ticks of one that has none.
    /// `measurement` gets what there is even if the run is stopped.
    fn measure_from_start(
        &self,
        settings: &KnobValues,
        usual_s: f64,
        timer: &Timer,
        measurement: &mut Measurement,
    ) -> Result<(), Halt> {
        let mut runner = self.fork.start(settings, timer.clock, &timer.stop)?;
        let ticks_left = runner.simulation.world.ticks_left();
        let extent = Extent::of(&self.fork, &[settings], ticks_left);

        let mut frames_ms = Vec::new();
        let outcome = self.run_frames(&mut runner, &extent, usual_s, timer, &mut frames_ms);
        measurement.coverage = Coverage::new(&extent, frames_ms.len() as u64);

        // The first frame fills buffers and caches.
        let warm_ms = if frames_ms.len() > 1 {
            &frames_ms[1..]
        } else {
            &frames_ms
        };
        if extent.is_open {
            measurement.frame_ms = median_of_means(warm_ms);
        } else if measurement.coverage.is_whole() {
            measurement.frame_ms = Some(mean(warm_ms));
        }
        outcome
    }

    /// Adds each frame's cost to `frames_ms`, until the extent ends or an open one has had enough.
    fn run_frames(
        &self,
        runner: &mut Runner,
        extent: &Extent,
        usual_s: f64,
        timer: &Timer,
        frames_ms: &mut Vec<f64>,
    ) -> Result<(), Halt> {
        while (frames_ms.len() as u64) < extent.len() {
            let frames = frames_ms.len();
            let has_enough =
                frames > MOST_OPEN_FRAMES || (frames >= 2 && timer.elapsed_s() >= usual_s);
            if extent.is_open && has_enough {
                break;
            }
            frames_ms.push(self.next_frame_ms(runner, timer)?);
        }
        Ok(())
    }

    /// Runs the whole extent if that is quick. Otherwise it scales each part of the track by what
    /// a few of its ticks cost under `settings`.
    fn measure_along(
        &self,
        track: &Track,
        settings: &KnobValues,
        usual_s: f64,
        timer: &Timer,
        measurement: &mut Measurement,
    ) -> Result<(), Halt> {
        if track.spent_s < usual_s {
            let attempt_s = usual_s.min(timer.remaining_s() / WHOLE_RUN_DIVISOR);
            let attempt_timer = timer.portion(attempt_s).begin();
            match self.measure_from_start(settings, usual_s, &attempt_timer, measurement) {
                Err(Halt::Cancelled) => measurement.coverage.ticks_run = 0,
                outcome => return outcome,
            }
        }

        let mut total_ms = 0.0;
        for part in parts(track) {
            let sample = self.sample_part(track, &part, settings, usual_s / PARTS as f64, timer)?;
            measurement.coverage.ticks_run += sample.ticks.end - sample.ticks.start;

            let part_on_track_ms = track.cost_ms(part.ticks).max(LEAST_COST_MS);
            let sample_on_track_ms = track.cost_ms(sample.ticks).max(LEAST_COST_MS);
            total_ms += sample.cost_ms * part_on_track_ms / sample_on_track_ms;
        }
        measurement.frame_ms = Some(total_ms / track.times.len() as f64);
        Ok(())
    }

    /// Times whole cycles of ticks from the part's typical tick, for about `usual_s`.
    fn sample_part(
        &self,
        track: &Track,
        part: &Part,
        settings: &KnobValues,
        usual_s: f64,
        timer: &Timer,
    ) -> Result<Sample, Halt> {
        let end_s = timer.elapsed_s() + usual_s;
        let warm_from = part.typical_tick.saturating_sub(1).max(track.first_tick);
        let start = track.state_for(settings, warm_from, &self.fork, timer)?;
        let mut runner = self
            .fork
            .resume(&start, settings, timer.clock, &timer.stop)?;
        // One frame warms the copy up, unless that would leave none to time.
        if warm_from + 1 < track.reach() {
            self.next_frame_ms(&mut runner, timer)?;
        }

        let first = runner.simulation.tick();
        let end = part.ticks.end.max(first + 1);
        let mut cost_ms = 0.0;
        while runner.simulation.tick() < end {
            cost_ms += self.next_frame_ms(&mut runner, timer)?;
            let ticks = runner.simulation.tick() - first;
            let has_enough = ticks >= TICKS_PER_PART || timer.elapsed_s() > end_s;
            if has_enough && ticks.is_multiple_of(track.cycle_ticks()) {
                break;
            }
        }
        Ok(Sample {
            ticks: first..runner.simulation.tick(),
            cost_ms,
        })
    }
}

/// Cuts the track into parts of about equal time.
fn parts(track: &Track) -> Vec<Part> {
    let total_ms = track
        .cost_ms(track.first_tick..track.reach())
        .max(LEAST_COST_MS);
    let even_share_per_tick = EVEN_SHARE / track.times.len() as f64;

    let mut parts = Vec::new();
    let mut start = track.first_tick;
    let mut share = 0.0;
    for (tick, time) in (track.first_tick..).zip(&track.times) {
        share += even_share_per_tick + (1.0 - EVEN_SHARE) * time.cost_ms / total_ms;
        let end = tick + 1;
        if share * PARTS as f64 >= 1.0 || end == track.reach() {
            parts.push(Part {
                ticks: start..end,
                typical_tick: middle_of_cost(track, start..end),
            });
            start = end;
            share = 0.0;
        }
    }
    parts
}

/// The tick by which half the cost of `ticks` has been spent.
fn middle_of_cost(track: &Track, ticks: Range<u64>) -> u64 {
    let mut left_ms = track.cost_ms(ticks.clone()) / 2.0;
    for (tick, time) in ticks.clone().zip(track.times_in(ticks.clone())) {
        left_ms -= time.cost_ms;
        if left_ms <= 0.0 {
            return tick;
        }
    }
    ticks.start
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// A mean keeps a periodic system in, and the median of several keeps a hiccup out.
fn median_of_means(frames_ms: &[f64]) -> Option<f64> {
    let chunk_frames = if frames_ms.len() < CHUNK_FRAMES {
        1
    } else {
        CHUNK_FRAMES
    };
    let mut means_ms: Vec<f64> = frames_ms.chunks_exact(chunk_frames).map(mean).collect();
    means_ms.sort_by(f64::total_cmp);
    means_ms.get(means_ms.len().saturating_sub(1) / 2).copied()
}
