//! The rules of `run --fail-if`, such as `frame.p99_ms>8`.

use anyhow::{anyhow, bail};

use crate::capture::Report;
use crate::spelling::{same_name, suggestion};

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
type Test = fn(&f64, &f64) -> bool;
const TESTS: [(&str, Test); 4] = [
    (">=", f64::ge),
    ("<=", f64::le),
    (">", f64::gt),
    ("<", f64::lt),
];

#[derive(Clone)]
pub(super) struct Rule {
    text: String,
    subject: String,
    figure: &'static str,
    test: Test,
    limit: f64,
}

impl std::str::FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form = || {
            "a rule reads like frame.p99_ms>8, ai.mean_ms>1 or allocations.max>0; quote it, or the shell takes the >"
                .to_owned()
        };
        let ((name, limit), test) = TESTS
            .into_iter()
            .find_map(|(sign, test)| Some((text.rsplit_once(sign)?, test)))
            .ok_or_else(form)?;
        let (subject, figure) = name.rsplit_once('.').ok_or_else(form)?;
        let figure = FIGURES
            .into_iter()
            .find(|known| same_name(known, figure))
            .ok_or_else(|| format!("unknown figure `{figure}`; {}", suggestion(figure, FIGURES)))?;
        let limit = limit
            .trim()
            .parse()
            .ok()
            .filter(|limit: &f64| limit.is_finite())
            .ok_or_else(|| format!("`{limit}` is not a number"))?;
        Ok(Self {
            text: text.into(),
            subject: subject.into(),
            figure,
            test,
            limit,
        })
    }
}

impl Rule {
    /// Says how the report breaks the rule, if it does. A figure that is absent is an error,
    /// never a pass.
    pub fn breach(&self, report: &Report) -> anyhow::Result<Option<String>> {
        use serde_json::json;
        let fixed = [
            ("frame", json!(report.frame)),
            ("optimiser", json!(report.optimiser)),
        ];
        let scopes = report
            .scopes
            .iter()
            .map(|scope| (scope.name.as_str(), json!(scope)));
        let subjects: Vec<_> = fixed
            .into_iter()
            .chain(scopes)
            .chain(
                report
                    .counters
                    .iter()
                    .map(|(name, stats)| (name.as_str(), json!(stats))),
            )
            .collect();
        let named: Vec<_> = subjects
            .iter()
            .filter(|(name, _)| same_name(name, &self.subject))
            .map(|(_, figures)| figures)
            .collect();
        let Some(first) = named.first() else {
            bail!(
                "in the rule `{}`, the run has no `{}`; {}",
                self.text,
                self.subject,
                suggestion(&self.subject, subjects.iter().map(|(name, _)| name))
            );
        };
        let value = named
            .iter()
            .find_map(|figures| figures[self.figure].as_f64())
            .ok_or_else(|| {
                let known = FIGURES
                    .into_iter()
                    .filter(|figure| first[figure].is_number());
                anyhow!(
                    "in the rule `{}`, `{}` has no `{}`; {}",
                    self.text,
                    self.subject,
                    self.figure,
                    suggestion(self.figure, known)
                )
            })?;
        Ok((self.test)(&value, &self.limit)
            .then(|| format!("failed: {} (it is {})", self.text, crate::format::ms(value))))
    }
}
