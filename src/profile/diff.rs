//! Two profiles side by side. Frames within a run are not independent, so there is no verdict.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Distribution, Profile};
use crate::format::{count, ms};

/// One scope in both, the old figure first.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ScopeDiff {
    /// Its name.
    pub name: String,
    /// Its inclusive time in the old one; absent if it never ran.
    pub old_ms: Option<f64>,
    /// The same in the new one.
    pub new_ms: Option<f64>,
    /// Its calls in the old one.
    pub old_calls: f64,
    /// Its calls in the new one.
    pub new_calls: f64,
}

/// What `diff --json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diff {
    /// The version of these fields.
    pub format: u32,
    /// Whether the scopes' figures are means a frame. They are totals if either has no frames.
    pub per_frame: bool,
    /// The old one's frames.
    pub old_frame: Option<Distribution>,
    /// The new one's frames.
    pub new_frame: Option<Distribution>,
    /// The largest change first.
    pub scopes: Vec<ScopeDiff>,
}

impl ScopeDiff {
    fn change_ms(&self) -> f64 {
        self.new_ms.unwrap_or(0.0) - self.old_ms.unwrap_or(0.0)
    }
}

impl Diff {
    /// Matches the scopes by name.
    pub fn between(old: &Profile, new: &Profile) -> Self {
        let (per_frame, mut by_name) = (
            !old.is_unframed && !new.is_unframed,
            IndexMap::<String, ScopeDiff>::new(),
        );
        for (profile, is_new) in [(old.typical(), false), (new.typical(), true)] {
            let frames = if per_frame {
                profile.frames.len().max(1) as f64
            } else {
                1.0
            };
            for scope in profile.scope_stats() {
                let row = by_name.entry(scope.name.clone()).or_insert(ScopeDiff {
                    name: scope.name,
                    ..ScopeDiff::default()
                });
                let (time, calls) = if is_new {
                    (&mut row.new_ms, &mut row.new_calls)
                } else {
                    (&mut row.old_ms, &mut row.old_calls)
                };
                (*time, *calls) = (Some(scope.total_ms / frames), scope.count as f64 / frames);
            }
        }
        let mut scopes: Vec<_> = by_name.into_values().collect();
        scopes.sort_by(|a, b| b.change_ms().abs().total_cmp(&a.change_ms().abs()));
        Self {
            format: 1,
            per_frame,
            old_frame: old.frame_stats(),
            new_frame: new.frame_stats(),
            scopes,
        }
    }

    /// What the table is, and is not.
    pub fn sentence(&self) -> String {
        let unit = if self.per_frame {
            "Means a frame"
        } else {
            "Totals"
        };
        format!(
            "{unit}. Two runs differ by chance too, so this is a description; `compare` gives a verdict."
        )
    }

    /// A header, the frame's figures, then a row a scope.
    pub fn table(&self) -> impl Iterator<Item = Vec<String>> {
        let cells = |name: &str, old: Option<f64>, new: Option<f64>| {
            let change = old
                .zip(new)
                .filter(|(old, _)| *old > 0.0)
                .map(|(old, new)| format!("{:+.1}%", (new / old - 1.0) * 100.0));
            let missing = || {
                if old.is_none() {
                    "new"
                } else if new.is_none() {
                    "gone"
                } else {
                    ""
                }
                .into()
            };
            vec![
                name.into(),
                old.map(ms).unwrap_or_default(),
                new.map(ms).unwrap_or_default(),
                change.unwrap_or_else(missing),
            ]
        };
        let frames = self
            .old_frame
            .zip(self.new_frame)
            .into_iter()
            .flat_map(move |(old, new)| {
                [
                    ("(frame, mean)", old.mean_ms, new.mean_ms),
                    ("(frame, p99)", old.p99_ms, new.p99_ms),
                    ("(frame, max)", old.max_ms, new.max_ms),
                ]
                .map(|(name, old, new)| {
                    [cells(name, Some(old), Some(new)), vec![String::new(); 2]].concat()
                })
            });
        let scopes = self.scopes.iter().map(move |scope| {
            [
                cells(&scope.name, scope.old_ms, scope.new_ms),
                vec![count(scope.old_calls), count(scope.new_calls)],
            ]
            .concat()
        });
        [[
            "scope",
            "old ms",
            "new ms",
            "change",
            "old calls",
            "new calls",
        ]
        .map(String::from)
        .into()]
        .into_iter()
        .chain(frames)
        .chain(scopes)
    }
}
