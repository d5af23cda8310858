//! Names the first thing that differs between two states.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::session::Simulation;

/// Where two runs first differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Difference {
    /// They differ after this many ticks, and agreed before.
    pub tick: u64,
    /// The last tick known to agree, if there was no time to narrow it down to one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_agreement: Option<u64>,
    /// The pool, if it is in one.
    pub pool: Option<String>,
    /// The entity's handle.
    pub entity: Option<String>,
    /// The path of the field.
    pub field: Option<String>,
    /// Its value in A.
    pub a: Value,
    /// Its value in B.
    pub b: Value,
}

impl Difference {
    pub(super) fn between(a: &mut Simulation, b: &mut Simulation) -> Self {
        let (tick, kind) = (a.tick(), a.kind.clone());
        for (index, (name, _)) in kind
            .pools
            .iter()
            .enumerate()
            .filter(|(_, (_, is_state))| *is_state)
        {
            let (ours, theirs) = (a.world.pool(index), b.world.pool(index));
            let [our_len, their_len] = [&ours, &theirs].map(|pool| pool.stats().live);
            let in_pool = Self {
                tick,
                pool: Some((*name).into()),
                ..Self::default()
            };
            if let Some(row) =
                (0..our_len.min(their_len)).find(|&row| ours.row_hash(row) != theirs.row_hash(row))
            {
                return Self {
                    entity: Some(ours.handle(row).to_string()),
                    ..in_pool
                }
                .at_first_of(&ours.fields(row), &theirs.fields(row));
            } else if our_len != their_len {
                return Self {
                    field: Some("live".into()),
                    a: our_len.into(),
                    b: their_len.into(),
                    ..in_pool
                };
            }
        }
        Self {
            tick,
            ..Self::default()
        }
        .at_first_of(&a.world.state(), &b.world.state())
    }

    fn at_first_of(self, a: &Value, b: &Value) -> Self {
        let inner = match (a, b) {
            (Value::Object(a), Value::Object(b)) => a.iter().find_map(|(key, a)| {
                b.get(key)
                    .filter(|&b| a != b)
                    .map(|b| (format!(".{key}"), a, b))
            }),
            (Value::Array(a), Value::Array(b)) => a
                .iter()
                .zip(b)
                .enumerate()
                .find(|(_, (a, b))| a != b)
                .map(|(index, (a, b))| (format!("[{index}]"), a, b)),
            _ => None,
        };
        let brief = |value: &Value| {
            value.as_array().map_or_else(
                || value.clone(),
                |items| format!("{} items", items.len()).into(),
            )
        };
        match inner {
            Some((step, a, b)) => Self {
                field: Some(
                    (self.field.unwrap_or_default() + &step)
                        .trim_start_matches('.')
                        .into(),
                ),
                ..self
            }
            .at_first_of(a, b),
            None if a == b => self,
            None => Self {
                a: brief(a),
                b: brief(b),
                ..self
            },
        }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last_agreement {
            Some(agreed) => write!(formatter, "between ticks {} and {}", agreed + 1, self.tick)?,
            None => write!(formatter, "at tick {}", self.tick)?,
        }
        for (label, part) in [
            ("pool", &self.pool),
            ("entity", &self.entity),
            ("field", &self.field),
        ] {
            part.iter()
                .try_for_each(|part| write!(formatter, ", {label} {part}"))?;
        }
        if self.field.is_some() {
            write!(formatter, ": {} in A, {} in B", self.a, self.b)
        } else {
            Ok(())
        }
    }
}
