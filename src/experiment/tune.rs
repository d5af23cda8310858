//! Finds the cheapest settings that keep the state the same. Quick measurements propose;
//! only a paired comparison accepts.

use serde::Serialize;

use super::allowance::Timer;
use super::extent::CPU_ONLY;
use super::measure::Gauge;
use super::{Allowance, Comparison, Coverage, compare, describe};
use crate::engine::{Halt, Knob, KnobKind, KnobValues, Value};
use crate::session::{Fork, Scenario};

/// A candidate must look this much cheaper to be worth a comparison.
const PROMISING: f64 = 0.97;

/// A comparison takes at least this many times one run through the extent: both sides, hashed, and its segments.
const RUNS_TO_COMPARE: f64 = 8.0;
/// Tuning is given the time for this many of those, where it may be extended.
const COMPARISONS: f64 = 10.0;

/// One bar of the waterfall.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The technique.
    pub knob: String,
    /// Its value at the start.
    pub from: Value,
    /// Its best value; the same if it was best already.
    pub to: Value,
    /// What changing it saved, after the steps before it.
    pub saved_ms: f64,
    /// The frame cost after it.
    pub frame_ms: f64,
    /// What a frame would cost with its costliest other value and all else at its best.
    pub worst_alternative: Option<(Value, f64)>,
}

/// What tuning found, as `tune --json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tuning {
    /// The version of these fields.
    pub format: u32,
    /// The best value of every exact knob that applies.
    pub best: KnobValues,
    /// Those of them that differ from the start.
    pub changes: KnobValues,
    /// The best's frame cost over the start's.
    pub ratio: f64,
    /// The frame cost at the start.
    pub start_ms: Option<f64>,
    /// What each technique is worth, the largest saving first.
    pub techniques: Vec<Step>,
    /// The fresh comparison of the start against what the search proposed.
    pub confirmation: Option<Comparison>,
    /// The ticks that it speaks for, and how many of them the best settings ran.
    pub coverage: Coverage,
    /// Whether no picture was rendered, so that uploading and GPU time are left out.
    pub cpu_only: bool,
    /// What it is doing; empty when it is done.
    #[serde(skip)]
    pub activity: String,
}

impl Tuning {
    /// The outcome, in a sentence.
    pub fn sentence(&self) -> String {
        match &self.confirmation {
            Some(confirmation) if !self.changes.is_empty() => format!(
                "Confirmed: {} costs {}{} of the start ({:.1}× faster), with the same state over {} of {} ticks.",
                describe(&self.changes),
                if confirmation.estimate.is_bound {
                    "at most "
                } else {
                    ""
                },
                crate::format::ratio(self.ratio),
                self.ratio.recip(),
                confirmation.ticks_checked,
                confirmation.coverage.ticks
            ),
            None if !self.coverage.is_whole() => format!(
                "Inconclusive, so the settings stay: only {} were run. Allow more seconds or choose a range.",
                self.coverage
            ),
            Some(refuted) => format!(
                "The settings stay: a fresh comparison did not show {} to be surely cheaper, the same game, and no worse for missed frames.",
                describe(&refuted.b.settings)
            ),
            None if self.start_ms.is_none() => {
                "The settings stay: no frame could be measured in the time allowed.".into()
            }
            None => {
                "The settings stay: nothing surely cheaper was found in the time allowed.".into()
            }
        }
    }

    /// What it covers and what it leaves out, in sentences.
    pub fn coverage_sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.coverage.is_whole() && self.coverage.ticks > 0 {
            sentences.push(format!("It covers {}.", self.coverage));
        }
        if self.cpu_only {
            sentences.push(CPU_ONLY.into());
        }
        sentences
    }

    /// `scenario` with the changes made.
    pub fn applied_to(&self, scenario: &Scenario) -> Scenario {
        let mut tuned = Scenario {
            description: format!("{} tuned to {}", scenario.kind.name, describe(&self.best)),
            ..scenario.clone()
        };
        self.changes
            .iter()
            .for_each(|(name, value)| tuned.pin(name, value));
        tuned
    }
}

