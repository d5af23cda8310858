//! Two profiles side by side. Frames within a run are not independent, so there is no verdict.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Distribution, Profile};
use crate::format::{count, ms};

/// The value of [`Diff::format`].
const FORMAT_VERSION: u32 = 1;
const COLUMNS: [&str; 6] = [
    "scope",
    "old ms",
    "new ms",
    "change",
    "old calls",
    "new calls",
];

/// One scope's figures in the old profile and in the new one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct ScopeDiff {
    /// The scope's name.
    pub name: String,
    /// The scope's inclusive time in the old profile, or `None` if it never ran there.
    pub old_ms: Option<f64>,
    /// The scope's inclusive time in the new profile, or `None` if it never ran there.
    pub new_ms: Option<f64>,
    /// How many times the scope was called in the old profile.
    pub old_calls: f64,
    /// How many times the scope was called in the new profile.
    pub new_calls: f64,
}

impl ScopeDiff {
    fn change_ms(&self) -> f64 {
        self.new_ms.unwrap_or(0.0) - self.old_ms.unwrap_or(0.0)
    }

    fn row(&self) -> Vec<String> {
        vec![
            self.name.clone(),
            self.old_ms.map(ms).unwrap_or_default(),
            self.new_ms.map(ms).unwrap_or_default(),
            change_cell(self.old_ms, self.new_ms),
            count(self.old_calls),
            count(self.new_calls),
        ]
    }
}

/// The differences between an old profile and a new one, as `diff --json` prints them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Diff {
    /// The version of these fields.
    pub format: u32,
    /// Whether the scopes' figures are means a frame. They are totals if either profile marks no frames.
    pub per_frame: bool,
    /// The cost of the old profile's frames.
    pub old_frame: Option<Distribution>,
    /// The cost of the new profile's frames.
    pub new_frame: Option<Distribution>,
    /// The scopes of either profile, the largest change first.
    pub scopes: Vec<ScopeDiff>,
}

impl Diff {
    /// Compares two profiles, matching their scopes by name.
    pub(crate) fn between(old: &Profile, new: &Profile) -> Self {
        let per_frame = !old.is_unframed && !new.is_unframed;
        let divisor_of = |profile: &Profile| {
            if per_frame {
                profile.frames.len().max(1) as f64
            } else {
                1.0
            }
        };
        let mut by_name = IndexMap::<String, ScopeDiff>::new();

        let old_typical = old.typical();
        let old_divisor = divisor_of(&old_typical);
        for stats in old_typical.scope_stats() {
            let scope = entry_for(&mut by_name, stats.name);
            scope.old_ms = Some(stats.total_ms / old_divisor);
            scope.old_calls = stats.count as f64 / old_divisor;
        }

        let new_typical = new.typical();
        let new_divisor = divisor_of(&new_typical);
        for stats in new_typical.scope_stats() {
            let scope = entry_for(&mut by_name, stats.name);
            scope.new_ms = Some(stats.total_ms / new_divisor);
            scope.new_calls = stats.count as f64 / new_divisor;
        }

        let mut scopes: Vec<ScopeDiff> = by_name.into_values().collect();
        scopes.sort_by(|a, b| b.change_ms().abs().total_cmp(&a.change_ms().abs()));
        Self {
            format: FORMAT_VERSION,
            per_frame,
            old_frame: old.frame_stats(),
            new_frame: new.frame_stats(),
            scopes,
        }
    }

    /// A caption for the table, which says what its figures are and that they are no verdict.
    pub(crate) fn sentence(&self) -> String {
        let unit = if self.per_frame {
            "Means a frame"
        } else {
            "Totals"
        };
        format!(
            "{unit}. Two runs differ by chance too, so this is a description; `compare` gives a verdict."
        )
    }

    /// The rows of a table: a header, the frame's figures, and then one row for each scope.
    pub(crate) fn table(&self) -> impl Iterator<Item = Vec<String>> {
        let mut first_rows = vec![COLUMNS.map(String::from).into()];
        if let Some(old) = self.old_frame
            && let Some(new) = self.new_frame
        {
            first_rows.push(frame_row("(frame, mean)", old.mean_ms, new.mean_ms));
            first_rows.push(frame_row("(frame, p99)", old.p99_ms, new.p99_ms));
            first_rows.push(frame_row("(frame, max)", old.max_ms, new.max_ms));
        }
        first_rows
            .into_iter()
            .chain(self.scopes.iter().map(ScopeDiff::row))
    }
}

/// The entry of the scope `name`, which is added with no figures if it is new.
fn entry_for(by_name: &mut IndexMap<String, ScopeDiff>, name: String) -> &mut ScopeDiff {
    by_name.entry(name.clone()).or_insert(ScopeDiff {
        name,
        ..ScopeDiff::default()
    })
}

/// The row of one of the frame's figures. Its cells for calls are empty.
fn frame_row(name: &str, old_ms: f64, new_ms: f64) -> Vec<String> {
    let change = change_cell(Some(old_ms), Some(new_ms));
    vec![
        name.into(),
        ms(old_ms),
        ms(new_ms),
        change,
        String::new(),
        String::new(),
    ]
}

/// The change in per cent, or a word for a scope that only one profile has.
fn change_cell(old_ms: Option<f64>, new_ms: Option<f64>) -> String {
    match (old_ms, new_ms) {
        (None, _) => "new".into(),
        (_, None) => "gone".into(),
        (Some(old), Some(new)) if old > 0.0 => format!("{:+.1}%", (new / old - 1.0) * 100.0),
        _ => String::new(),
    }
}
