//! Quick measurements of the frame cost, with no interval, for sweeps and for tuning's search.

use std::cell::RefCell;
use std::ops::Range;

use super::allowance::Timer;
use super::cost::Cost;
use super::extent::Extent;
use super::survey::{Survey, go_to_first_tick};
use super::track::Track;
use super::{Allowance, Coverage};
use crate::engine::{Halt, KnobKind, KnobValues};
use crate::render::Compositor;
use crate::session::{Fork, Runner};

/// A multiple of the usual periods of systems.
const CHUNK_FRAMES: usize = 12;
/// A game with nothing scheduled is measured for at most this many frames.
const MOST_OPEN_FRAMES: usize = 20 * CHUNK_FRAMES;
/// A long extent is measured at one place in each of this many parts.
const PARTS: usize = 8;
/// This share of the parts is spread evenly, and the rest by where the time goes.
const EVEN_SHARE: f64 = 0.2;

/// One quick measurement.
pub(super) struct Reading {
    /// The mean frame cost; `None` if it did not fit the time, or the game refuses the load.
    pub frame_ms: Option<f64>,
    pub coverage: Coverage,
}

/// Measures one fork under one set of settings after another.
pub(super) struct Gauge {
    /// With a snapshot at its first tick.
    pub fork: Fork,
    /// A run through the whole extent, if that has an end and the settings leave the work as it is.
    track: Option<Track>,
    /// How far such a run got.
    pub coverage: Coverage,
    compositor: RefCell<Option<Compositor>>,
}

impl Gauge {
    /// For settings that change the workload, so that each needs a run of its own.
    pub fn for_workloads(fork: &Fork, timer: &Timer) -> Result<Self, Halt> {
        let (fork, _) = go_to_first_tick(fork, timer)?;
        let compositor = RefCell::new(fork.gpu.clone().map(Compositor::new));
        Ok(Self {
            fork,
            track: None,
            coverage: Coverage::default(),
            compositor,
        })
    }

    /// For settings that do not. It runs through the extent once, under the present techniques or
    /// the default ones, whichever get there first.
    pub fn for_techniques(fork: &Fork, allowance: &Allowance) -> Result<Self, Halt> {
        let timer = allowance.begin();
        let techniques = fork
            .scenario
            .kind
            .knobs
            .iter()
            .filter(|knob| knob.kind == KnobKind::Exact);
        let defaults: KnobValues = techniques
            .map(|knob| (knob.name.clone(), knob.default.clone()))
            .collect();
        let mut survey = Survey::start(fork, [&KnobValues::new(), &defaults], false, &timer)?;
        let mut gauge = Self::for_workloads(&survey.fork, &timer)?;
        if survey.extent.is_open {
            gauge.coverage = Coverage::new(&survey.extent, 0);
            return Ok(gauge);
        }
        let has_scheduled_technique = |name: &String| {
            fork.future()
                .iter()
                .any(|entry| entry.value_of(name).is_some())
        };
        if defaults
            .iter()
            .all(|(name, value)| fork.settings()[name] == *value && !has_scheduled_technique(name))
        {
            // The two are the same, so one is enough.
            survey.tracks[0].stalled_ms = Some(0.0);
        }
        survey.run(&timer, |survey| survey.is_through(survey.leader()))?;
        let leader = survey.leader();
        gauge.coverage = Coverage::new(&survey.extent, survey.tracks[leader].steps.len() as u64);
        if gauge.coverage.is_whole() {
            gauge.track = survey.tracks.into_iter().nth(leader);
        }
        Ok(gauge)
    }

    /// How long one run through the extent takes, if it has an end.
    pub fn run_s(&self) -> f64 {
        self.track.as_ref().map_or(0.0, |track| track.spent_s)
    }

    /// The frame cost under `settings`. It aims to take `usual_s`, and takes at most `allowance`.
    pub fn measure(
        &self,
        settings: &KnobValues,
        usual_s: f64,
        allowance: &Allowance,
    ) -> Result<Reading, Halt> {
        let timer = allowance.begin();
        let mut reading = Reading {
            frame_ms: None,
            coverage: Coverage {
                ticks_run: 0,
                ..self.coverage.clone()
            },
        };
        let outcome = match &self.track {
            Some(track) => self.measure_along(track, settings, usual_s, &timer, &mut reading),
            None => self.measure_from_start(settings, usual_s, &timer, &mut reading),
        };
        match outcome {
            Err(halt @ Halt::Panicked(_)) => Err(halt),
            Err(Halt::Refused(_)) => Ok(Reading {
                frame_ms: None,
                ..reading
            }),
            Ok(()) | Err(Halt::Cancelled) => Ok(reading),
        }
    }

