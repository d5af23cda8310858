//! Cost as one knob grows, a curve for each value of another.

use serde::Serialize;

use super::allowance::Timer;
use super::extent::CPU_ONLY;
use super::measure::Gauge;
use super::{Allowance, Coverage};
use crate::engine::{Halt, KnobError, KnobKind, KnobValues, Knobs, Value};
use crate::format::{count, ms};
use crate::session::Fork;

/// Curves closer than this are not said to have crossed.
const CLEAR_LEAD: f64 = 0.03;

/// What to sweep.
#[derive(Clone, Debug)]
pub struct SweepPlan {
    over: (String, Vec<Value>),
    by: Option<(String, Vec<Value>)>,
}

/// One measurement.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    /// The swept knob's value.
    pub over: Value,
    /// The other knob's value.
    pub by: Option<Value>,
    /// `None` where it was skipped as too slow.
    pub frame_ms: Option<f64>,
    /// The ticks that it speaks for, and how many of them were run.
    pub coverage: Coverage,
}

/// Where one curve passes another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Crossover {
    /// The load, interpolated on log axes.
    pub over: f64,
    /// The cost there.
    pub frame_ms: f64,
    /// The cheaper one below it.
    pub below: String,
    /// The cheaper one above it.
    pub above: String,
}

/// One value of the second knob, over the loads that are numbers above zero.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve {
    /// That value, or the game's name.
    pub name: String,
    /// Cost grows as load to this power, fitted over the upper half of the points.
    pub exponent: Option<f64>,
    /// The largest load within the budget, among or between those measured.
    pub largest_in_budget: Option<f64>,
    /// Each load and its cost.
    #[serde(skip)]
    pub points: Vec<[f64; 2]>,
    /// The loads that were skipped.
    #[serde(skip)]
    pub skipped: Vec<f64>,
}

/// A sweep's results, as `sweep --json` prints them.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SweepResult {
    /// The version of these fields.
    pub format: u32,
    /// The swept knob.
    pub over: String,
    /// The other knob.
    pub by: Option<String>,
    /// The budget.
    pub budget_ms: f64,
    /// Load by load.
    pub points: Vec<Point>,
    /// Where curves cross.
    pub crossovers: Vec<Crossover>,
    /// The curves.
    pub curves: Vec<Curve>,
    /// Whether no picture was rendered, so that uploading and GPU time are left out.
    pub cpu_only: bool,
    #[serde(skip)]
    touches_drawing: bool,
    /// Only then do growth and the largest load mean anything.
    #[serde(skip)]
    is_over_load: bool,
}

impl SweepPlan {
    /// From `KNOB=V1,V2,…` and another knob, which may be given alone to mean all its choices.
    pub fn parse(knobs: &Knobs, over: &str, by: Option<&str>) -> Result<Self, KnobError> {
        let values_of = |text: &str| {
            let (name, list) = text.split_once('=').unwrap_or((text, ""));
            let knob = knobs.find(name)?;
            let typed = list
                .split(',')
                .filter(|value| !value.trim().is_empty())
                .map(|value| Ok(knobs.check(name, &value.into())?.1));
            let mut values = typed.collect::<Result<Vec<_>, _>>()?;
            if values.is_empty() {
                values = knob.domain.choices().to_vec();
            }
            values.sort_by(|a, b| {
                a.as_number()
                    .unwrap_or(0.0)
                    .total_cmp(&b.as_number().unwrap_or(0.0))
            });
            values.dedup();
            match values.len() {
                1..=64 => Ok((knob.name.clone(), values)),
                _ => Err(KnobError(format!(
                    "give from 1 to 64 values to sweep, as {}=V1,V2,…",
                    knob.name
                ))),
            }
        };
        let plan = Self {
            over: values_of(over)?,
            by: by.map(values_of).transpose()?,
        };
        match &plan.by {
            Some((name, _)) if *name == plan.over.0 => Err(KnobError(format!(
                "`{name}` cannot be both the swept knob and the one that makes the curves"
            ))),
            _ => Ok(plan),
        }
    }

