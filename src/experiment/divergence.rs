//! Names the first thing that differs between two states.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::engine::PoolId;
use crate::session::Simulation;

/// Where two runs first differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Difference {
    /// The runs differ after this many ticks, and agreed before.
    pub tick: u64,
    /// The last tick known to agree, if there was no time to narrow it down to one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_agreement: Option<u64>,
    /// The pool that holds the difference, if it is in one.
    pub pool: Option<String>,
    /// The handle of the entity that differs.
    pub entity: Option<String>,
    /// The path of the field that differs.
    pub field: Option<String>,
    /// The field's value in A.
    pub a: Value,
    /// The field's value in B.
    pub b: Value,
}

impl Difference {
    /// The first difference between two copies at the same tick: in a pool, or else in the rest of the state.
    pub(super) fn between(a: &mut Simulation, b: &mut Simulation) -> Self {
        let kind = a.kind.clone();
        for pool in kind.pools.iter().filter(|pool| pool.is_state) {
            if let Some(difference) = Self::in_pool(a, b, pool.id, pool.name) {
                return difference;
            }
        }

        let mut difference = Self::at_tick(a.tick());
        difference.find_field(&a.world.state(), &b.world.state());
        difference
    }

    /// A difference of which only the tick is known.
    pub(super) fn at_tick(tick: u64) -> Self {
        Self {
            tick,
            ..Self::default()
        }
    }

    /// The first entity that differs in one pool, or else the number of entities, if that does.
    fn in_pool(a: &mut Simulation, b: &mut Simulation, id: PoolId, name: &str) -> Option<Self> {
        let mut difference = Self::at_tick(a.tick());
        difference.pool = Some(name.into());

        let a_pool = a.world.pool(id);
        let b_pool = b.world.pool(id);
        let a_live = a_pool.stats().live;
        let b_live = b_pool.stats().live;
        let first_row =
            (0..a_live.min(b_live)).find(|&row| a_pool.row_hash(row) != b_pool.row_hash(row));

        if let Some(row) = first_row {
            difference.entity = Some(a_pool.handle(row).to_string());
            difference.find_field(&a_pool.fields(row), &b_pool.fields(row));
        } else if a_live != b_live {
            difference.field = Some("live".into());
            difference.a = a_live.into();
            difference.b = b_live.into();
        } else {
            return None;
        }
        Some(difference)
    }

    /// Descends to the first field in which `a` and `b` differ, and notes its path and its two values.
    fn find_field(&mut self, a: &Value, b: &Value) {
        if let Some((step, a_child, b_child)) = first_differing_child(a, b) {
            let path = self.field.take().unwrap_or_default() + &step;
            self.field = Some(path.trim_start_matches('.').into());
            self.find_field(a_child, b_child);
        } else if a != b {
            self.a = brief(a);
            self.b = brief(b);
        }
    }
}

/// The first member or item that both have and that differs: its step in a path, and its two values.
fn first_differing_child<'a>(a: &'a Value, b: &'a Value) -> Option<(String, &'a Value, &'a Value)> {
    match (a, b) {
        (Value::Object(a_members), Value::Object(b_members)) => {
            for (key, a_child) in a_members {
                if let Some(b_child) = b_members.get(key)
                    && a_child != b_child
                {
                    return Some((format!(".{key}"), a_child, b_child));
                }
            }
            None
        }
        (Value::Array(a_items), Value::Array(b_items)) => {
            let index = a_items.iter().zip(b_items).position(|(a, b)| a != b)?;
            Some((format!("[{index}]"), &a_items[index], &b_items[index]))
        }
        _ => None,
    }
}

/// The value as it is reported: an array is given only by its length.
fn brief(value: &Value) -> Value {
    match value {
        Value::Array(items) => format!("{} items", items.len()).into(),
        _ => value.clone(),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last_agreement {
            Some(agreed) => write!(formatter, "between ticks {} and {}", agreed + 1, self.tick)?,
            None => write!(formatter, "at tick {}", self.tick)?,
        }
        if let Some(pool) = &self.pool {
            write!(formatter, ", pool {pool}")?;
        }
        if let Some(entity) = &self.entity {
            write!(formatter, ", entity {entity}")?;
        }
        if let Some(field) = &self.field {
            write!(
                formatter,
                ", field {field}: {} in A, {} in B",
                self.a, self.b
            )?;
        }
        Ok(())
    }
}
