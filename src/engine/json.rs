//! Turns state into JSON, for the inspectors and for naming a difference.

use serde::Serialize;

/// `value` as JSON, or null if it cannot be serialised.
///
/// It goes by way of text, because `serde_json::to_value` shows `0.1_f32` as 0.10000000149 and
/// refuses the 128-bit state of a random stream.
pub(super) fn to_json<T: Serialize>(value: &T) -> serde_json::Value {
    serde_json::to_string(value)
        .and_then(|text| serde_json::from_str(&text))
        .unwrap_or_default()
}