fn with(settings: &KnobValues, name: &str, value: &Value) -> KnobValues {
    let mut settings = settings.clone();
    settings.insert(name.into(), value.clone());
    settings
}

struct Search<'a> {
    fork: &'a Fork,
    gauge: &'a Gauge,
    timer: &'a Timer,
    /// The time for one quick measurement.
    look_s: f64,
}

impl Search<'_> {
    fn look(&self, settings: &KnobValues) -> Result<f64, Halt> {
        let reading = self.gauge.measure(
            settings,
            self.look_s,
            &self.timer.portion(self.look_s * 8.0),
        )?;
        Ok(reading.frame_ms.unwrap_or(f64::INFINITY))
    }

    fn compare(&self, a: &KnobValues, b: &KnobValues, looks: f64) -> Result<Comparison, Halt> {
        let seconds = (self.look_s * looks).max(self.gauge.run_s() * RUNS_TO_COMPARE);
        compare(self.fork, a, b, &self.timer.portion(seconds), &mut drop)
    }

    /// `settings` with the best parameters for the techniques that it chooses, and its cost.
    fn with_parameters(
        &self,
        mut settings: KnobValues,
        of: impl Fn(&str) -> bool,
    ) -> Result<(KnobValues, f64), Halt> {
        let mut cost_ms = self.look(&settings)?;
        let is_parameter = |knob: &&Knob| {
            knob.kind == KnobKind::Exact && knob.needs.as_ref().is_some_and(|(name, _)| of(name))
        };
        for knob in self.fork.scenario.kind.knobs.iter().filter(is_parameter) {
            for value in if knob.applies(&self.fork.settings_with(&settings)) {
                knob.candidates()
            } else {
                Vec::new()
            } {
                let trial = with(&settings, &knob.name, &value);
                // A hopeless value is cut short.
                let frames = if self.gauge.coverage.is_open {
                    40.0
                } else {
                    400.0
                };
                let quick = Search {
                    look_s: (self.look_s / 3.0).min(cost_ms / 1e3 * frames),
                    ..*self
                };
                if quick.look(&trial)? < cost_ms * 1.1
                    && let trial_ms = self.look(&trial)?
                    && trial_ms < cost_ms * PROMISING
                {
                    (settings, cost_ms) = (trial, trial_ms);
                }
            }
        }
        Ok((settings, cost_ms))
    }

    fn wins(&self, present: &KnobValues, proposed: &KnobValues) -> Result<bool, Halt> {
        Ok(self.compare(present, proposed, 14.0)?.is_clear_win())
    }
}

/// As [`compare`], after finding the best parameters for each side's techniques, so that a
/// grid does not lose for want of the right cell size.
pub fn compare_tuned(
    fork: &Fork,
    a: &KnobValues,
    b: &KnobValues,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Comparison),
) -> Result<Comparison, Halt> {
    let whole = allowance.begin();
    whole.extend();
    let gauge = match Gauge::for_techniques(fork, &whole.portion(whole.remaining_s() / 4.0)) {
        Err(Halt::Cancelled) => {
            return compare(fork, a, b, &whole.portion(allowance.seconds), progress);
        }
        gauge => gauge?,
    };
    let tuned = |side: &KnobValues| {
        let timer = whole.portion(allowance.seconds / 4.0).begin();
        let search = Search {
            fork: &gauge.fork,
            gauge: &gauge,
            timer: &timer,
            look_s: allowance.seconds / 80.0,
        };
        let (mut tuned, _) = search.with_parameters(side.clone(), |_| true)?;
        tuned.extend(side.clone());
        Ok(tuned)
    };
    let a = tuned(a)?;
    let b = tuned(b)?;
    let rest = Allowance {
        most_seconds: whole.remaining_s(),
        ..whole.portion(allowance.seconds / 2.0)
    };
    compare(fork, &a, &b, &rest, progress)
}

