//! A sweep's curves: how they grow, where they pass the budget, and where they cross.

use serde::Serialize;

use super::Point;

/// Curves whose log ratio is smaller than this are not said to have crossed.
const CLEAR_LEAD: f64 = 0.03;

/// Where one curve passes another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Crossover {
    /// The load at which they cross, interpolated on log axes.
    pub over: f64,
    /// The frame cost at that load.
    pub frame_ms: f64,
    /// The name of the curve that is cheaper below that load.
    pub below: String,
    /// The name of the curve that is cheaper above that load.
    pub above: String,
}

/// One value of the second knob, over the loads that are numbers above zero.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve {
    /// The second knob's value, or the game's name if there is no second knob.
    pub name: String,
    /// Cost grows as load to this power, fitted over the upper half of the points.
    pub exponent: Option<f64>,
    /// The largest load within the budget, among or between those measured.
    pub largest_in_budget: Option<f64>,
    /// Each load and its cost in milliseconds.
    #[serde(skip)]
    pub points: Vec<[f64; 2]>,
    /// The loads that were skipped.
    #[serde(skip)]
    pub skipped: Vec<f64>,
}

/// A point at which one curve is clearly cheaper or dearer than another.
struct Lead {
    /// The first curve's load and cost.
    point: [f64; 2],
    /// The log of the other's cost over the first's, which is positive where the first is cheaper.
    log_ratio: f64,
}

impl Curve {
    /// The curve through a sweep's points, which are in order of load.
    pub(super) fn through<'a>(
        sweep_points: impl Iterator<Item = &'a Point>,
        name: String,
        budget_ms: f64,
    ) -> Self {
        let mut points = Vec::new();
        let mut skipped = Vec::new();
        for point in sweep_points {
            // Log axes have no place for zero.
            let Some(load) = point.over.as_number().filter(|&load| load > 0.0) else {
                continue;
            };
            match point.frame_ms {
                Some(frame_ms) if frame_ms > 0.0 => points.push([load, frame_ms]),
                Some(_) => {}
                None => skipped.push(load),
            }
        }

        Self {
            name,
            exponent: growth_exponent(&points),
            largest_in_budget: largest_in_budget(&points, budget_ms),
            points,
            skipped,
        }
    }

    /// What a frame should take at `load`, going by the curve's last point and its growth.
    pub(super) fn expected_frame_s(&self, load: f64) -> Option<f64> {
        let [last_load, last_ms] = self.points.last()?;
        let growth = (load / last_load).powf(self.exponent.unwrap_or(1.0));
        Some(last_ms / 1e3 * growth)
    }

    /// Where this curve and `other` pass each other.
    pub(super) fn crossovers_with(&self, other: &Self) -> Vec<Crossover> {
        let leads = self.clear_leads(other);
        let mut crossovers = Vec::new();
        for [before, after] in leads.array_windows() {
            if before.log_ratio * after.log_ratio < 0.0 {
                let share = before.log_ratio / (before.log_ratio - after.log_ratio);
                let [over, frame_ms] = between(before.point, after.point, share);
                let (below, above) = if before.log_ratio > 0.0 {
                    (self, other)
                } else {
                    (other, self)
                };
                crossovers.push(Crossover {
                    over,
                    frame_ms,
                    below: below.name.clone(),
                    above: above.name.clone(),
                });
            }
        }
        crossovers
    }

    /// This curve's points at the loads where `other` was measured too, and clearly differs.
    fn clear_leads(&self, other: &Self) -> Vec<Lead> {
        let mut leads = Vec::new();
        for &point in &self.points {
            let [load, frame_ms] = point;
            let Some([_, other_ms]) = other
                .points
                .iter()
                .find(|[other_load, _]| *other_load == load)
            else {
                continue;
            };
            let log_ratio = (other_ms / frame_ms).ln();
            if log_ratio.abs() > CLEAR_LEAD {
                leads.push(Lead { point, log_ratio });
            }
        }
        leads
    }
}

/// The point `share` of the way from `from` to `to`, on log axes.
fn between(from: [f64; 2], to: [f64; 2], share: f64) -> [f64; 2] {
    [0, 1].map(|axis| from[axis] * (to[axis] / from[axis]).powf(share))
}

/// The least-squares slope of the points on log axes. It needs two points.
fn growth_exponent(points: &[[f64; 2]]) -> Option<f64> {
    if points.len() < 2 {
        return None;
    }

    // Fixed costs flatten the start of a curve, so only its upper half is fitted.
    let first = (points.len() / 2).min(points.len() - 2);
    let logs: Vec<[f64; 2]> = points[first..]
        .iter()
        .map(|point| point.map(f64::ln))
        .collect();
    let mean_x = logs.iter().map(|[x, _]| x).sum::<f64>() / logs.len() as f64;
    let mean_y = logs.iter().map(|[_, y]| y).sum::<f64>() / logs.len() as f64;

    let mut covariance = 0.0;
    let mut variance = 0.0;
    for [x, y] in logs {
        covariance += (x - mean_x) * (y - mean_y);
        variance += (x - mean_x).powi(2);
    }
    Some(covariance / variance)
}

/// The load at which the curve last rises through the budget, or its last load if that is within the budget.
fn largest_in_budget(points: &[[f64; 2]], budget_ms: f64) -> Option<f64> {
    let last_within = points
        .iter()
        .rposition(|&[_, frame_ms]| frame_ms <= budget_ms)?;
    let within = points[last_within];
    let [within_load, within_ms] = within;
    let Some(&beyond) = points.get(last_within + 1) else {
        return Some(within_load);
    };

    let [_, beyond_ms] = beyond;
    let share = (budget_ms / within_ms).ln() / (beyond_ms / within_ms).ln();
    let [load, _] = between(within, beyond, share);
    Some(load)
}
