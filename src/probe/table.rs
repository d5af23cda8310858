//! What a program can show in the workbench's inspectors.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::state::{from_json, has_non_finite, to_json};

/// One row of a [`Table`].
#[derive(Clone, Debug)]
pub struct Row {
    pub(super) key: usize,
    pub(super) json: String,
}

impl Row {
    /// A row whose fields are those of `value`. `key` must name the same thing in every frame.
    pub fn new(key: usize, value: &impl Serialize) -> Self {
        // serde_json writes null for such a number.
        if has_non_finite(value) {
            let json = to_json(value).to_string();
            return Self { key, json };
        }
        let json = match serde_json::to_string(value) {
            Ok(json) => json,
            Err(error) => Value::String(format!("cannot be shown: {error}")).to_string(),
        };
        Self { key, json }
    }

    /// The row's fields, as the workbench gets them.
    pub fn json(&self) -> &str {
        &self.json
    }
}

/// A collection that is read a few rows at a time. Implement it for an engine's own storage, whose
/// entities have ids; [`Probe::show_all`](super::Probe::show_all) does for a plain collection.
pub trait Table {
    /// How many rows there are.
    fn row_count(&self) -> usize;

    /// The rows at these positions, which are all below [`row_count`](Self::row_count).
    fn rows(&self, positions: Range<usize>) -> Vec<Row>;

    /// The row that has this key. By default a row's key is its position.
    fn find(&self, key: usize) -> Option<Row> {
        if key < self.row_count() {
            self.rows(key..key + 1).pop()
        } else {
            None
        }
    }

    /// Whether [`edit`](Self::edit) is to be called.
    fn is_editable(&self) -> bool {
        false
    }

    /// Gives the value `json` to the field at a JSON `pointer` in one row, or says why not.
    fn edit(&mut self, _key: usize, _pointer: &str, _json: &str) -> Result<(), String> {
        Err("it is only shown".into())
    }
}

/// The items of an iterator, as a table.
pub(super) struct Items<I>(pub I);

impl<I: ExactSizeIterator<Item: Serialize> + Clone> Table for Items<I> {
    fn row_count(&self) -> usize {
        self.0.len()
    }

    fn rows(&self, positions: Range<usize>) -> Vec<Row> {
        let items = self.0.clone().skip(positions.start);
        positions
            .zip(items)
            .map(|(key, item)| Row::new(key, &item))
            .collect()
    }
}

/// A slice, as a table that can be edited.
pub(super) struct EditableItems<'a, T>(pub &'a mut [T]);

impl<T: Serialize + DeserializeOwned> Table for EditableItems<'_, T> {
    fn row_count(&self) -> usize {
        self.0.len()
    }

    fn rows(&self, positions: Range<usize>) -> Vec<Row> {
        Items(self.0.iter()).rows(positions)
    }

    fn is_editable(&self) -> bool {
        true
    }

    fn edit(&mut self, key: usize, pointer: &str, json: &str) -> Result<(), String> {
        let item = self.0.get_mut(key).ok_or("it is gone")?;
        let mut fields = to_json(item);
        set_field(&mut fields, pointer, json)?;
        *item = from_json(&fields)?;
        Ok(())
    }
}

/// Replaces the part of `fields` at a JSON `pointer`.
pub(super) fn set_field(fields: &mut Value, pointer: &str, json: &str) -> Result<(), String> {
    let field = fields.pointer_mut(pointer).ok_or("it has no such field")?;
    *field = serde_json::from_str(json).map_err(|error| error.to_string())?;
    Ok(())
}
