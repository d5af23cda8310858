//! What an optimiser decided, and how that is put into words.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Lever, Timings};

/// A scope is named as the cause of an overrun if it took more than this share of the frame.
const SHARE_TO_BLAME: f64 = 0.25;

/// The levels that a strategy wants, and why.
pub(super) struct Proposal {
    pub levels: Vec<usize>,
    pub reason: String,
}

/// One lever's move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The lever's position among the levers.
    pub lever: usize,
    /// The lever's new level.
    pub level: usize,
    text: String,
}

impl Change {
    /// Lists a change for each of the `levers` whose level differs between `from` and `to`.
    pub(super) fn between(levers: &[Lever], from: &[usize], to: &[usize]) -> Vec<Self> {
        let mut changes = Vec::new();
        for (index, lever) in levers.iter().enumerate() {
            if from[index] == to[index] {
                continue;
            }
            let old_label = &lever.labels[from[index]];
            let new_label = &lever.labels[to[index]];
            changes.push(Self {
                lever: index,
                level: to[index],
                text: format!("{} {old_label} → {new_label}", lever.name),
            });
        }
        changes
    }
}

/// What an optimiser did and why. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// How many frames had been observed before the one that prompted the decision.
    pub frame: u64,
    /// The levers that were moved. There are none when no lever could help.
    pub changes: Vec<Change>,
    /// What the optimiser saw, in words.
    pub reason: String,
    /// What the optimiser expected to save; negative when it restored quality.
    pub expected_ms: f64,
    /// What the decision saved, once that has been measured.
    pub saved_ms: Option<f64>,
}

impl fmt::Display for Decision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = &self.reason;
        if self.changes.is_empty() {
            return write!(formatter, "no knob can help, so quality stays: {reason}");
        }

        let changes: Vec<_> = self
            .changes
            .iter()
            .map(|change| change.text.as_str())
            .collect();
        write!(formatter, "{}: {reason}", changes.join(", "))?;

        if self.expected_ms < 0.0 {
            let expected = format_ms(-self.expected_ms);
            write!(formatter, "; expected to add {expected}")?;
            if let Some(saved_ms) = self.saved_ms {
                write!(formatter, ", added {}", format_ms(-saved_ms))?;
            }
        } else {
            let expected = format_ms(self.expected_ms);
            write!(formatter, "; expected to save {expected}")?;
            if let Some(saved_ms) = self.saved_ms {
                write!(formatter, ", saved {}", format_ms(saved_ms))?;
            }
        }
        Ok(())
    }
}

/// Writes a time without its unit, to two decimals below a millisecond and to one above.
pub(super) fn format_ms(ms: f64) -> String {
    /// A smaller time rounds to zero, which must not be written with a minus sign.
    const SMALLEST_SHOWN_MS: f64 = 0.005;

    if ms.abs() < SMALLEST_SHOWN_MS {
        "0.00".into()
    } else if ms.abs() < 1.0 {
        format!("{ms:.2}")
    } else {
        format!("{ms:.1}")
    }
}

/// Says how long a frame took against its budget, and names its slowest scope if that was much of
/// it.
pub(super) fn describe_overrun(timings: &Timings<'_>) -> String {
    let frame = format!(
        "the frame took {} ms of {}",
        format_ms(timings.cost_ms()),
        format_ms(timings.budget_ms)
    );

    let scopes = timings.scopes.iter();
    let slowest = scopes.max_by(|(_, a_ms), (_, b_ms)| a_ms.total_cmp(b_ms));
    match slowest {
        Some(&(scope, ms)) if ms > timings.cost_ms() * SHARE_TO_BLAME => {
            format!("{frame}, {} in {scope}", format_ms(ms))
        }
        _ => frame,
    }
}
