//! State as JSON, which here can also hold what JSON has no number for: NaN, the infinities and
//! 128-bit integers. Such a number is written `{"$number": "NaN"}`.

use serde::Serialize;
use serde_json::{Map, Number, Value, json};

use super::walk::{Leaf, Shape, Step, Visitor, walk};

const NUMBER_KEY: &str = "$number";
/// The last part of a list or map that was cut short. It counts the items that were left out.
const MORE_KEY: &str = "$more";

/// `value` as JSON, or null if it cannot be serialised.
pub(crate) fn to_json(value: &(impl Serialize + ?Sized)) -> Value {
    let mut builder = JsonBuilder::new(usize::MAX);
    walk(value, &mut builder);
    builder.take()
}

pub(crate) fn number_to_json(number: f64) -> Value {
    match Number::from_f64(number) {
        Some(finite) => Value::Number(finite),
        None => unusual_number(number),
    }
}

fn unusual_number(number: impl ToString) -> Value {
    json!({ NUMBER_KEY: number.to_string() })
}

/// The text of a number that JSON cannot hold.
pub(super) fn unusual_number_text(value: &Value) -> Option<&str> {
    value.get(NUMBER_KEY)?.as_str()
}

/// The number that `value` stands for, if it is one.
#[cfg(feature = "player")]
pub(crate) fn as_number(value: &Value) -> Option<f64> {
    match unusual_number_text(value) {
        Some(text) => text.parse().ok(),
        None => value.as_f64(),
    }
}

/// How many items `value` stands for, if it is the end of a list or map that was cut short.
#[cfg(feature = "player")]
pub(crate) fn items_left_out(value: &Value) -> Option<u64> {
    value.get(MORE_KEY)?.as_u64()
}

/// `value` on one line, much as Rust would print it.
#[cfg(feature = "player")]
pub(crate) fn show_value(value: &Value) -> String {
    const MOST_PARTS: usize = 6;
    let join = |mut parts: Vec<String>| {
        if parts.len() > MOST_PARTS {
            parts[MOST_PARTS] = "…".into();
        }
        parts.join(", ")
    };

    if let Some(text) = unusual_number_text(value) {
        return text.into();
    }
    if let Some(count) = items_left_out(value) {
        return format!("{count} more");
    }
    match value {
        Value::Null => "none".into(),
        Value::Array(items) => {
            let shown = items.iter().take(MOST_PARTS + 1).map(show_value);
            format!("[{}]", join(shown.collect()))
        }
        Value::Object(fields) => {
            let shown = fields.iter().take(MOST_PARTS + 1);
            let shown = shown.map(|(name, part)| format!("{name}: {}", show_value(part)));
            format!("{{{}}}", join(shown.collect()))
        }
        plain => plain.to_string(),
    }
}

/// A value whose parts are still being added.
struct Unfinished {
    value: Value,
    /// Whether the value can have any number of parts, so that it may be cut short.
    is_collection: bool,
    /// The name of the part that is being walked.
    name: String,
    items_left_out: u64,
}

impl Unfinished {
    fn add(&mut self, part: Value) {
        match &mut self.value {
            Value::Array(items) => items.push(part),
            Value::Object(fields) => {
                fields.insert(std::mem::take(&mut self.name), part);
            }
            _ => {}
        }
    }
}

pub(super) struct JsonBuilder<'a> {
    /// From the outermost value inwards.
    unfinished: Vec<Unfinished>,
    finished: Value,
    /// How many more items of lists and maps are taken.
    items_left: usize,
    /// The fields of the outermost value that are left out.
    pub(super) skipped_fields: &'a [&'a str],
}

impl JsonBuilder<'_> {
    pub(super) fn new(most_items: usize) -> Self {
        Self {
            unfinished: Vec::new(),
            finished: Value::Null,
            items_left: most_items,
            skipped_fields: &[],
        }
    }

    pub(super) fn take(self) -> Value {
        self.finished
    }
}

impl Visitor for JsonBuilder<'_> {
    fn leaf(&mut self, leaf: Leaf<'_>) {
        self.finished = match leaf {
            Leaf::Nothing => Value::Null,
            Leaf::Flag(flag) => flag.into(),
            Leaf::Signed(whole) => {
                Number::from_i128(whole).map_or_else(|| unusual_number(whole), Value::Number)
            }
            Leaf::Unsigned(whole) => {
                Number::from_u128(whole).map_or_else(|| unusual_number(whole), Value::Number)
            }
            // Widening would show 0.1 as 0.10000000149, so it goes by way of its shortest text.
            Leaf::Single(number) => number_to_json(number.to_string().parse().unwrap_or(f64::NAN)),
            Leaf::Double(number) => number_to_json(number),
            Leaf::Text(text) | Leaf::Variant(text) => text.into(),
        };
    }

    fn open(&mut self, shape: Shape) {
        let value = match shape {
            Shape::Tuple | Shape::List => Value::Array(Vec::new()),
            Shape::Struct | Shape::Map | Shape::Variant(_) => Value::Object(Map::new()),
        };
        self.unfinished.push(Unfinished {
            value,
            is_collection: matches!(shape, Shape::List | Shape::Map),
            name: String::new(),
            items_left_out: 0,
        });
    }

    fn close(&mut self) {
        let Some(mut closed) = self.unfinished.pop() else {
            return;
        };
        if closed.items_left_out > 0 {
            closed.name = "…".into();
            closed.add(json!({ MORE_KEY: closed.items_left_out }));
        }
        self.finished = closed.value;
    }

    fn enter(&mut self, step: Step<'_>) -> bool {
        let is_outermost = self.unfinished.len() == 1;
        let Some(parent) = self.unfinished.last_mut() else {
            return false;
        };
        if parent.is_collection {
            if self.items_left == 0 {
                parent.items_left_out += 1;
                return false;
            }
            self.items_left -= 1;
        }
        if let Step::Name(name) = step {
            if is_outermost && self.skipped_fields.contains(&name) {
                return false;
            }
            parent.name = name.into();
        }
        true
    }

    fn leave(&mut self) {
        if let Some(parent) = self.unfinished.last_mut() {
            parent.add(self.finished.take());
        }
    }
}
