//! The claims that `check` tests, and how each held up.

use std::fmt;

use serde::Serialize;

use crate::knobs::Value;

/// Something that `check` tests a game for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Claim {
    /// A second run is the same as the first.
    Determinism,
    /// A run that keeps going back to snapshots is the same.
    Rewind,
    /// A run with this knob at this value is the same.
    Exact(String, Value),
    /// The game's invariants hold after every system. It is listed only if one does not, or time ran out.
    Invariants,
    /// The state has no NaN in it. It is listed only if it has, and is then a warning.
    #[serde(rename = "no_nan")]
    NoNan,
}

impl Claim {
    /// The claim, in words.
    fn statement(&self) -> String {
        match self {
            Self::Determinism => "a second run gives the same states".into(),
            Self::Rewind => "going back to a snapshot gives the same future".into(),
            Self::Exact(knob, value) => format!("{knob}={value} leaves the state the same"),
            Self::Invariants => "the invariants hold".into(),
            Self::NoNan => "the state has no NaN".into(),
        }
    }

    /// What to look for if the claim is false.
    fn advice(&self) -> &'static str {
        match self {
            Self::Determinism => {
                "Look for the order of a HashMap or HashSet, a clock, or a generator or counter that is not a \
                 field of the game. Timings, inspectors and exports still work; rewind, replay, the same-game \
                 check of compare, and tune cannot be trusted."
            }
            Self::Rewind => {
                "Look for state that Clone does not copy: behind an Arc, or kept in `Scratch` from tick to tick. \
                 Timings, inspectors, exports and replay still work; rewind, compare and tune cannot be trusted."
            }
            Self::Exact(..) => {
                "Look for a rule that depends on an order, such as that of collision pairs, or declare the knob approximate."
            }
            Self::Invariants | Self::NoNan => {
                "The second half of the run has keys pressed at random."
            }
        }
    }
}

/// How one claim held up.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// The claim that was tested.
    pub claim: Claim,
    /// How many ticks agreed.
    pub ticks_checked: u64,
    /// If the claim is false: the state differs after this many ticks, and this system made it so.
    pub fault: Option<(u64, &'static str)>,
    /// If the run that tests the claim could not go on: when and why.
    pub stopped: Option<String>,
    /// For a NaN or a broken invariant: when it came, and in what.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<String>,
}

impl Finding {
    /// Whether the claim is false, or the run that tests it stopped.
    pub fn has_failed(&self) -> bool {
        let breaks_invariant = self.claim == Claim::Invariants && self.found.is_some();
        self.fault.is_some() || self.stopped.is_some() || breaks_invariant
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let claim = self.claim.statement();
        if let Some((tick, system)) = self.fault {
            let advice = self.claim.advice();
            write!(
                formatter,
                "FAILED: {claim}. They differ at tick {tick}, in `{system}`. {advice}"
            )
        } else if let Some(found) = &self.found {
            let outcome = if self.has_failed() {
                "FAILED"
            } else {
                "WARNING"
            };
            let advice = self.claim.advice();
            write!(
                formatter,
                "{outcome}: it is not so that {claim}. {found} {advice}"
            )
        } else if let Some(stopped) = &self.stopped {
            write!(formatter, "FAILED: {claim}. {stopped}")
        } else if self.ticks_checked == 0 {
            write!(formatter, "not checked, for want of time: {claim}")
        } else {
            write!(formatter, "ok, over {} ticks: {claim}", self.ticks_checked)
        }
    }
}
