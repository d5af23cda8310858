//! Things that happened in a frame, apart from its scopes.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// Something that happened at one time, such as a knob's change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marker {
    /// When it happened.
    pub time_ns: i64,
    /// What happened.
    pub kind: MarkerKind,
}

/// What a [`Marker`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MarkerKind {
    /// Something that is only ever shown, in these words.
    Text(String),
    /// A pool was full, and allocated room for more entities. Spikes are checked against this.
    PoolGrew {
        /// The pool's name.
        pool: String,
        /// The pool's capacity before.
        from: usize,
        /// The pool's capacity after.
        to: usize,
    },
}

impl Marker {
    /// Says in words what happened. Every file format stores a marker as this text.
    pub fn text(&self) -> Cow<'_, str> {
        match &self.kind {
            MarkerKind::Text(text) => text.into(),
            MarkerKind::PoolGrew { pool, from, to } => {
                format!("pool {pool} grew from {from} to {to}").into()
            }
        }
    }

    /// The marker that a file has stored as `text`.
    #[cfg(feature = "workbench")]
    pub(crate) fn from_stored(time_ns: i64, text: String) -> Self {
        let read_growth = || {
            let (pool, sizes) = text.strip_prefix("pool ")?.rsplit_once(" grew from ")?;
            let (from, to) = sizes.split_once(" to ")?;
            let kind = MarkerKind::PoolGrew {
                pool: pool.into(),
                from: from.parse().ok()?,
                to: to.parse().ok()?,
            };
            Some(Self { time_ns, kind })
        };
        match read_growth() {
            // Another program's text, such as "+1" for 1, must come out as it went in.
            Some(growth) if growth.text() == text => growth,
            _ => Self {
                time_ns,
                kind: MarkerKind::Text(text),
            },
        }
    }
}