    /// The knobs that it sets.
    pub fn knobs(&self) -> impl Iterator<Item = &String> {
        [&self.over]
            .into_iter()
            .chain(&self.by)
            .map(|(name, _)| name)
    }

    /// Every value that it gives them.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        [&self.over]
            .into_iter()
            .chain(&self.by)
            .flat_map(|(_, values)| values)
    }

    fn gauge(&self, fork: &Fork, timer: &Timer) -> Result<Gauge, Halt> {
        let knobs = &fork.scenario.kind.knobs;
        if self.knobs().any(|name| {
            knobs
                .find(name)
                .is_ok_and(|knob| knob.kind == KnobKind::Workload)
        }) {
            Gauge::for_workloads(fork, timer)
        } else {
            Gauge::for_techniques(fork, &timer.portion(timer.remaining_s() / 2.0))
        }
    }

    /// Measures every point that fits the allowance, the light ones first.
    pub fn run(
        &self,
        fork: &Fork,
        allowance: &Allowance,
        progress: &mut dyn FnMut(SweepResult),
    ) -> Result<SweepResult, Halt> {
        let swept = fork
            .scenario
            .kind
            .knobs
            .find(&self.over.0)
            .map_err(|error| Halt::Refused(error.to_string()))?;
        let is_varied = swept
            .needs
            .as_ref()
            .zip(self.by.as_ref())
            .is_some_and(|((needed, _), (by, _))| needed == by);
        swept
            .why_idle()
            .filter(|_| !is_varied && !swept.applies(fork.settings()))
            .map_or(Ok(()), |why| Err(Halt::Refused(why)))?;
        let timer = allowance.begin();
        let choices = self.by.as_ref().map_or(vec![None], |(_, values)| {
            values.iter().cloned().map(Some).collect()
        });
        let points = self
            .over
            .1
            .iter()
            .flat_map(|over| {
                choices.iter().map(|by| Point {
                    over: over.clone(),
                    by: by.clone(),
                    frame_ms: None,
                    coverage: Coverage::default(),
                })
            })
            .collect();
        let number = |name: &str| fork.settings()[name].as_number();
        let budget_ms =
            number("budget_ms").unwrap_or(1000.0 / number("target_fps").unwrap_or(60.0));
        let mut sweep = SweepResult {
            format: 1,
            over: self.over.0.clone(),
            by: self.by.as_ref().map(|(name, _)| name.clone()),
            budget_ms,
            points,
            cpu_only: fork.gpu.is_none(),
            touches_drawing: fork.scenario.kind.knobs.any_draws(self.knobs()),
            is_over_load: swept.kind == KnobKind::Workload,
            ..SweepResult::default()
        };
        sweep.analyse(fork.scenario.kind.name, choices.len());
        progress(sweep.clone());
        timer.extend();
        let gauge = match self.gauge(fork, &timer) {
            Err(Halt::Cancelled) => return Ok(sweep),
            gauge => gauge?,
        };
        for index in 0..sweep.points.len() {
            sweep.analyse(fork.scenario.kind.name, choices.len());
            progress(sweep.clone());
            let (Point { over, by, .. }, curve) = (
                sweep.points[index].clone(),
                &sweep.curves[index % choices.len()],
            );
            let usual_s = timer.remaining_s() / (sweep.points.len() - index) as f64;
            let most_s = (usual_s * 4.0).min(timer.remaining_s() / 2.0).max(usual_s);
            // Only a run that has an end to reach uses more than the usual time.
            let open_s = (allowance.seconds / sweep.points.len() as f64).min(usual_s);
            let is_open =
                sweep.points.iter().any(|point| point.coverage.is_open) || gauge.coverage.is_open;
            let most_s = if is_open {
                most_s.min(open_s * 4.0)
            } else {
                most_s
            };
            let expected_s = curve
                .points
                .last()
                .zip(over.as_number())
                .map(|([load, ms], next)| {
                    ms / 1e3 * (next / load).powf(curve.exponent.unwrap_or(1.0))
                });
            if expected_s.is_none_or(|expected_s| expected_s * 2.0 < most_s) && most_s > 0.0 {
                let settings: KnobValues = [(sweep.over.clone(), over)]
                    .into_iter()
                    .chain(sweep.by.clone().zip(by))
                    .collect();
                let reading = gauge.measure(&settings, open_s * 0.8, &timer.portion(most_s))?;
                sweep.points[index].frame_ms = reading.frame_ms;
                sweep.points[index].coverage = reading.coverage;
            }
        }
        sweep.analyse(fork.scenario.kind.name, choices.len());
        Ok(sweep)
    }
}