/// Tunes every exact knob from the fork's settings. `progress` gets what is known so far.
pub fn tune(
    fork: &Fork,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Tuning),
) -> Result<Tuning, Halt> {
    let (whole, start) = (allowance.begin(), fork.settings());
    let exact = || {
        fork.scenario
            .kind
            .knobs
            .iter()
            .filter(|knob| knob.kind == KnobKind::Exact)
    };
    let best_of = |merged: KnobValues| {
        exact()
            .filter(|knob| knob.applies(&merged))
            .map(|knob| (knob.name.clone(), merged[&knob.name].clone()))
            .collect::<KnobValues>()
    };
    let mut tuning = Tuning {
        format: 1,
        ratio: 1.0,
        best: best_of(start.clone()),
        cpu_only: fork.gpu.is_none(),
        ..Tuning::default()
    };
    let mut say = |tuning: &Tuning, activity: String| {
        progress(Tuning {
            activity,
            ..tuning.clone()
        })
    };
    say(&tuning, "measuring the start".into());
    whole.extend();
    let gauge = match Gauge::for_techniques(fork, &whole.portion(whole.remaining_s() / 4.0)) {
        Err(Halt::Cancelled) => return Ok(tuning),
        gauge => gauge?,
    };
    tuning.coverage = gauge.coverage.clone();
    if !tuning.coverage.is_whole() {
        return Ok(tuning);
    }
    whole.end_in(
        (allowance.seconds - whole.elapsed_s()).max(gauge.run_s() * RUNS_TO_COMPARE * COMPARISONS),
    );
    let seconds = whole.remaining_s();
    let timer = whole.portion(seconds * 0.55).begin();
    let search = Search {
        fork: &gauge.fork,
        gauge: &gauge,
        timer: &timer,
        look_s: seconds / 200.0,
    };
    let first_look = gauge.measure(
        &KnobValues::new(),
        search.look_s * 2.0,
        &timer.portion(seconds / 8.0),
    )?;
    tuning.start_ms = first_look.frame_ms;
    if gauge.coverage.is_open {
        tuning.coverage = first_look.coverage;
        if tuning.start_ms.is_none() {
            return Ok(tuning);
        }
    }

    // The defaults are usually good, and the search is far quicker from a fast game.
    let mut changes: KnobValues = exact()
        .filter(|knob| knob.needs.is_none() && start[&knob.name] != knob.default)
        .map(|knob| (knob.name.clone(), knob.default.clone()))
        .collect();
    if !changes.is_empty() {
        let trial = search.compare(&KnobValues::new(), &changes, 20.0)?;
        changes.retain(|_, _| {
            trial.same_state != Some(false)
                && trial.estimate.ratio.is_none_or(|ratio| ratio < PROMISING)
        });
    }
    let mut worst = std::collections::HashMap::new();
    for knob in exact().filter(|knob| knob.needs.is_none()) {
        say(&tuning, format!("trying {}", knob.name));
        let mut trials = Vec::new();
        for value in knob.candidates() {
            trials.push((
                search.with_parameters(with(&changes, &knob.name, &value), |name| {
                    name == knob.name
                })?,
                value,
            ));
        }
        trials.retain(|((_, cost_ms), _)| cost_ms.is_finite());
        trials.sort_by(|((_, a), _), ((_, b), _)| a.total_cmp(b));
        let present = fork.settings_with(&changes);
        for ((proposed, _), _) in trials
            .iter()
            .take_while(|((proposed, _), _)| fork.settings_with(proposed) != present)
            .take(3)
        {
            if search.wins(&changes, proposed)? {
                changes = proposed.clone();
                break;
            }
        }
        let chosen = fork.settings_with(&changes)[&knob.name].clone();
        worst.extend(
            trials
                .into_iter()
                .rfind(|(_, value)| *value != chosen)
                .map(|((_, cost_ms), value)| (&knob.name, (value, cost_ms))),
        );
    }
    changes = best_of(fork.settings_with(&changes))
        .into_iter()
        .filter(|(name, value)| start[name] != *value)
        .collect();

    if !changes.is_empty() {
        say(&tuning, "confirming".into());
        let confirmation = compare(
            fork,
            &KnobValues::new(),
            &changes,
            &whole.portion(whole.remaining_s() * 0.7),
            &mut drop,
        )?;
        if confirmation.is_clear_win() {
            (tuning.best, tuning.changes, tuning.ratio) = (
                best_of(fork.settings_with(&changes)),
                changes,
                confirmation.estimate.ratio.unwrap_or(1.0),
            );
        }
        tuning.coverage = Coverage {
            ticks_run: confirmation.b.ticks_run,
            ..confirmation.coverage.clone()
        };
        // The first look was quick, and may have been disturbed.
        tuning.start_ms = confirmation
            .a
            .frame
            .map(|frame| frame.mean_ms)
            .or(tuning.start_ms);
        tuning.confirmation = Some(confirmation);
    }
    say(&tuning, "ranking the techniques".into());
    let Some(start_ms) = tuning.start_ms else {
        return Ok(tuning);
    };
    let look_s = search
        .look_s
        .min(whole.remaining_s() / (tuning.changes.len() + 2).pow(2) as f64);
    tuning.techniques = waterfall(
        &Search {
            timer: &whole,
            look_s,
            ..search
        },
        &tuning.changes,
        start_ms,
    )?;
    let frame_ms = tuning
        .techniques
        .last()
        .map_or(start_ms, |step| step.frame_ms);
    for knob in
        exact().filter(|knob| knob.needs.is_none() && !tuning.changes.contains_key(&knob.name))
    {
        let value = &start[&knob.name];
        tuning.techniques.push(Step {
            knob: knob.name.clone(),
            from: value.clone(),
            to: value.clone(),
            saved_ms: 0.0,
            frame_ms,
            worst_alternative: None,
        });
    }
    tuning
        .techniques
        .iter_mut()
        .for_each(|step| step.worst_alternative = worst.remove(&step.knob));
    Ok(tuning)
}

