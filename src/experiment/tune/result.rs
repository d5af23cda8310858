//! What tuning found, as data and in words.

use serde::Serialize;

use crate::experiment::extent::CPU_ONLY;
use crate::experiment::switchback::WHAT_IS_MEASURED;
use crate::experiment::{Comparison, Coverage, describe};
use crate::format::{self, ms};
use crate::knobs::{KnobValues, Value};
use crate::session::Scenario;

/// One bar of the waterfall: a technique, and what changing it saved.
#[derive(Clone, Debug, Serialize)]
pub struct TuningStep {
    /// The name of the technique's knob.
    pub knob: String,
    /// The knob's value at the start.
    pub from: Value,
    /// The knob's best value, which equals `from` if that was best already.
    pub to: Value,
    /// What changing the knob saved, after the steps before this one.
    pub saved_ms: f64,
    /// The frame cost after this step.
    pub frame_ms: f64,
    /// The knob's costliest other value, and what a frame would cost with it and all else at its best.
    pub worst_alternative: Option<(Value, f64)>,
}

impl TuningStep {
    /// The titles of [`cells`](Self::cells).
    pub(crate) const TITLES: [&str; 5] = [
        "technique",
        "change",
        "saves ms",
        "frame ms",
        "worst choice, the rest tuned",
    ];

    /// The step of a technique that stays at `value`.
    pub(super) fn unchanged(knob: &str, value: &Value, frame_ms: f64) -> Self {
        Self {
            knob: knob.into(),
            from: value.clone(),
            to: value.clone(),
            saved_ms: 0.0,
            frame_ms,
            worst_alternative: None,
        }
    }

    /// The step's row of a table.
    pub(crate) fn cells(&self) -> Vec<String> {
        let (change, saving) = if self.from == self.to {
            (format!("stays {}", self.to), String::new())
        } else {
            (format!("{} → {}", self.from, self.to), ms(self.saved_ms))
        };
        let worst = match &self.worst_alternative {
            Some((value, cost_ms)) => format!("{value}: {} ms", ms(*cost_ms)),
            None => String::new(),
        };
        vec![self.knob.clone(), change, saving, ms(self.frame_ms), worst]
    }
}

/// What tuning found, as `tune --json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Tuning {
    /// The version of these fields.
    pub format: u32,
    /// The best value of every exact knob that applies.
    pub best: KnobValues,
    /// Those of the best values that differ from the start.
    pub changes: KnobValues,
    /// The best's frame cost over the start's.
    pub ratio: f64,
    /// The frame cost at the start.
    pub start_ms: Option<f64>,
    /// What each technique is worth, the largest saving first; for a linked program, as they were tried.
    pub techniques: Vec<TuningStep>,
    /// The fresh comparison of the start against what the search proposed.
    pub confirmation: Option<Comparison>,
    /// The ticks that the tuning speaks for, and how many of them the best settings ran.
    pub coverage: Coverage,
    /// Whether no picture was rendered, so that uploading and GPU time are left out.
    pub cpu_only: bool,
    /// What tuning is doing; empty when it is done.
    #[serde(skip)]
    pub activity: String,
    /// Whether the knobs of a game were switched as it played, so that its state was not checked.
    pub was_switched: bool,
    /// A sentence on each technique that could not be tried.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub untried: Vec<String>,
}

impl Tuning {
    /// The present value of [`format`](Self::format).
    pub(in crate::experiment) const FORMAT: u32 = 1;

    /// The outcome, in a sentence.
    pub fn sentence(&self) -> String {
        match &self.confirmation {
            Some(confirmation) if !self.changes.is_empty() => self.confirmed_sentence(confirmation),
            Some(refuted) if self.was_switched => format!(
                "The settings stay: a fresh comparison did not show {} to be surely cheaper.",
                describe(&refuted.b.settings)
            ),
            Some(refuted) => format!(
                "The settings stay: a fresh comparison did not show {} to be surely cheaper, the same game, \
                 and no worse for missed frames.",
                describe(&refuted.b.settings)
            ),
            None if !self.coverage.is_whole() => format!(
                "Inconclusive, so the settings stay: only {} were run. Allow more seconds or choose a range.",
                self.coverage
            ),
            None if self.start_ms.is_none() => {
                "The settings stay: no frame could be measured in the time allowed.".into()
            }
            None => {
                "The settings stay: nothing surely cheaper was found in the time allowed.".into()
            }
        }
    }

    fn confirmed_sentence(&self, confirmation: &Comparison) -> String {
        let at_most = if confirmation.estimate.is_bound {
            "at most "
        } else {
            ""
        };
        let state = if self.was_switched {
            "and whether the game plays the same is not known".into()
        } else {
            format!(
                "with the same state over {} of {} ticks",
                confirmation.ticks_checked, confirmation.coverage.ticks
            )
        };
        format!(
            "Confirmed: {} costs {at_most}{} of the start ({:.1}× faster), {state}.",
            describe(&self.changes),
            format::ratio(self.ratio),
            self.ratio.recip(),
        )
    }

    /// What the tuning covers and what it leaves out, in sentences.
    pub fn coverage_sentences(&self) -> Vec<String> {
        if self.was_switched {
            let mut sentences = self.untried.clone();
            sentences.push(WHAT_IS_MEASURED.into());
            return sentences;
        }
        let mut sentences = Vec::new();
        if self.coverage.is_whole() && self.coverage.ticks > 0 {
            sentences.push(format!("It covers {}.", self.coverage));
        }
        if self.cpu_only {
            sentences.push(CPU_ONLY.into());
        }
        sentences
    }

    /// A copy of `scenario` with the changes made.
    pub fn applied_to(&self, scenario: &Scenario) -> Scenario {
        let mut tuned = Scenario {
            description: format!("{} tuned to {}", scenario.kind.name, describe(&self.best)),
            ..scenario.clone()
        };
        for (name, value) in &self.changes {
            tuned.pin(name, value);
        }
        tuned
    }
}