/// The point `share` of the way from `from` to `to`, on log axes.
fn between(from: [f64; 2], to: [f64; 2], share: f64) -> [f64; 2] {
    [0, 1].map(|axis| from[axis] * (to[axis] / from[axis]).powf(share))
}

fn exponent(points: &[[f64; 2]]) -> Option<f64> {
    // Fixed costs flatten the start of a curve.
    let upper: Vec<[f64; 2]> = points[(points.len() / 2).min(points.len().checked_sub(2)?)..]
        .iter()
        .map(|point| point.map(f64::ln))
        .collect();
    let [mean_x, mean_y] =
        [0, 1].map(|axis| upper.iter().map(|point| point[axis]).sum::<f64>() / upper.len() as f64);
    let (rise, run) = upper.iter().fold((0.0, 0.0), |(rise, run), [x, y]| {
        (
            rise + (x - mean_x) * (y - mean_y),
            run + (x - mean_x).powi(2),
        )
    });
    Some(rise / run)
}

fn crossovers(ours: &Curve, theirs: &Curve) -> Vec<Crossover> {
    let lead = |point: &[f64; 2]| {
        theirs
            .points
            .iter()
            .find(|other| other[0] == point[0])
            .map(|other| (*point, (other[1] / point[1]).ln()))
    };
    let leads: Vec<_> = ours
        .points
        .iter()
        .filter_map(lead)
        .filter(|(_, lead)| lead.abs() > CLEAR_LEAD)
        .collect();
    let crossing = leads
        .array_windows()
        .filter(|[(_, before), (_, after)]| before * after < 0.0)
        .map(|&[(from, before), (to, after)]| {
            let ([over, frame_ms], (below, above)) = (
                between(from, to, before / (before - after)),
                if before > 0.0 {
                    (ours, theirs)
                } else {
                    (theirs, ours)
                },
            );
            Crossover {
                over,
                frame_ms,
                below: below.name.clone(),
                above: above.name.clone(),
            }
        });
    crossing.collect()
}

impl SweepResult {
    fn analyse(&mut self, game: &str, curves: usize) {
        let curve = |first: usize| {
            let loads = || {
                self.points[first..]
                    .iter()
                    .step_by(curves)
                    .filter_map(|point| {
                        Some((
                            point.over.as_number().filter(|load| *load > 0.0)?,
                            point.frame_ms,
                        ))
                    })
            };
            let points: Vec<[f64; 2]> = loads()
                .filter_map(|(load, frame_ms)| Some([load, frame_ms.filter(|ms| *ms > 0.0)?]))
                .collect();
            let largest_in_budget = points
                .iter()
                .rposition(|point| point[1] <= self.budget_ms)
                .map(|last| match (points[last], points.get(last + 1)) {
                    (from, Some(&to)) => between(
                        from,
                        to,
                        (self.budget_ms / from[1]).ln() / (to[1] / from[1]).ln(),
                    )[0],
                    (from, None) => from[0],
                });
            let (name, skipped) = (
                self.points[first]
                    .by
                    .as_ref()
                    .map_or(game.into(), Value::to_string),
                loads()
                    .filter(|(_, ms)| ms.is_none())
                    .map(|(load, _)| load)
                    .collect(),
            );
            Curve {
                name,
                exponent: exponent(&points),
                largest_in_budget,
                points,
                skipped,
            }
        };
        self.curves = (0..curves).map(curve).collect();
        self.crossovers = self
            .curves
            .iter()
            .enumerate()
            .flat_map(|(index, ours)| {
                self.curves[..index]
                    .iter()
                    .flat_map(move |theirs| crossovers(ours, theirs))
            })
            .collect();
        self.crossovers.sort_by(|a, b| a.over.total_cmp(&b.over));
    }

