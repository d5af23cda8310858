//! Saving a preset over the file that it came from, so that only the changed values are touched.

use toml_edit::{DocumentMut, Item, TableLike};

use super::{Catalog, Scenario, preset};
use crate::capture::{Author, FileError, Output};
use crate::engine::Value;
use crate::spelling::same_name;
use crate::store::is_same_file;

impl Scenario {
    /// Writes it as a preset. In its own file, the comments, order and description stay as they are.
    pub fn save_preset(&self, catalog: &Catalog, output: &Output) -> Result<(), FileError> {
        let path = output.path();
        let text = if is_same_file(path, self.name.as_ref()) {
            let original = crate::store::read_text(path, preset::MAX_BYTES)?;
            self.edit_preset(catalog, &original).ok_or_else(|| {
                FileError::new(
                    path,
                    "it has changed, or cannot be edited in place; choose another file",
                )
            })?
        } else {
            self.to_toml()
        };
        output.write(|out| out.write_all(text.as_bytes()))
    }

    /// `None` unless the edited text reads back as this scenario.
    fn edit_preset(&self, catalog: &Catalog, original: &str) -> Option<String> {
        let before = preset::parse(catalog, &self.name, original)
            .ok()
            .filter(|before| before.kind.name == self.kind.name)?;
        let mut document: DocumentMut = original.parse().ok()?;
        let root = document.as_table_mut();
        if before.seed != self.seed {
            put(root, "seed", &preset::seed_value(self.seed));
        }
        for knob in self
            .kind
            .knobs
            .iter()
            .filter(|knob| knob.name != crate::engine::Knobs::QUALITY)
        {
            let value = &self.settings[&knob.name];
            if before.settings[&knob.name] != *value {
                if find(root, "settings").is_none() {
                    root.insert("settings", toml_edit::table());
                }
                put(
                    find(root, "settings")?.as_table_like_mut()?,
                    &knob.name,
                    value,
                );
            }
        }
        let steps: Vec<_> = self
            .log
            .iter()
            .filter(|entry| entry.by == Author::Preset)
            .cloned()
            .collect();
        for (old, new) in before
            .log
            .iter()
            .zip(&steps)
            .filter(|(old, new)| old != new)
        {
            let crate::capture::Event::Set(name, value) = &new.event else {
                continue;
            };
            for step in steps_of(root) {
                let is_at_tick =
                    find(step, "tick").and_then(|tick| tick.as_integer()) == Some(old.tick as i64);
                if is_at_tick && let Some(set) = find(step, "set").and_then(Item::as_table_like_mut)
                {
                    put(set, name, value);
                }
            }
        }
        let mut edited = document.to_string();
        if original.contains("\r\n") {
            edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        let after = preset::parse(catalog, &self.name, &edited).ok()?;
        let is_faithful =
            after.seed == self.seed && after.settings == self.settings && after.log == steps;
        is_faithful.then_some(edited)
    }
}

/// The item under a key in any letter case. `ai.period` may be one key or two.
fn find<'a>(table: &'a mut dyn TableLike, name: &str) -> Option<&'a mut Item> {
    for (key, item) in table.iter_mut() {
        if same_name(&key, name) {
            return Some(item);
        }
        if let Some((outer, inner)) = name.split_once('.')
            && same_name(&key, outer)
        {
            return find(item.as_table_like_mut()?, inner);
        }
    }
    None
}

fn steps_of(root: &mut dyn TableLike) -> Vec<&mut dyn TableLike> {
    match find(root, "at") {
        Some(Item::ArrayOfTables(steps)) => steps
            .iter_mut()
            .map(|step| step as &mut dyn TableLike)
            .collect(),
        Some(Item::Value(toml_edit::Value::Array(steps))) => steps
            .iter_mut()
            .filter_map(|step| Some(step.as_inline_table_mut()? as &mut dyn TableLike))
            .collect(),
        _ => Vec::new(),
    }
}

/// Sets a key, and keeps the comment beside it if it is there already.
fn put(table: &mut dyn TableLike, name: &str, value: &Value) {
    let mut new: toml_edit::Value = match value {
        Value::Flag(flag) => (*flag).into(),
        Value::Count(count) => (*count).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.into(),
    };
    match find(table, name).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => {
            table.insert(name, Item::Value(new));
        }
    }
}
