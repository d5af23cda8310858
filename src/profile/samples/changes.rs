//! The functions that are cheaper or dearer in one set of samples than in another.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{CallTree, StackTotals, Weight};
use crate::format::ms;
use crate::profile::{Function, Profile};

/// A change is listed if it is this many times what chance does to so many samples. Hundreds of
/// functions are looked at, so the usual two would list some every time.
const LEAST_DEVIATIONS: f64 = 4.0;
/// It must also be this share of the function's time, since the machine's speed wanders.
const LEAST_SHARE: f64 = 0.15;

/// What one function costs itself, without what it calls, on each side.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FunctionChange {
    /// The function's name.
    pub name: String,
    /// The function's source file.
    pub file: Option<String>,
    /// The function's mean time in a frame of A.
    pub a_ms: f64,
    /// The function's mean time in a frame of B.
    pub b_ms: f64,
}

/// The samples of one side.
pub(crate) struct SideSamples {
    pub totals: StackTotals,
    pub tree: CallTree,
    /// For each node of the tree, the time a frame that the same chain of calls takes on the other side.
    pub other_side_ms: Vec<f64>,
    frame_count: usize,
}

impl SideSamples {
    fn of(profile: &Profile) -> Self {
        let totals = StackTotals::of(profile.samples());
        Self {
            tree: CallTree::of(&totals),
            totals,
            other_side_ms: Vec::new(),
            frame_count: profile.frames.len().max(1),
        }
    }

    /// The time a frame that a weight stands for.
    pub(crate) fn ms(&self, weight: f64) -> f64 {
        weight / 1e6 / self.frame_count as f64
    }

    fn times_on(&self, other: &Self) -> Vec<f64> {
        let mut others_nodes = FxHashMap::default();
        for (position, node) in other.tree.nodes.iter().enumerate() {
            others_nodes.insert(
                (node.caller, &other.totals.functions[node.function]),
                position,
            );
        }

        let mut matches: Vec<Option<usize>> = Vec::new();
        for node in &self.tree.nodes {
            let function = &self.totals.functions[node.function];
            let key = match node.caller {
                Some(caller) => matches[caller].map(|caller| (Some(caller), function)),
                None => Some((None, function)),
            };
            matches.push(key.and_then(|key| others_nodes.get(&key).copied()));
        }
        let ms_of = |node: usize| other.ms(other.tree.nodes[node].weight.total);
        matches
            .into_iter()
            .map(|node| node.map_or(0.0, ms_of))
            .collect()
    }
}

/// How the samples of B differ from those of A, over the same ticks.
pub struct FunctionChanges {
    /// The functions whose own time differs by clearly more than chance, the largest change first.
    pub changes: Vec<FunctionChange>,
    /// A and B.
    pub(crate) sides: [SideSamples; 2],
}

impl FunctionChanges {
    pub(crate) fn between(a: &Profile, b: &Profile) -> Self {
        let mut a = SideSamples::of(a);
        let mut b = SideSamples::of(b);
        a.other_side_ms = a.times_on(&b);
        b.other_side_ms = b.times_on(&a);

        let mut weights = IndexMap::<&Arc<Function>, [Weight; 2]>::new();
        for (position, side) in [&a, &b].into_iter().enumerate() {
            for (function, weight) in side.totals.functions.iter().zip(side.totals.by_function()) {
                weights.entry(function).or_default()[position] = weight;
            }
        }

        let mut changes = Vec::new();
        for (function, [in_a, in_b]) in weights {
            let a_ms = a.ms(in_a.own);
            let b_ms = b.ms(in_b.own);
            let deviation_ms = a
                .ms(in_a.own_variance.sqrt())
                .hypot(b.ms(in_b.own_variance.sqrt()));
            let least_ms = f64::max(
                deviation_ms * LEAST_DEVIATIONS,
                a_ms.max(b_ms) * LEAST_SHARE,
            );
            if (b_ms - a_ms).abs() > least_ms {
                changes.push(FunctionChange {
                    name: function.name.clone(),
                    file: function.file.clone(),
                    a_ms,
                    b_ms,
                });
            }
        }
        let size_ms = |change: &FunctionChange| (change.b_ms - change.a_ms).abs();
        changes.sort_by(|one, other| size_ms(other).total_cmp(&size_ms(one)));
        Self {
            changes,
            sides: [a, b],
        }
    }

    /// Says what the changes rest on.
    pub fn sentence(&self) -> String {
        let [a, b] = &self.sides;
        let finding = if self.changes.is_empty() {
            "No function's own time differs by more than chance"
        } else {
            "These functions' own time a frame differs by more than chance"
        };
        format!(
            "{finding}, in {} samples of A and {} of B over {} ticks. They were taken apart from \
             the timed passes.",
            a.totals.sample_count, b.totals.sample_count, a.frame_count
        )
    }

    /// The changes, as rows of cells under a header.
    pub(crate) fn table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![
            ["function", "A ms", "B ms", "in B"]
                .map(String::from)
                .into(),
        ];
        for change in &self.changes {
            let word = if change.b_ms < change.a_ms {
                "cheaper"
            } else {
                "dearer"
            };
            rows.push(vec![
                change.name.clone(),
                ms(change.a_ms),
                ms(change.b_ms),
                word.into(),
            ]);
        }
        rows
    }
}
