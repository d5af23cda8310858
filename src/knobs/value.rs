//! The value of a knob, without its Rust type.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// The value of a knob.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, a word, true or false")]
pub enum Value {
    /// On or off.
    Flag(bool),
    /// A whole number.
    Count(i64),
    /// Any number.
    Number(f64),
    /// A word or a path.
    Text(String),
}

impl Value {
    /// The number that this value is, or that its text spells.
    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Flag(_) => None,
            Self::Count(count) => Some(*count as f64),
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().replace('_', "").parse().ok(),
        }
    }

    /// A copy that is safe to store. An absolute path, which may hold a user's name, is cut to
    /// its file name.
    #[must_use]
    pub(crate) fn shareable(&self) -> Self {
        if let Self::Text(text) = self
            && Path::new(text).has_root()
            && let Some(file_name) = Path::new(text).file_name()
        {
            return Self::Text(file_name.to_string_lossy().into_owned());
        }
        self.clone()
    }

    /// Converts a field of a game's settings. It goes by way of text, so that `0.9_f32` stays 0.9.
    pub(crate) fn of(field: &impl Serialize) -> Self {
        serde_json::to_string(field)
            .and_then(|text| serde_json::from_str(&text))
            .expect("a knob's values must serialise as numbers, words or booleans")
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(formatter),
            Self::Count(count) => count.fmt(formatter),
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<u32> for Value {
    fn from(count: u32) -> Self {
        Self::Count(count.into())
    }
}
