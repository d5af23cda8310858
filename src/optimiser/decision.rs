use std::fmt;

use super::{Lever, Timings};

/// One lever's move.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// Its position among the levers.
    pub lever: usize,
    /// Its new level.
    pub level: usize,
    text: String,
}

impl Change {
    pub(super) fn new(index: usize, lever: &Lever, from: usize, to: usize) -> Self {
        Self {
            lever: index,
            level: to,
            text: format!(
                "{} {} → {}",
                lever.name, lever.labels[from], lever.labels[to]
            ),
        }
    }
}

/// What an optimiser did and why. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// How many frames had been observed before the one that prompted it.
    pub frame: u64,
    /// Empty when no lever could help.
    pub changes: Vec<Change>,
    /// What it saw.
    pub reason: String,
    /// What it expected to save; negative when it restored quality.
    pub expected_ms: f64,
    /// What it saved, once that has been measured.
    pub saved_ms: Option<f64>,
}

impl fmt::Display for Decision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.changes.is_empty() {
            return write!(
                formatter,
                "no knob can help, so quality stays: {}",
                self.reason
            );
        }
        let changes: Vec<_> = self
            .changes
            .iter()
            .map(|change| change.text.as_str())
            .collect();
        let (verb, past, sign) = if self.expected_ms < 0.0 {
            ("add", "added", -1.0)
        } else {
            ("save", "saved", 1.0)
        };
        write!(
            formatter,
            "{}: {}; expected to {verb} {}",
            changes.join(", "),
            self.reason,
            figure(self.expected_ms * sign)
        )?;
        self.saved_ms.map_or(Ok(()), |saved_ms| {
            write!(formatter, ", {past} {}", figure(saved_ms * sign))
        })
    }
}

pub(super) fn figure(ms: f64) -> String {
    format!(
        "{:.*}",
        if ms.abs() < 1.0 { 2 } else { 1 },
        if ms.abs() < 0.005 { 0.0 } else { ms }
    )
}

pub(super) fn helpless(timings: &Timings<'_>) -> String {
    let frame = format!(
        "the frame took {} ms of {}",
        figure(timings.cost_ms()),
        figure(timings.budget_ms)
    );
    match timings
        .scopes
        .iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .filter(|(_, ms)| ms * 4.0 > timings.cost_ms())
    {
        Some((scope, ms)) => format!("{frame}, {} in {scope}", figure(*ms)),
        None => frame,
    }
}
