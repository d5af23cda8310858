//! What several experiments ask about knobs and their settings.

use crate::knobs::{Knob, KnobKind, KnobValues};
use crate::session::Fork;

/// Writes settings as `a=1, b=2`.
pub(crate) fn describe(settings: &KnobValues) -> String {
    if settings.is_empty() {
        return "the present settings".into();
    }
    let assignments: Vec<_> = settings
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    assignments.join(", ")
}

/// The knobs of the fork's game that leave its state the same.
pub(super) fn exact_knobs(fork: &Fork) -> impl Iterator<Item = &Knob> {
    let knobs = &fork.scenario.kind.knobs;
    knobs.iter().filter(|knob| knob.kind == KnobKind::Exact)
}

/// Whether the fork's log sets the knob `name` after the fork's snapshot.
pub(super) fn is_scheduled(fork: &Fork, name: &str) -> bool {
    fork.future()
        .iter()
        .any(|entry| entry.value_of(name).is_some())
}
