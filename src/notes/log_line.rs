//! One record of `log` or `tracing`.

use serde::{Deserialize, Serialize};

const MOST_CHARACTERS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LogLine {
    /// How many ticks had run once this one was over. In a linked program it is the frame's index.
    pub(crate) tick: u64,
    /// The position in the running order of the hosted game's system that wrote it.
    pub(crate) system: Option<usize>,
    /// The name of that system, or else of the module.
    pub(crate) source: String,
    pub(crate) level: String,
    pub(crate) text: String,
}

impl LogLine {
    /// A line that has not been given its moment yet.
    pub(crate) fn of(record: &log::Record<'_>) -> Self {
        let text = record.args().to_string();
        Self {
            tick: 0,
            system: None,
            source: record.target().into(),
            level: record.level().as_str().to_lowercase(),
            text: text.chars().take(MOST_CHARACTERS).collect(),
        }
    }

    /// The line that stands for those beyond a limit.
    pub(crate) fn left_out() -> Self {
        Self {
            tick: 0,
            system: None,
            source: "framelab".into(),
            level: "warn".into(),
            text: "further lines are left out".into(),
        }
    }
}
