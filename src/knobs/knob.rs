//! The declaration of one knob.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::domain::Domain;
use super::value::Value;
use crate::optimiser::Lever;

/// A range is cut into this many steps for the values worth trying.
const CANDIDATE_STEPS: u32 = 8;
/// A range whose ends differ by more than this factor is stepped through logarithmically.
const WIDE_RANGE_FACTOR: f64 = 30.0;
/// Candidates above this are rounded, even where fractions are allowed.
const LARGEST_FRACTIONAL_CANDIDATE: f64 = 8.0;

/// Finding this out reads files, and the window asks in every frame.
static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// What turning a knob can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum KnobKind {
    /// How much there is to do.
    Workload,
    /// The cost, and never the state.
    Exact,
    /// The cost, and perhaps the state.
    Approximate,
    /// The cost and the picture, and never the state.
    Quality,
    /// How the session paces frames and holds its budget.
    Pacing,
    /// Whether and how often a system runs.
    Schedule,
}

/// One setting of a game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Knob {
    /// The name that the window, `--set` and presets use.
    pub name: String,
    /// One line on what the knob does.
    pub help: String,
    /// What turning the knob can change.
    pub kind: KnobKind,
    /// The values that the knob takes.
    pub domain: Domain,
    /// The value that the knob has unless it is set.
    pub default: Value,
    /// Another knob, and the value that it must have for this one to have an effect.
    pub needs: Option<(String, Value)>,
    /// Whether the knob changes how the picture is made.
    pub draws: bool,
    /// What an optimiser needs to know, if the values are levels of quality.
    pub lever: Option<Lever>,
    /// The factor by which the burst button multiplies the knob.
    pub burst: Option<f64>,
    /// The value that gives a recording from before the knob existed the game that it had, if that
    /// is not the default.
    pub before_it_existed: Option<Value>,
}

impl Knob {
    /// The values worth trying: every choice, or a few spread over a range.
    pub fn candidates(&self) -> Vec<Value> {
        let Domain::Range {
            limits,
            whole,
            words,
        } = &self.domain
        else {
            return self.domain.choices().to_vec();
        };
        let highest = if self.name == "threads" {
            limits.end().min(*CORES as f64)
        } else {
            *limits.end()
        };
        let range = *limits.start()..=highest;

        let mut values = Vec::new();
        for step in 0..=CANDIDATE_STEPS {
            let number = point_in(&range, f64::from(step) / f64::from(CANDIDATE_STEPS));
            let is_large =
                number > LARGEST_FRACTIONAL_CANDIDATE && limits.contains(&number.round());
            if *whole || is_large {
                values.push(Value::Count(number.round() as i64));
            } else {
                values.push(Value::Number(number));
            }
        }
        values.extend(words.iter().cloned().map(Value::Text));
        values.dedup();
        values
    }

    /// The value during a burst that starts from `usual`.
    pub(crate) fn bursting(&self, usual: &Value) -> Value {
        if let Domain::Range { limits, .. } = &self.domain
            && let Some(usual) = usual.as_number()
            && let Some(factor) = self.burst
        {
            return Value::Count((usual * factor).min(*limits.end()) as i64);
        }
        usual.clone()
    }

    /// Says in words which setting the knob needs in order to have an effect.
    #[cfg(feature = "workbench")]
    pub(crate) fn why_idle(&self) -> Option<String> {
        let (name, value) = self.needs.as_ref()?;
        Some(format!(
            "`{}` has no effect unless {name}={value}",
            self.name
        ))
    }

    /// Whether all that the knob changes is the GPU's work.
    #[cfg(feature = "workbench")]
    pub(crate) fn only_relieves_gpu(&self) -> bool {
        self.lever
            .as_ref()
            .is_some_and(|lever| lever.scopes == [Lever::GPU])
    }

    /// Whether the knob has any effect under `settings`.
    pub fn applies(&self, settings: &IndexMap<String, Value>) -> bool {
        match &self.needs {
            Some((name, value)) => settings.get(name) == Some(value),
            None => true,
        }
    }
}

/// The number that lies `share` of the way through a range.
fn point_in(range: &RangeInclusive<f64>, share: f64) -> f64 {
    let low = *range.start();
    let high = *range.end();
    if low > 0.0 && high / low > WIDE_RANGE_FACTOR {
        low * (high / low).powf(share)
    } else {
        low + (high - low) * share
    }
}