    /// A header, a row of milliseconds for each load, then each curve's exponent and largest load.
    pub fn table(&self) -> Vec<Vec<String>> {
        let across = |label: &str, cell: &dyn Fn(&Curve) -> Option<String>| {
            [label.to_owned()]
                .into_iter()
                .chain(
                    self.curves
                        .iter()
                        .map(|curve| cell(curve).unwrap_or("–".into())),
                )
                .collect()
        };
        let row = |points: &[Point]| {
            [points[0].over.to_string()]
                .into_iter()
                .chain(
                    points
                        .iter()
                        .map(|point| point.frame_ms.map_or("skipped".into(), ms)),
                )
                .collect()
        };
        let largest = |curve: &Curve| {
            curve.largest_in_budget.map(|load| {
                format!(
                    "{}{}",
                    if Some(load) == curve.points.last().map(|last| last[0]) {
                        "≥ "
                    } else {
                        ""
                    },
                    count(load.round())
                )
            })
        };
        let fits = [
            across("growth exponent", &|curve| {
                curve.exponent.map(|exponent| format!("{exponent:.2}"))
            }),
            across(&format!("most within {} ms", ms(self.budget_ms)), &largest),
        ];
        [across(&format!("ms a frame, by {}", self.over), &|curve| {
            Some(curve.name.clone())
        })]
        .into_iter()
        .chain(self.points.chunks(self.curves.len().max(1)).map(row))
        .chain(fits.into_iter().filter(|_| self.is_over_load))
        .collect()
    }

    /// The two knobs at the cheapest point.
    pub fn cheapest(&self) -> Option<KnobValues> {
        let (_, point) = self
            .points
            .iter()
            .filter_map(|point| Some((point.frame_ms?, point)))
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(
            [(self.over.clone(), point.over.clone())]
                .into_iter()
                .chain(self.by.clone().zip(point.by.clone()))
                .collect(),
        )
    }

    /// What its points cover and what they leave out, in sentences.
    pub fn coverage_sentences(&self) -> Vec<String> {
        let tried = self.points.iter().filter(|point| point.coverage.ticks > 0);
        let (measured, skipped): (Vec<&Point>, Vec<&Point>) =
            tried.partition(|point| point.frame_ms.is_some());
        let mut sentences = Vec::new();
        if let Some(least) = measured
            .iter()
            .map(|point| &point.coverage)
            .min_by_key(|coverage| coverage.ticks_run)
        {
            let spread = if least.is_whole() {
                ""
            } else {
                ", spread over them all"
            };
            sentences.push(format!("Each point ran at least {least}{spread}."));
        }
        if let Some(most) = skipped
            .iter()
            .map(|point| &point.coverage)
            .max_by_key(|coverage| coverage.ticks_run)
        {
            sentences.push(format!(
                "A skipped point ran at most {most}, which is too few. Allow more seconds or choose a range."
            ));
        }
        if self.cpu_only && self.touches_drawing {
            sentences.push(CPU_ONLY.into());
        }
        sentences
    }

    /// Each crossover, in a sentence.
    pub fn crossover_sentences(&self) -> impl Iterator<Item = String> {
        self.crossovers.iter().map(|crossover| {
            format!(
                "{} overtakes {} at about {} = {}",
                crossover.above,
                crossover.below,
                self.over,
                count(crossover.over.round())
            )
        })
    }
}
