//! Cost as one knob grows, a curve for each value of another.

mod curve;
mod export;
mod playing;
mod result;

pub use curve::{Crossover, Curve};
pub use result::{Point, SweepResult};

use super::measure::{Measurement, Meter};
use super::timer::Timer;
use super::{Allowance, Coverage};
use crate::engine::Halt;
use crate::knobs::{Knob, KnobError, KnobKind, KnobValues, Knobs, Value};
use crate::session::Fork;

/// A knob is given at most this many values.
const MOST_VALUES: usize = 64;
/// The budget follows from this frame rate if the settings give neither.
const DEFAULT_FPS: f64 = 60.0;
/// The first run through the extent, which a sweep of techniques needs, gets this share of the time.
const FIRST_RUN_SHARE: f64 = 0.5;
/// A point aims to take this much of its equal share of the usual time.
const AIMED_SHARE: f64 = 0.8;
/// A point may take this many times its equal share of the time.
const MOST_OVERRUN: f64 = 4.0;
/// A point that overruns still takes no more than this share of the time that is left.
const MOST_OVERRUN_SHARE: f64 = 0.5;
/// A point is skipped unless this many frames are expected to fit its time.
const LEAST_FRAMES: f64 = 2.0;

/// What to sweep.
#[derive(Clone, Debug)]
pub struct SweepPlan {
    /// The knob that grows along each curve.
    over: Axis,
    /// The knob that has one value for each curve.
    by: Option<Axis>,
}

/// A knob, and the values that a sweep gives it.
#[derive(Clone, Debug)]
struct Axis {
    knob: String,
    values: Vec<Value>,
}

impl Axis {
    /// Reads `KNOB=V1,V2,…`, or a knob alone, which means all its choices. Numbers are put in order.
    fn parse(knobs: &Knobs, text: &str) -> Result<Self, KnobError> {
        let (name, list) = text.split_once('=').unwrap_or((text, ""));
        let knob = knobs.find(name)?;

        let mut values = Vec::new();
        for item in list.split(',') {
            if !item.trim().is_empty() {
                let (_, value) = knobs.check(name, &item.into())?;
                values.push(value);
            }
        }
        if values.is_empty() {
            values = knob.domain.choices().to_vec();
        }
        let number = |value: &Value| value.as_number().unwrap_or(0.0);
        values.sort_by(|a, b| number(a).total_cmp(&number(b)));
        values.dedup();

        if values.is_empty() || values.len() > MOST_VALUES {
            return Err(KnobError::Unsuitable(format!(
                "give from 1 to {MOST_VALUES} values to sweep, as {}=V1,V2,…",
                knob.name
            )));
        }
        Ok(Self {
            knob: knob.name.clone(),
            values,
        })
    }
}

impl SweepPlan {
    /// Reads `KNOB=V1,V2,…` and another knob, which may be given alone to mean all its choices.
    pub fn parse(knobs: &Knobs, over: &str, by: Option<&str>) -> Result<Self, KnobError> {
        let over = Axis::parse(knobs, over)?;
        let by = by.map(|text| Axis::parse(knobs, text)).transpose()?;
        if let Some(by) = &by
            && by.knob == over.knob
        {
            return Err(KnobError::Unsuitable(format!(
                "`{}` cannot be both the swept knob and the one that makes the curves",
                by.knob
            )));
        }
        Ok(Self { over, by })
    }

    /// The names of the knobs that the sweep sets.
    pub fn knobs(&self) -> impl Iterator<Item = &String> {
        self.axes().map(|axis| &axis.knob)
    }

