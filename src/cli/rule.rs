//! The rules of `run --fail-if`, such as `frame.p99_ms>8`.

use anyhow::bail;
use serde_json::json;

use crate::capture::Report;
use crate::spelling::{same_name, suggestion};

/// The figures that a rule can name, as the JSON of a report spells them.
const FIGURES: [&str; 16] = [
    "mean_ms",
    "min_ms",
    "p50_ms",
    "p95_ms",
    "p99_ms",
    "max_ms",
    "low_1pct_ms",
    "total_ms",
    "self_ms",
    "count",
    "mean",
    "max",
    "last",
    "missed",
    "quality",
    "changes",
];

/// Compares a figure with a limit.
type Operator = fn(&f64, &f64) -> bool;

/// Each operator with its sign. `>=` comes before `>`, which is a part of it.
const OPERATORS: [(&str, Operator); 4] = [
    (">=", f64::ge),
    ("<=", f64::le),
    (">", f64::gt),
    ("<", f64::lt),
];

const SYNTAX_HELP: &str = "a rule reads like frame.p99_ms>8, ai.mean_ms>1 or allocations.max>0; \
                           quote it, or the shell takes the >";

/// A condition on a report that fails a run, written as `SUBJECT.FIGURE`, a sign and a limit.
#[derive(Clone)]
pub(super) struct Rule {
    /// The rule as it was typed.
    text: String,
    /// `frame`, `optimiser`, or the name of a scope or a counter.
    subject: String,
    figure: &'static str,
    operator: Operator,
    limit: f64,
}

impl std::str::FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (sign, operator) = OPERATORS
            .into_iter()
            .find(|(sign, _)| text.contains(sign))
            .ok_or(SYNTAX_HELP)?;
        let (name, limit) = text.rsplit_once(sign).ok_or(SYNTAX_HELP)?;
        let (subject, figure) = name.rsplit_once('.').ok_or(SYNTAX_HELP)?;
        Ok(Self {
            text: text.into(),
            subject: subject.into(),
            figure: parse_figure(figure)?,
            operator,
            limit: parse_limit(limit)?,
        })
    }
}

fn parse_figure(text: &str) -> Result<&'static str, String> {
    FIGURES
        .into_iter()
        .find(|figure| same_name(figure, text))
        .ok_or_else(|| format!("unknown figure `{text}`; {}", suggestion(text, FIGURES)))
}

fn parse_limit(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(limit) if limit.is_finite() => Ok(limit),
        _ => Err(format!("`{text}` is not a number")),
    }
}

impl Rule {
    /// Says how the report breaks the rule, if it does. A figure that is absent is an error,
    /// never a pass.
    pub(super) fn breach(&self, report: &Report) -> anyhow::Result<Option<String>> {
        let value = self.value_in(report)?;
        if (self.operator)(&value, &self.limit) {
            let shown = crate::format::ms(value);
            Ok(Some(format!("failed: {} (it is {shown})", self.text)))
        } else {
            Ok(None)
        }
    }

    /// Looks up the rule's figure in `report`.
    fn value_in(&self, report: &Report) -> anyhow::Result<f64> {
        let Self {
            text,
            subject,
            figure,
            ..
        } = self;
        let subjects = subjects_of(report);

        // A scope and a counter may share a name.
        let candidates: Vec<&Subject<'_>> = subjects
            .iter()
            .filter(|candidate| same_name(candidate.name, subject))
            .collect();
        let Some(first) = candidates.first() else {
            let hint = suggestion(subject, subjects.iter().map(|known| known.name));
            bail!("in the rule `{text}`, the run has no `{subject}`; {hint}");
        };
        for candidate in &candidates {
            if let Some(value) = candidate.figures[figure].as_f64() {
                return Ok(value);
            }
        }

        let available = FIGURES
            .into_iter()
            .filter(|known| first.figures[known].is_number());
        let hint = suggestion(figure, available);
        bail!("in the rule `{text}`, `{subject}` has no `{figure}`; {hint}")
    }
}

/// A part of a report that a rule can name.
struct Subject<'a> {
    name: &'a str,
    figures: serde_json::Value,
}

/// The frame, the optimiser, and every scope and counter of `report`.
fn subjects_of(report: &Report) -> Vec<Subject<'_>> {
    let mut subjects = vec![
        Subject {
            name: "frame",
            figures: json!(report.frame),
        },
        Subject {
            name: "optimiser",
            figures: json!(report.optimiser),
        },
    ];
    for scope in &report.scopes {
        subjects.push(Subject {
            name: &scope.name,
            figures: json!(scope),
        });
    }
    for (name, stats) in &report.counters {
        subjects.push(Subject {
            name,
            figures: json!(stats),
        });
    }
    subjects
}
