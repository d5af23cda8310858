use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::Value;
use crate::spelling::{same_name, suggestion};

/// The values that a knob takes.
#[derive(Clone, Debug)]
pub enum Domain {
    /// `none`, or the path of a file that this accepts.
    File(fn(&std::path::Path) -> Result<(), String>),
    /// One of a list.
    Choice(Vec<Value>),
    /// A number in a range, or one of a few words.
    Range {
        /// The lowest and highest.
        limits: RangeInclusive<f64>,
        /// Whether fractions are refused.
        whole: bool,
        /// Such as `auto`.
        words: &'static [&'static str],
    },
}

impl Domain {
    /// The list of a choice; empty for a range.
    pub fn choices(&self) -> &[Value] {
        match self {
            Self::Choice(choices) => choices,
            Self::Range { .. } | Self::File(_) => &[],
        }
    }

    pub(in crate::engine) fn check(&self, typed: &Value) -> Result<Value, String> {
        let (text, number) = (typed.to_string(), typed.as_number());
        match self {
            Self::File(_) if text.is_empty() || same_name(&text, "none") => Ok("none".into()),
            Self::File(accept) => accept(text.as_ref()).map(|()| Value::Text(text)),
            Self::Choice(choices) => {
                let is_meant = |choice: &&Value| match choice {
                    Value::Flag(true) => ["true", "on", "yes"]
                        .iter()
                        .any(|word| same_name(word, &text)),
                    Value::Flag(false) => ["false", "off", "no"]
                        .iter()
                        .any(|word| same_name(word, &text)),
                    Value::Text(word) => same_name(word, &text),
                    _ => choice.as_number() == number,
                };
                choices
                    .iter()
                    .find(is_meant)
                    .cloned()
                    .ok_or_else(|| suggestion(&text, choices))
            }
            Self::Range {
                limits,
                whole,
                words,
            } => match number.filter(|number| limits.contains(number)) {
                Some(number) if number.fract() == 0.0 => Ok(Value::Count(number as i64)),
                Some(number) if !whole => Ok(Value::Number(number)),
                _ => words
                    .iter()
                    .find(|word| same_name(word, &text))
                    .map(|&word| word.into())
                    .ok_or_else(|| {
                        format!(
                            "it takes {} from {self}",
                            if *whole { "a whole number" } else { "a number" }
                        )
                    }),
            },
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = match self {
            Self::File(_) => vec!["a file, or none".into()],
            Self::Choice(choices) => choices.iter().map(Value::to_string).collect(),
            Self::Range { limits, words, .. } => {
                [format!("{} to {}", limits.start(), limits.end())]
                    .into_iter()
                    .chain(words.iter().map(|word| format!("or {word}")))
                    .collect()
            }
        };
        formatter.write_str(&parts.join(", "))
    }
}

/// The values of a field of type `T`: a range of `u32` or `f32`, or a list of anything that
/// serialises as a number, a word or a boolean.
pub trait Values<T>: Send + Sync + 'static {
    /// The same values, untyped.
    fn domain(&self) -> Domain;
    /// The field's value for a member of the domain.
    fn decode(&self, value: &Value) -> T;
    /// The member of the domain for a field's value.
    fn encode(&self, field: &T) -> Value;
}

impl Values<u32> for RangeInclusive<u32> {
    fn domain(&self) -> Domain {
        Domain::Range {
            limits: f64::from(*self.start())..=f64::from(*self.end()),
            whole: true,
            words: &[],
        }
    }

    fn decode(&self, value: &Value) -> u32 {
        value
            .as_number()
            .map_or(*self.start(), |number| number as u32)
    }

    fn encode(&self, field: &u32) -> Value {
        (*field).into()
    }
}

impl Values<f32> for RangeInclusive<f32> {
    fn domain(&self) -> Domain {
        let widened = |limit| Value::of(limit).as_number().unwrap_or_default();
        Domain::Range {
            limits: widened(self.start())..=widened(self.end()),
            whole: false,
            words: &[],
        }
    }

    fn decode(&self, value: &Value) -> f32 {
        value
            .as_number()
            .map_or(*self.start(), |number| number as f32)
    }

    fn encode(&self, field: &f32) -> Value {
        if field.fract() == 0.0 {
            Value::Count(*field as i64)
        } else {
            Value::of(field)
        }
    }
}

impl<T: Serialize + Clone + Send + Sync + 'static, const N: usize> Values<T> for [T; N] {
    fn domain(&self) -> Domain {
        Domain::Choice(self.iter().map(Value::of).collect())
    }

    fn decode(&self, value: &Value) -> T {
        self.iter()
            .find(|choice| Value::of(choice) == *value)
            .unwrap_or(&self[0])
            .clone()
    }

    fn encode(&self, field: &T) -> Value {
        Value::of(field)
    }
}
