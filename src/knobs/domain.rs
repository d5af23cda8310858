//! The set of values that a knob takes, and how a typed value is matched against it.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::value::Value;
use crate::spelling::{same_name, suggestion};

/// The values that a knob takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Domain {
    /// The path of a file, or `none`.
    File,
    /// One of a list.
    Choice(Vec<Value>),
    /// A number in a range, or one of a few words.
    Range {
        /// The lowest and the highest number.
        limits: RangeInclusive<f64>,
        /// Whether fractions are refused.
        whole: bool,
        /// The words that may stand in place of a number, such as `auto`.
        words: Vec<String>,
    },
}

impl Domain {
    /// The value of a file knob that names no file.
    pub(crate) const NO_FILE: &str = "none";

    /// The list to choose from, which is empty for a range or a file.
    pub fn choices(&self) -> &[Value] {
        match self {
            Self::Choice(choices) => choices,
            Self::Range { .. } | Self::File => &[],
        }
    }

    /// Returns the member that the user means by `typed`, or says what is expected instead.
    pub(crate) fn check(&self, typed: &Value) -> Result<Value, String> {
        let text = typed.to_string();
        match self {
            Self::File if text.is_empty() || same_name(&text, Self::NO_FILE) => {
                Ok(Self::NO_FILE.into())
            }
            Self::File => Ok(Value::Text(text)),
            Self::Choice(choices) => match choices.iter().find(|choice| means(typed, choice)) {
                Some(choice) => Ok(choice.clone()),
                None => Err(suggestion(&text, choices)),
            },
            Self::Range {
                limits,
                whole,
                words,
            } => {
                if let Some(number) = typed.as_number()
                    && limits.contains(&number)
                {
                    if number.fract() == 0.0 {
                        return Ok(Value::Count(number as i64));
                    }
                    if !whole {
                        return Ok(Value::Number(number));
                    }
                }
                if let Some(word) = words.iter().find(|word| same_name(word, &text)) {
                    return Ok(Value::Text(word.clone()));
                }
                let expected = if *whole { "a whole number" } else { "a number" };
                Err(format!("it takes {expected} from {self}"))
            }
        }
    }
}

/// Whether `typed` is one of the ways in which people write `choice`.
fn means(typed: &Value, choice: &Value) -> bool {
    let text = typed.to_string();
    let is_any_of = |words: [&str; 3]| words.iter().any(|word| same_name(word, &text));
    match choice {
        Value::Flag(true) => is_any_of(["true", "on", "yes"]),
        Value::Flag(false) => is_any_of(["false", "off", "no"]),
        Value::Text(word) => same_name(word, &text),
        Value::Count(_) | Value::Number(_) => choice.as_number() == typed.as_number(),
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File => formatter.write_str("a file, or none"),
            Self::Choice(choices) => {
                let names: Vec<String> = choices.iter().map(Value::to_string).collect();
                formatter.write_str(&names.join(", "))
            }
            Self::Range { limits, words, .. } => {
                write!(formatter, "{} to {}", limits.start(), limits.end())?;
                for word in words {
                    write!(formatter, ", or {word}")?;
                }
                Ok(())
            }
        }
    }
}
