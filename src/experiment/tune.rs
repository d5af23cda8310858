//! Finds the cheapest settings that keep the state the same. Quick measurements propose;
//! only a paired comparison accepts.

use serde::Serialize;

use super::allowance::Timer;
use super::measure::measure_ms;
use super::{Allowance, Comparison, compare, describe};
use crate::engine::{Halt, Knob, KnobKind, Settings, Value};
use crate::session::{Fork, Scenario};

/// A candidate must look this much cheaper to be worth a comparison.
const PROMISING: f64 = 0.97;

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
    pub best: Settings,
    /// Those of them that differ from the start.
    pub changes: Settings,
    /// The best's frame cost over the start's.
    pub ratio: f64,
    /// The frame cost at the start.
    pub start_ms: Option<f64>,
    /// What each technique is worth, the largest saving first.
    pub techniques: Vec<Step>,
    /// The fresh comparison of the start against what the search proposed.
    pub confirmation: Option<Comparison>,
    /// What it is doing; empty when it is done.
    #[serde(skip)]
    pub activity: String,
}

impl Tuning {
    /// The outcome, in a sentence.
    pub fn sentence(&self) -> String {
        match &self.confirmation {
            Some(_) if !self.changes.is_empty() => format!(
                "Confirmed: {} costs {:.3} of the start ({:.1}× faster), with the same state.",
                describe(&self.changes),
                self.ratio,
                self.ratio.recip()
            ),
            Some(refuted) => format!(
                "The settings stay: a fresh comparison did not show {} to be surely cheaper, the same game, and no worse for missed frames.",
                describe(&refuted.b.settings)
            ),
            None if self.start_ms.is_none() => {
                "The settings stay: no frame could be measured in the time allowed.".into()
            }
            None => "The settings stay: nothing surely cheaper was found in the time allowed.".into(),
        }
    }

    /// `scenario` with the changes made.
    pub fn applied_to(&self, scenario: &Scenario) -> Scenario {
        let mut tuned = Scenario {
            description: format!("{} tuned to {}", scenario.kind.name, describe(&self.best)),
            ..scenario.clone()
        };
        self.changes.iter().for_each(|(name, value)| tuned.pin(name, value));
        tuned
    }
}

fn with(settings: &Settings, name: &str, value: &Value) -> Settings {
    let mut settings = settings.clone();
    settings.insert(name.into(), value.clone());
    settings
}

struct Search<'a> {
    fork: &'a Fork,
    timer: &'a Timer,
    /// The time for one quick measurement.
    look_s: f64,
}

