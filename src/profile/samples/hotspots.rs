//! The functions, lines and scopes that a profile's samples fell in.

use indexmap::IndexMap;
use serde::Serialize;

use super::StackTotals;
use crate::format::percent;
use crate::profile::{Name, Profile};

/// One function's part of the samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FunctionShare {
    /// The function's name.
    pub name: String,
    /// The function's source file.
    pub file: Option<String>,
    /// The share of the samples in which the function was innermost, from 0 to 1.
    pub self_share: f64,
    /// The share in which it was anywhere on the stack. Recursion counts once.
    pub total_share: f64,
}

/// One line's part of the samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LineShare {
    /// The name of the function that the line is in.
    pub function: String,
    /// The line's source file.
    pub file: Option<String>,
    /// The line's number, from 1.
    pub line: u32,
    /// The share of the samples in which the line itself was running, from 0 to 1.
    pub self_share: f64,
    /// The share in which the line or what it calls was running.
    pub total_share: f64,
}

/// One scope's part of the samples.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScopeShare {
    /// The scope's name.
    pub name: String,
    /// The share of the samples for which this was the innermost open scope, from 0 to 1.
    pub share: f64,
}

/// Where a profile's samples fell. Each list has the costliest first.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hotspots {
    /// How many samples there are.
    pub samples: u64,
    /// Every function that is in a sample.
    pub functions: Vec<FunctionShare>,
    /// Every line that is in a sample.
    pub lines: Vec<LineShare>,
    /// Every scope that a sample is filed under.
    pub sampled_scopes: Vec<ScopeShare>,
    /// How far chance moves a share at the most, 19 times in 20.
    #[serde(skip)]
    pub margin: f64,
    /// What to do about a program without line tables.
    #[serde(skip)]
    pub hint: Option<&'static str>,
}

impl Profile {
    /// Adds up the samples of all threads. `None` if there are no samples.
    pub fn hotspots(&self) -> Option<Hotspots> {
        self.samples().next()?;
        let totals = StackTotals::of(self.samples());
        Some(Hotspots {
            samples: totals.sample_count,
            functions: function_shares(&totals),
            lines: line_shares(&totals),
            sampled_scopes: self.scope_shares(),
            margin: totals.margin(),
            hint: totals.line_tables_hint(),
        })
    }

    /// The share of the samples that is filed under each scope, the largest first.
    pub(crate) fn scope_shares(&self) -> Vec<ScopeShare> {
        let mut weights = IndexMap::<Name, f64>::new();
        let mut all_weight = 0.0;
        for sample in self.samples() {
            all_weight += sample.weight();
            if let Some(scope) = sample.scope {
                *weights.entry(scope).or_default() += sample.weight();
            }
        }
        weights.sort_by(|_, a, _, b| b.total_cmp(a));
        let share_of = |(scope, weight): (Name, f64)| ScopeShare {
            name: self.names[scope].into(),
            share: weight / all_weight,
        };
        weights.into_iter().map(share_of).collect()
    }
}

fn function_shares(totals: &StackTotals) -> Vec<FunctionShare> {
    let mut shares = Vec::new();
    for (function, weight) in totals.functions.iter().zip(totals.by_function()) {
        shares.push(FunctionShare {
            name: function.name.clone(),
            file: function.file.clone(),
            self_share: totals.share(weight.own),
            total_share: totals.share(weight.total),
        });
    }
    shares.sort_by(|a, b| {
        let by_self = b.self_share.total_cmp(&a.self_share);
        by_self.then(b.total_share.total_cmp(&a.total_share))
    });
    shares
}

fn line_shares(totals: &StackTotals) -> Vec<LineShare> {
    let mut shares = Vec::new();
    for ((function, line), weight) in totals.by_line() {
        if line == 0 {
            continue;
        }
        let function = &totals.functions[function];
        shares.push(LineShare {
            function: function.name.clone(),
            file: function.file.clone(),
            line,
            self_share: totals.share(weight.own),
            total_share: totals.share(weight.total),
        });
    }
    shares.sort_by(|a, b| {
        let by_self = b.self_share.total_cmp(&a.self_share);
        by_self.then(b.total_share.total_cmp(&a.total_share))
    });
    shares
}

/// A table has rows for this many functions, and for as many lines.
const ROWS: usize = 20;

impl Hotspots {
    /// Says how many samples there are, and how far their shares can be trusted.
    pub fn sentence(&self) -> String {
        format!(
            "{} samples, so chance moves a share by up to {:.1} points",
            self.samples,
            self.margin * 100.0
        )
    }

    /// The costliest functions, as rows of cells under a header.
    pub(crate) fn function_table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![["function", "self", "total"].map(String::from).into()];
        for function in self.functions.iter().take(ROWS) {
            rows.push(vec![
                function.name.clone(),
                percent(function.self_share),
                percent(function.total_share),
            ]);
        }
        rows
    }

    /// The costliest lines, as rows of cells under a header.
    pub(crate) fn line_table(&self) -> Vec<Vec<String>> {
        let mut rows = vec![["line", "self", "total"].map(String::from).into()];
        for line in self.lines.iter().take(ROWS) {
            let file = line.file.as_deref().unwrap_or(&line.function);
            rows.push(vec![
                format!("{file}:{}", line.line),
                percent(line.self_share),
                percent(line.total_share),
            ]);
        }
        rows
    }
}