    /// Every value that the sweep gives its knobs.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.axes().flat_map(|axis| &axis.values)
    }

    fn curve_count(&self) -> usize {
        self.by.as_ref().map_or(1, |by| by.values.len())
    }

    fn axes(&self) -> impl Iterator<Item = &Axis> {
        std::iter::once(&self.over).chain(&self.by)
    }

    /// Measures every point that fits the allowance, the light ones first.
    pub fn run(
        &self,
        fork: &Fork,
        allowance: &Allowance,
        progress: &mut dyn FnMut(SweepResult),
    ) -> Result<SweepResult, Halt> {
        let swept = self.swept_knob(fork)?;
        let timer = allowance.begin();
        let game = fork.scenario.kind.name;
        let curve_count = self.curve_count();

        let mut sweep = SweepResult {
            budget_ms: budget_ms(fork.settings()),
            cpu_only: fork.gpu.is_none(),
            touches_drawing: fork.scenario.kind.knobs.any_affects_drawing(self.knobs()),
            is_over_load: swept.kind == KnobKind::Workload,
            ..self.blank_result()
        };
        sweep.analyse(game, curve_count);
        progress(sweep.clone());

        timer.extend();
        let meter = match self.meter(fork, &timer) {
            Ok(meter) => meter,
            Err(Halt::Cancelled) => return Ok(sweep),
            Err(halt) => return Err(halt),
        };

        for index in 0..sweep.points.len() {
            sweep.analyse(game, curve_count);
            progress(sweep.clone());
            if let Some(measurement) = measure_point(&sweep, index, &meter, &timer)? {
                sweep.points[index].frame_ms = measurement.frame_ms;
                sweep.points[index].coverage = measurement.coverage;
            }
        }
        sweep.analyse(game, curve_count);
        Ok(sweep)
    }

    /// Finds the swept knob, and refuses one that would do nothing on any curve.
    fn swept_knob<'a>(&self, fork: &'a Fork) -> Result<&'a Knob, Halt> {
        let knobs = &fork.scenario.kind.knobs;
        let swept = knobs
            .find(&self.over.knob)
            .map_err(|error| Halt::Refused(error.to_string()))?;
        let is_prerequisite_varied = match (&swept.needs, &self.by) {
            (Some((needed, _)), Some(by)) => *needed == by.knob,
            _ => false,
        };
        if let Some(why) = swept.why_idle()
            && !is_prerequisite_varied
            && !swept.applies(fork.settings())
        {
            return Err(Halt::Refused(why));
        }
        Ok(swept)
    }

    /// The points, before any has been measured.
    fn blank_result(&self) -> SweepResult {
        let mut points = Vec::new();
        for over in &self.over.values {
            let point = |by: Option<Value>| Point {
                over: over.clone(),
                by,
                frame_ms: None,
                coverage: Coverage::default(),
            };
            match &self.by {
                Some(by) => points.extend(by.values.iter().map(|value| point(Some(value.clone())))),
                None => points.push(point(None)),
            }
        }

        SweepResult {
            format: SweepResult::FORMAT,
            over: self.over.knob.clone(),
            by: self.by.as_ref().map(|by| by.knob.clone()),
            points,
            ..SweepResult::default()
        }
    }

    fn meter(&self, fork: &Fork, timer: &Timer) -> Result<Meter, Halt> {
        let knobs = &fork.scenario.kind.knobs;
        let is_workload = |name: &String| {
            knobs
                .find(name)
                .is_ok_and(|knob| knob.kind == KnobKind::Workload)
        };
        if self.knobs().any(is_workload) {
            Meter::for_workloads(fork, timer)
        } else {
            Meter::for_techniques(fork, &timer.portion(timer.remaining_s() * FIRST_RUN_SHARE))
        }
    }
}

fn budget_ms(settings: &KnobValues) -> f64 {
    let fps = settings["target_fps"].as_number().unwrap_or(DEFAULT_FPS);
    settings["budget_ms"].as_number().unwrap_or(1000.0 / fps)
}

/// Measures the point at `index`, unless the earlier points of its curve show that it would take too long.
fn measure_point(
    sweep: &SweepResult,
    index: usize,
    meter: &Meter,
    timer: &Timer,
) -> Result<Option<Measurement>, Halt> {
    let points_left = sweep.points.len() - index;
    let equal_share_s = timer.remaining_s() / points_left as f64;
    let mut most_s = (equal_share_s * MOST_OVERRUN)
        .min(timer.remaining_s() * MOST_OVERRUN_SHARE)
        .max(equal_share_s);

    // Only a run that has an end to reach uses more than the usual time.
    let usual_s = (timer.allowance.seconds / sweep.points.len() as f64).min(equal_share_s);
    let is_open = meter.coverage.is_open || sweep.points.iter().any(|point| point.coverage.is_open);
    if is_open {
        most_s = most_s.min(usual_s * MOST_OVERRUN);
    }

    let point = &sweep.points[index];
    let curve = &sweep.curves[index % sweep.curves.len()];
    let expected_frame_s = point
        .over
        .as_number()
        .and_then(|load| curve.expected_frame_s(load));
    let fits =
        most_s > 0.0 && expected_frame_s.is_none_or(|frame_s| frame_s * LEAST_FRAMES < most_s);
    if !fits {
        return Ok(None);
    }

    let settings = sweep.settings_at(point);
    let measurement = meter.measure(&settings, usual_s * AIMED_SHARE, &timer.portion(most_s))?;
    Ok(Some(measurement))
}