impl Search<'_> {
    fn look(&self, settings: &Settings) -> Result<f64, Halt> {
        Ok(measure_ms(self.fork, settings, self.look_s, &self.timer.portion(self.look_s * 8.0))?
            .unwrap_or(f64::INFINITY))
    }

    /// `settings` with the best parameters for the techniques that it chooses, and its cost.
    fn with_parameters(&self, mut settings: Settings, of: impl Fn(&str) -> bool) -> Result<(Settings, f64), Halt> {
        let mut cost_ms = self.look(&settings)?;
        let is_parameter =
            |knob: &&Knob| knob.kind == KnobKind::Exact && knob.needs.as_ref().is_some_and(|(name, _)| of(name));
        for knob in self.fork.scenario.kind.knobs.iter().filter(is_parameter) {
            for value in if knob.applies(&self.fork.settings_with(&settings)) { knob.candidates() } else { Vec::new() }
            {
                let trial = with(&settings, &knob.name, &value);
                // A hopeless value is cut short.
                let quick = Search { look_s: (self.look_s / 3.0).min(cost_ms / 1e3 * 40.0), ..*self };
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

    fn wins(&self, present: &Settings, proposed: &Settings) -> Result<bool, Halt> {
        Ok(compare(self.fork, present, proposed, &self.timer.portion(self.look_s * 14.0), &mut drop)?.is_clear_win())
    }
}

/// As [`compare`], after finding the best parameters for each side's techniques, so that a
/// grid does not lose for want of the right cell size.
pub fn compare_tuned(
    fork: &Fork,
    a: &Settings,
    b: &Settings,
    allowance: &Allowance,
    progress: &mut dyn FnMut(Comparison),
) -> Result<Comparison, Halt> {
    let whole = allowance.begin();
    let tuned = |side: &Settings| {
        let timer = whole.portion(allowance.seconds / 4.0).begin();
        let (mut tuned, _) =
            Search { fork, timer: &timer, look_s: allowance.seconds / 80.0 }.with_parameters(side.clone(), |_| true)?;
        tuned.extend(side.clone());
        Ok(tuned)
    };
    let (a, b) = (tuned(a)?, tuned(b)?);
    compare(fork, &a, &b, &whole.portion(allowance.seconds), progress)
}

/// Tunes every exact knob from the fork's settings. `progress` gets what is known so far.
pub fn tune(fork: &Fork, allowance: &Allowance, progress: &mut dyn FnMut(Tuning)) -> Result<Tuning, Halt> {
    let (whole, start) = (allowance.begin(), fork.settings());
    let exact = || fork.scenario.kind.knobs.iter().filter(|knob| knob.kind == KnobKind::Exact);
    let best_of = |merged: Settings| {
        exact()
            .filter(|knob| knob.applies(&merged))
            .map(|knob| (knob.name.clone(), merged[&knob.name].clone()))
            .collect::<Settings>()
    };
    let mut tuning = Tuning { format: 1, ratio: 1.0, best: best_of(start.clone()), ..Tuning::default() };
    let mut say = |tuning: &Tuning, activity: String| progress(Tuning { activity, ..tuning.clone() });
    say(&tuning, "measuring the start".into());
    let timer = whole.portion(allowance.seconds * 0.55).begin();
    let search = Search { fork, timer: &timer, look_s: allowance.seconds / 200.0 };
    let start_ms = measure_ms(fork, &Settings::new(), search.look_s * 2.0, &timer.portion(allowance.seconds / 4.0))?;
    let Some(start_ms) = start_ms else { return Ok(tuning) };
    tuning.start_ms = Some(start_ms);

    // The defaults are usually good, and the search is far quicker from a fast game.
    let mut changes: Settings = exact()
        .filter(|knob| knob.needs.is_none() && start[&knob.name] != knob.default)
        .map(|knob| (knob.name.clone(), knob.default.clone()))
        .collect();
    if !changes.is_empty() {
        let trial = compare(fork, &Settings::new(), &changes, &timer.portion(search.look_s * 20.0), &mut drop)?;
        changes.retain(|_, _| {
            trial.same_state != Some(false) && trial.estimate.ratio.is_none_or(|ratio| ratio < PROMISING)
        });
    }
    let mut worst = std::collections::HashMap::new();
    for knob in exact().filter(|knob| knob.needs.is_none()) {
        say(&tuning, format!("trying {}", knob.name));
        let mut trials = Vec::new();
        for value in knob.candidates() {
            trials.push((search.with_parameters(with(&changes, &knob.name, &value), |name| name == knob.name)?, value));
        }
        trials.retain(|((_, cost_ms), _)| cost_ms.is_finite());
        trials.sort_by(|((_, a), _), ((_, b), _)| a.total_cmp(b));
        let present = fork.settings_with(&changes);
        for ((proposed, _), _) in
            trials.iter().take_while(|((proposed, _), _)| fork.settings_with(proposed) != present).take(3)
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
    changes = best_of(fork.settings_with(&changes)).into_iter().filter(|(name, value)| start[name] != *value).collect();

    if !changes.is_empty() {
        say(&tuning, "confirming".into());
        let confirmation =
            compare(fork, &Settings::new(), &changes, &whole.portion(whole.remaining_s() * 0.5), &mut drop)?;
        if confirmation.is_clear_win() {
            (tuning.best, tuning.changes, tuning.ratio) =
                (best_of(fork.settings_with(&changes)), changes, confirmation.estimate.ratio.unwrap_or(1.0));
        }
        // The first look was quick, and may have been disturbed.
        tuning.start_ms = confirmation.a.frame.map(|frame| frame.mean_ms).or(tuning.start_ms);
        tuning.confirmation = Some(confirmation);
    }
    say(&tuning, "ranking the techniques".into());
    let start_ms = tuning.start_ms.unwrap_or(start_ms);
    let look_s = search.look_s.min(whole.remaining_s() / (tuning.changes.len() + 2).pow(2) as f64);
    tuning.techniques = waterfall(&Search { fork, timer: &whole, look_s }, &tuning.changes, start_ms)?;
    let frame_ms = tuning.techniques.last().map_or(start_ms, |step| step.frame_ms);
    for knob in exact().filter(|knob| knob.needs.is_none() && !tuning.changes.contains_key(&knob.name)) {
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
    tuning.techniques.iter_mut().for_each(|step| step.worst_alternative = worst.remove(&step.knob));
    Ok(tuning)
}

/// Makes the changes one at a time, always the one that saves most. Savings overlap, so this
/// order is part of what each is said to be worth.
fn waterfall(search: &Search<'_>, changes: &Settings, mut frame_ms: f64) -> Result<Vec<Step>, Halt> {
    let (mut left, mut made, mut steps) = (changes.clone(), Settings::new(), Vec::new());
    while !left.is_empty() {
        let costs =
            left.iter().map(|(name, value)| search.look(&with(&made, name, value))).collect::<Result<Vec<_>, _>>()?;
        let cheapest =
            (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).filter(|&index| costs[index].is_finite());
        let Some((index, (knob, to))) = cheapest.and_then(|index| Some((index, left.shift_remove_index(index)?)))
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
    pub const TITLES: [&str; 5] = ["technique", "change", "saves ms", "frame ms", "worst choice, the rest tuned"];

    /// Its row of a table.
    pub fn cells(&self) -> Vec<String> {
        use crate::format::ms;
        let change =
            if self.from == self.to { format!("stays {}", self.to) } else { format!("{} → {}", self.from, self.to) };
        let worst = self.worst_alternative.as_ref().map(|(value, cost_ms)| format!("{value}: {} ms", ms(*cost_ms)));
        vec![
            self.knob.clone(),
            change,
            if self.from == self.to { String::new() } else { ms(self.saved_ms) },
            ms(self.frame_ms),
            worst.unwrap_or_default(),
        ]
    }
}
