//! Converting between a typed field of a game's settings and a knob's value.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::domain::Domain;
use super::value::Value;

/// The values of a field of type `T`: a range of `u32` or `f32`, or a list of anything that
/// serialises as a number, a word or a boolean.
pub trait Values<T>: Send + Sync + 'static {
    /// Describes these values without their type.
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
            words: Vec::new(),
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
        let low = Value::of(self.start()).as_number().unwrap_or_default();
        let high = Value::of(self.end()).as_number().unwrap_or_default();
        Domain::Range {
            limits: low..=high,
            whole: false,
            words: Vec::new(),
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
        let chosen = self.iter().find(|choice| Value::of(choice) == *value);
        chosen.unwrap_or(&self[0]).clone()
    }

    fn encode(&self, field: &T) -> Value {
        Value::of(field)
    }
}
