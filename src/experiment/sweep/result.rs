//! What a sweep found, as data, as a table and in words.

use serde::Serialize;

use super::{Crossover, Curve};
use crate::experiment::Coverage;
use crate::experiment::extent::CPU_ONLY;
use crate::experiment::switchback::WHAT_IS_MEASURED;
use crate::format::{count, ms};
use crate::knobs::{KnobValues, Value};

/// One measurement of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The swept knob's value.
    pub over: Value,
    /// The other knob's value.
    pub by: Option<Value>,
    /// The mean frame cost; `None` where the point was skipped as too slow.
    pub frame_ms: Option<f64>,
    /// The ticks that the point speaks for, and how many of them were run.
    pub coverage: Coverage,
}

/// A sweep's results, as `sweep --json` prints them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SweepResult {
    /// The version of these fields.
    pub format: u32,
    /// The swept knob.
    pub over: String,
    /// The knob that has one value for each curve.
    pub by: Option<String>,
    /// The time that a frame may take.
    pub budget_ms: f64,
    /// The points, load by load, and within a load curve by curve.
    pub points: Vec<Point>,
    /// Where curves cross.
    pub crossovers: Vec<Crossover>,
    /// One curve for each value of the knob `by`.
    pub curves: Vec<Curve>,
    /// Whether no picture was rendered, so that uploading and GPU time are left out.
    pub cpu_only: bool,
    /// Whether either knob draws.
    #[serde(skip)]
    pub(super) touches_drawing: bool,
    /// Whether the swept knob is a workload. Only then do growth and the largest load mean anything.
    #[serde(skip)]
    pub(super) is_over_load: bool,
    /// Whether the points were measured by switching the knobs of a game as it played.
    #[serde(skip)]
    pub(super) was_switched: bool,
}

impl SweepResult {
    /// The present value of [`format`](Self::format).
    pub(super) const FORMAT: u32 = 1;

    /// Works the curves and their crossovers out afresh from the points.
    pub(super) fn analyse(&mut self, game: &str, curve_count: usize) {
        self.curves.clear();
        for first in 0..curve_count {
            let name = match &self.points[first].by {
                Some(value) => value.to_string(),
                None => game.into(),
            };
            let points = self.points[first..].iter().step_by(curve_count);
            self.curves
                .push(Curve::through(points, name, self.budget_ms));
        }

        self.crossovers.clear();
        for (index, curve) in self.curves.iter().enumerate() {
            for earlier in &self.curves[..index] {
                self.crossovers.extend(curve.crossovers_with(earlier));
            }
        }
        self.crossovers.sort_by(|a, b| a.over.total_cmp(&b.over));
    }

    /// The values of the sweep's knobs at `point`.
    pub(super) fn settings_at(&self, point: &Point) -> KnobValues {
        let mut settings = KnobValues::new();
        settings.insert(self.over.clone(), point.over.clone());
        if let Some(name) = &self.by
            && let Some(value) = &point.by
        {
            settings.insert(name.clone(), value.clone());
        }
        settings
    }

    /// The values of the sweep's knobs at the cheapest point.
    pub fn cheapest(&self) -> Option<KnobValues> {
        let measured = self
            .points
            .iter()
            .filter_map(|point| Some((point.frame_ms?, point)));
        let (_, point) = measured.min_by(|(a_ms, _), (b_ms, _)| a_ms.total_cmp(b_ms))?;
        Some(self.settings_at(point))
    }

    /// A header, a row of milliseconds for each load, then each curve's exponent and largest load.
    pub(crate) fn table(&self) -> Vec<Vec<String>> {
        let title = format!("ms a frame, by {}", self.over);
        let mut rows = vec![self.row_of_curves(title, |curve| Some(curve.name.clone()))];
        for points in self.points.chunks(self.curves.len().max(1)) {
            rows.push(row_of_costs(points));
        }
        if self.is_over_load {
            let within_budget = format!("most within {} ms", ms(self.budget_ms));
            rows.push(self.row_of_curves("growth exponent".into(), exponent_cell));
            rows.push(self.row_of_curves(within_budget, largest_load_cell));
        }
        rows
    }

    /// A label, then a cell for each curve, with a dash where there is none.
    fn row_of_curves(&self, label: String, cell: impl Fn(&Curve) -> Option<String>) -> Vec<String> {
        let mut row = vec![label];
        for curve in &self.curves {
            row.push(cell(curve).unwrap_or("–".into()));
        }
        row
    }

    /// What the points cover and what they leave out, in sentences.
    pub fn coverage_sentences(&self) -> Vec<String> {
        if self.was_switched {
            return vec![self.switched_sentence(), WHAT_IS_MEASURED.into()];
        }
        let tried = self.points.iter().filter(|point| point.coverage.ticks > 0);
        let (measured, skipped): (Vec<&Point>, Vec<&Point>) =
            tried.partition(|point| point.frame_ms.is_some());

        let mut sentences = Vec::new();
        if let Some(point) = measured.iter().min_by_key(|point| point.coverage.ticks_run) {
            let least = &point.coverage;
            let spread = if least.is_whole() {
                ""
            } else {
                ", spread over them all"
            };
            sentences.push(format!("Each point ran at least {least}{spread}."));
        }
        if let Some(point) = skipped.iter().max_by_key(|point| point.coverage.ticks_run) {
            let most = &point.coverage;
            sentences.push(format!(
                "A skipped point ran at most {most}, which is too few. Allow more seconds or choose a range."
            ));
        }
        if self.cpu_only && self.touches_drawing {
            sentences.push(CPU_ONLY.into());
        }
        sentences
    }

    fn switched_sentence(&self) -> String {
        let measured = self.points.iter().filter(|point| point.frame_ms.is_some());
        match measured.map(|point| point.coverage.ticks_run).min() {
            Some(frames @ 1..) => format!(
                "The points were played in turns as the game ran, each for at least {frames} frames."
            ),
            _ => "Some points have been played only once, so a load that drifts would distort \
                  the curves. Allow more seconds."
                .into(),
        }
    }

    /// Each crossover, in a sentence.
    pub fn crossover_sentences(&self) -> impl Iterator<Item = String> {
        self.crossovers.iter().map(|crossover| {
            format!(
                "{} overtakes {} at about {} = {}",
                crossover.above,
                crossover.below,
                self.over,
                load_text(crossover.over)
            )
        })
    }
}

/// The load that `points` share, then the cost of each.
fn row_of_costs(points: &[Point]) -> Vec<String> {
    let mut row = vec![points[0].over.to_string()];
    for point in points {
        row.push(point.frame_ms.map_or("skipped".into(), ms));
    }
    row
}

fn exponent_cell(curve: &Curve) -> Option<String> {
    curve.exponent.map(|exponent| format!("{exponent:.2}"))
}

/// The largest load within the budget, marked as a bound if no larger load was measured.
fn largest_load_cell(curve: &Curve) -> Option<String> {
    let load = curve.largest_in_budget?;
    let is_last = curve
        .points
        .last()
        .is_some_and(|&[last_load, _]| last_load == load);
    let at_least = if is_last { "≥ " } else { "" };
    Some(format!("{at_least}{}", load_text(load)))
}

/// A load that lies between two that were measured. It is rounded down, so as to stay within a budget.
fn load_text(load: f64) -> String {
    const LEAST_WHOLE_LOAD: f64 = 10.0;
    if load >= LEAST_WHOLE_LOAD {
        count(load.floor())
    } else {
        count((load * 100.0).floor() / 100.0)
    }
}
