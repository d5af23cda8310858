//! The way to a field, as people write it: `body.position.x`, `slots[2].count`.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::{as_number, items_left_out};
use super::walk::Step;

/// The names of a vector's parts. glam and nalgebra serialise a vector as a plain list.
const AXES: [&str; 4] = ["x", "y", "z", "w"];

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Segment {
    name: String,
    /// The position in a list that the name also stands for.
    position: Option<usize>,
}

impl Segment {
    #[inline(always)]
    pub(super) fn matches(&self, step: Step<'_>) -> bool {
        match step {
            Step::Name(name) => self.name == name,
            Step::Position(position) => self.position == Some(position),
        }
    }

    fn part_of<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match value {
            Value::Array(items) => items.get(self.position?),
            _ => value.get(&self.name),
        }
    }
}

/// The way from a value to a part of it. An empty path leads to the value itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Path(pub(super) Vec<Segment>);

impl Path {
    pub(crate) fn of(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut path = Self::default();
        for name in names {
            path.push(name.as_ref());
        }
        path
    }

    fn push(&mut self, name: &str) {
        let axis = AXES.iter().position(|&axis| axis == name);
        self.0.push(Segment {
            name: name.into(),
            position: axis.or_else(|| name.parse().ok()),
        });
    }

    /// The path to the part `name` of what this path leads to.
    pub(crate) fn join(&self, name: &str) -> Self {
        let mut path = self.clone();
        path.push(name);
        path
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The part of `value` that the path leads to.
    #[cfg(feature = "workbench")]
    pub(crate) fn find_in<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        let (part, missing) = self.follow(value);
        if missing.is_none() { Some(part) } else { None }
    }

    /// Goes into `value` as far as the path leads. Returns the part reached, and the name that it
    /// lacks if that is not the end.
    pub(crate) fn follow<'a>(&self, value: &'a Value) -> (&'a Value, Option<&str>) {
        let mut reached = value;
        for segment in &self.0 {
            match segment.part_of(reached) {
                Some(part) => reached = part,
                None => return (reached, Some(&segment.name)),
            }
        }
        (reached, None)
    }

    /// The JSON pointer to the same part of `value`.
    #[cfg(feature = "workbench")]
    pub(crate) fn pointer_in(&self, value: &Value) -> String {
        let mut pointer = String::new();
        let mut reached = value;
        for segment in &self.0 {
            pointer.push('/');
            match segment.position {
                Some(position) if reached.is_array() => pointer += &position.to_string(),
                _ => pointer += &segment.name.replace('~', "~0").replace('/', "~1"),
            }
            reached = segment.part_of(reached).unwrap_or(&Value::Null);
        }
        pointer
    }
}

impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Segment { name, .. }) in self.0.iter().enumerate() {
            let is_word = name.starts_with(|first: char| !first.is_ascii_digit())
                && name
                    .chars()
                    .all(|letter| letter.is_alphanumeric() || letter == '_');
            if name.parse::<usize>().is_ok() {
                write!(formatter, "[{name}]")?;
            } else if !is_word {
                write!(formatter, "[\"{name}\"]")?;
            } else if index == 0 {
                write!(formatter, "{name}")?;
            } else {
                write!(formatter, ".{name}")?;
            }
        }
        Ok(())
    }
}

/// The parts of a value, each with the name that a path gives it. A number has none.
pub(crate) fn parts_of(value: &Value) -> Box<dyn Iterator<Item = (String, &Value)> + '_> {
    let is_leaf = as_number(value).is_some() || items_left_out(value).is_some();
    match value {
        Value::Array(items) => {
            let is_vector = (2..=3).contains(&items.len())
                && items.iter().all(|item| as_number(item).is_some());
            let name_of = move |position: usize| {
                if is_vector {
                    AXES[position].to_owned()
                } else {
                    position.to_string()
                }
            };
            let items = items.iter().enumerate();
            Box::new(items.map(move |(position, item)| (name_of(position), item)))
        }
        Value::Object(fields) if !is_leaf => {
            Box::new(fields.iter().map(|(name, part)| (name.clone(), part)))
        }
        _ => Box::new(std::iter::empty()),
    }
}

/// The paths to the first `most` parts of `value`, however deep, that have no parts of their own
/// and that `is_wanted` accepts.
pub(crate) fn leaves_of(value: &Value, most: usize, is_wanted: fn(&Value) -> bool) -> Vec<Path> {
    let mut leaves = Vec::new();
    for (name, part) in parts_of(value) {
        if leaves.len() == most {
            break;
        }
        for mut leaf in leaves_of(part, most - leaves.len(), is_wanted) {
            leaf.0.splice(0..0, Path::of([&name]).0);
            leaves.push(leaf);
        }
    }
    if parts_of(value).next().is_none() && is_wanted(value) {
        leaves.push(Path::default());
    }
    leaves
}