/// Makes the changes one at a time, always the one that saves most. Savings overlap, so this
/// order is part of what each is said to be worth.
fn waterfall(
    search: &Search<'_>,
    changes: &KnobValues,
    mut frame_ms: f64,
) -> Result<Vec<Step>, Halt> {
    let (mut left, mut made, mut steps) = (changes.clone(), KnobValues::new(), Vec::new());
    while !left.is_empty() {
        let costs = left
            .iter()
            .map(|(name, value)| search.look(&with(&made, name, value)))
            .collect::<Result<Vec<_>, _>>()?;
        let cheapest = (0..costs.len())
            .min_by(|&a, &b| costs[a].total_cmp(&costs[b]))
            .filter(|&index| costs[index].is_finite());
        let Some((index, (knob, to))) =
            cheapest.and_then(|index| Some((index, left.shift_remove_index(index)?)))
        else {
            break;
        };
        made.insert(knob.clone(), to.clone());
        let saved_ms = std::mem::replace(&mut frame_ms, costs[index]) - costs[index];
        steps.push(Step {
            from: search.fork.settings()[&knob].clone(),
            knob,
            to,
            saved_ms,
            frame_ms,
            worst_alternative: None,
        });
    }
    Ok(steps)
}

impl Step {
    /// The titles of [`cells`](Self::cells).
    pub const TITLES: [&str; 5] = [
        "technique",
        "change",
        "saves ms",
        "frame ms",
        "worst choice, the rest tuned",
    ];

    /// Its row of a table.
    pub fn cells(&self) -> Vec<String> {
        use crate::format::ms;
        let change = if self.from == self.to {
            format!("stays {}", self.to)
        } else {
            format!("{} → {}", self.from, self.to)
        };
        let worst = self
            .worst_alternative
            .as_ref()
            .map(|(value, cost_ms)| format!("{value}: {} ms", ms(*cost_ms)));
        vec![
            self.knob.clone(),
            change,
            if self.from == self.to {
                String::new()
            } else {
                ms(self.saved_ms)
            },
            ms(self.frame_ms),
            worst.unwrap_or_default(),
        ]
    }
}
