//! The quality settings that an optimiser may move.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// A quality knob as an optimiser sees it. Level 0 is the cheapest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lever {
    /// The lever's name in decisions.
    pub name: String,
    /// Each level's name in decisions.
    pub labels: Vec<String>,
    /// What each level is worth, 1 at the highest.
    pub worths: Vec<f64>,
    /// A first guess at what the lever's scopes cost at each level, relative to the highest.
    pub costs: Vec<f64>,
    /// The scopes whose cost the lever changes.
    pub scopes: Vec<String>,
    /// Whether the optimiser must leave the lever alone.
    pub locked: bool,
    /// The lowest level that the optimiser may choose.
    pub floor: usize,
}

impl Lever {
    /// The scope that stands for [`Timings::gpu_ms`](super::Timings::gpu_ms).
    pub const GPU: &str = "GPU";

    /// A lever with a worth and a cost for each level.
    ///
    /// # Panics
    /// If there are no levels, or not as many costs as worths.
    pub fn new(name: &str, worths: &[f64], costs: &[f64], scopes: &[&str]) -> Self {
        assert!(
            !worths.is_empty() && worths.len() == costs.len(),
            "`{name}` needs a worth and a cost for each level"
        );
        Self {
            name: name.into(),
            labels: (0..worths.len()).map(|level| level.to_string()).collect(),
            worths: worths.into(),
            costs: costs.into(),
            scopes: scopes.iter().map(|&scope| scope.into()).collect(),
            locked: false,
            floor: 0,
        }
    }

    /// Gives the lever's first levels names, in place of their numbers.
    #[must_use]
    pub fn labelled(mut self, labels: &[impl ToString]) -> Self {
        for (label, given) in self.labels.iter_mut().zip(labels) {
            *label = given.to_string();
        }
        self
    }

    /// The lever's highest level.
    pub fn top(&self) -> usize {
        self.worths.len() - 1
    }

    /// The levels that the optimiser may choose while the lever is at level `present`.
    pub(super) fn allowed(&self, present: usize) -> RangeInclusive<usize> {
        if self.locked {
            present..=present
        } else {
            self.floor.min(self.top())..=self.top()
        }
    }
}

/// The mean worth of `levers` at `levels`, which is 1 if there are none.
pub(super) fn quality(levers: &[Lever], levels: &[usize]) -> f64 {
    let lost: f64 = levers
        .iter()
        .zip(levels)
        .map(|(lever, &level)| 1.0 - lever.worths[level])
        .sum();
    1.0 - lost / levers.len().max(1) as f64
}