    fn frame_ms(&self, runner: &mut Runner, timer: &Timer) -> Result<f64, Halt> {
        if timer.remaining_s() == 0.0 {
            return Err(Halt::Cancelled);
        }
        Ok(Cost::of_next_frame(runner, self.compositor.borrow_mut().as_mut(), None)?.limit_ms)
    }

    /// Runs all of an extent that has an end, or the first ticks of one that has none.
    fn measure_from_start(
        &self,
        settings: &KnobValues,
        usual_s: f64,
        timer: &Timer,
        reading: &mut Reading,
    ) -> Result<(), Halt> {
        let mut runner = self.fork.start(settings, timer.clock, &timer.stop)?;
        let extent = Extent::of(
            &self.fork,
            &[settings],
            runner.simulation.world.ticks_left(),
        );
        let mut frames_ms = Vec::new();
        let mut run = || {
            while (frames_ms.len() as u64) < extent.len() {
                let has_enough = frames_ms.len() > MOST_OPEN_FRAMES
                    || frames_ms.len() >= 2 && timer.elapsed_s() >= usual_s;
                if extent.is_open && has_enough {
                    break;
                }
                frames_ms.push(self.frame_ms(&mut runner, timer)?);
            }
            Ok(())
        };
        let outcome = run();
        reading.coverage = Coverage::new(&extent, frames_ms.len() as u64);
        // The first frame fills buffers and caches.
        let warm_ms = &frames_ms[usize::from(frames_ms.len() > 1)..];
        if extent.is_open {
            reading.frame_ms = median_of_means(warm_ms);
        } else if reading.coverage.is_whole() {
            reading.frame_ms = Some(mean(warm_ms));
        }
        outcome
    }

    /// Runs the whole extent if that is quick. Otherwise it scales each part of the track by what
    /// a few of its ticks cost under `settings`.
    fn measure_along(
        &self,
        track: &Track,
        settings: &KnobValues,
        usual_s: f64,
        timer: &Timer,
        reading: &mut Reading,
    ) -> Result<(), Halt> {
        if track.spent_s < usual_s {
            let quick = timer
                .portion(usual_s.min(timer.remaining_s() / 3.0))
                .begin();
            match self.measure_from_start(settings, usual_s, &quick, reading) {
                Err(Halt::Cancelled) => reading.coverage.ticks_run = 0,
                outcome => return outcome,
            }
        }
        let mut total_ms = 0.0;
        for (part, typical_tick) in parts(track) {
            let part_end_s = timer.elapsed_s() + usual_s / PARTS as f64;
            let from = typical_tick.saturating_sub(1).max(track.first_tick);
            let start = track.state_for(settings, from, &self.fork, timer)?;
            let mut runner = self
                .fork
                .resume(&start, settings, timer.clock, &timer.stop)?;
            if from + 1 < track.reach() {
                self.frame_ms(&mut runner, timer)?;
            }
            let first = runner.simulation.tick();
            let mut measured_ms = 0.0;
            while runner.simulation.tick() < part.end.max(first + 1) {
                measured_ms += self.frame_ms(&mut runner, timer)?;
                let ticks = runner.simulation.tick() - first;
                let has_enough = ticks >= 2 * CHUNK_FRAMES as u64 || timer.elapsed_s() > part_end_s;
                if has_enough && ticks.is_multiple_of(track.cycle_ticks()) {
                    break;
                }
            }
            let measured = first..runner.simulation.tick();
            reading.coverage.ticks_run += measured.end - measured.start;
            total_ms +=
                measured_ms * track.cost_ms(part).max(1e-9) / track.cost_ms(measured).max(1e-9);
        }
        reading.frame_ms = Some(total_ms / track.steps.len() as f64);
        Ok(())
    }
}

/// The track cut into parts of about equal time, each with the tick at the middle of its cost.
fn parts(track: &Track) -> Vec<(Range<u64>, u64)> {
    let total_ms = track.cost_ms(track.first_tick..track.reach()).max(1e-9);
    let mut parts = Vec::new();
    let mut start = track.first_tick;
    let mut share = 0.0;
    for (tick, step) in (track.first_tick..).zip(&track.steps) {
        share +=
            EVEN_SHARE / track.steps.len() as f64 + (1.0 - EVEN_SHARE) * step.cost_ms / total_ms;
        if share * PARTS as f64 >= 1.0 || tick + 1 == track.reach() {
            parts.push((start..tick + 1, middle_of_cost(track, start..tick + 1)));
            start = tick + 1;
            share = 0.0;
        }
    }
    parts
}

fn middle_of_cost(track: &Track, ticks: Range<u64>) -> u64 {
    let mut left_ms = track.cost_ms(ticks.clone()) / 2.0;
    for (tick, step) in ticks.clone().zip(track.steps_in(ticks.clone())) {
        left_ms -= step.cost_ms;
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
