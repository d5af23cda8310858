//! Names the first thing that differs between two states.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::engine::PoolId;
use crate::session::Simulation;
use crate::state::{as_number, show_value};

/// Where two runs first differ.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Difference {
    /// The runs differ after this many ticks, and agreed before.
    pub tick: u64,
    /// The last tick known to agree, if there was no time to narrow it down to one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_agreement: Option<u64>,
    /// For two builds, the system after which they first differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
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
            difference.note_sizes([a_live, b_live]);
        } else {
            return None;
        }
        Some(difference)
    }

    /// Notes that a pool has other numbers of entities.
    pub(super) fn note_sizes(&mut self, [a_live, b_live]: [usize; 2]) {
        self.field = Some("live".into());
        self.a = a_live.into();
        self.b = b_live.into();
    }

    /// Notes the path and the two values of the first field in which `a` and `b` differ.
    fn find_field(&mut self, a: &Value, b: &Value) {
        self.descend(a, b, |a, b| a != b);
    }

    /// As [`find_field`](Self::find_field), among the fields that both have. Says whether there is one.
    pub(super) fn find_shared_field(&mut self, a: &Value, b: &Value) -> bool {
        self.descend(a, b, differ_where_shared);
        differ_where_shared(a, b)
    }

    fn descend(&mut self, a: &Value, b: &Value, differ: fn(&Value, &Value) -> bool) {
        let child = shared_children(a, b).find(|(_, a_child, b_child)| differ(a_child, b_child));
        if let Some((step, a_child, b_child)) = child {
            let path = self.field.take().unwrap_or_default() + &step;
            self.field = Some(path.trim_start_matches('.').into());
            self.descend(a_child, b_child, differ);
        } else if differ(a, b) {
            self.a = brief(a);
            self.b = brief(b);
        }
    }
}

/// Two objects that share no member are two variants of an enum, and so differ.
fn differ_where_shared(a: &Value, b: &Value) -> bool {
    if a == b {
        return false;
    }
    let has_same_shape = match (a, b) {
        (Value::Array(a_items), Value::Array(b_items)) => a_items.len() == b_items.len(),
        _ => shared_children(a, b).next().is_some(),
    };
    !has_same_shape || shared_children(a, b).any(|(_, a, b)| differ_where_shared(a, b))
}

/// Each member or item that both have: its step in a path, and its two values.
fn shared_children<'a>(
    a: &'a Value,
    b: &'a Value,
) -> impl Iterator<Item = (String, &'a Value, &'a Value)> {
    let members = a.as_object().into_iter().flatten();
    let members =
        members.filter_map(|(key, a_child)| Some((format!(".{key}"), a_child, b.get(key)?)));
    let items = a.as_array().into_iter().flatten().enumerate();
    let items =
        items.filter_map(|(index, a_child)| Some((format!("[{index}]"), a_child, b.get(index)?)));
    // A NaN is an object only in how it is written.
    members.chain(items).filter(|_| as_number(a).is_none())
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
        if let Some(system) = &self.system {
            write!(formatter, ", system {system}")?;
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
                show_value(&self.a),
                show_value(&self.b)
            )?;
        }
        Ok(())
    }
}
