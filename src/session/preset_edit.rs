//! Saving a preset over the file that it came from, so that only the changed values are touched.

use toml_edit::{DocumentMut, Item, TableLike};

use super::{Catalog, Scenario, preset};
use crate::capture::{FileError, LogEvent, Output};
use crate::knobs::{Knobs, Value};
use crate::spelling::same_name;
use crate::store::{is_same_file, read_text};

impl Scenario {
    /// Writes the scenario as a preset. In the file that it came from, the comments, order and
    /// description stay as they are.
    pub(crate) fn save_preset(&self, catalog: &Catalog, output: &Output) -> Result<(), FileError> {
        let path = output.path();
        let text = if is_same_file(path, self.name.as_ref()) {
            let original = read_text(path, preset::MAX_BYTES)?;
            let Some(edited) = self.edit_preset(catalog, &original) else {
                let cause = "it has changed, or cannot be edited in place; choose another file";
                return Err(FileError::new(path, cause));
            };
            edited
        } else {
            format!(
                "# A knob that is not listed has its default.\n{}",
                self.to_toml()
            )
        };
        output.write(|out| out.write_all(text.as_bytes()))
    }

    /// The text `original` with this scenario's values, or `None` if the edited text would not
    /// read back as this scenario.
    fn edit_preset(&self, catalog: &Catalog, original: &str) -> Option<String> {
        let before = preset::parse(catalog, &self.name, original).ok()?;
        if before.kind.name != self.kind.name {
            return None;
        }

        let mut document: DocumentMut = original.parse().ok()?;
        let root = document.as_table_mut();
        if before.seed != self.seed {
            set_value(root, "seed", &preset::seed_value(self.seed));
        }
        for knob in self.kind.knobs.iter() {
            // `quality` only sums up other knobs.
            if knob.name == Knobs::QUALITY {
                continue;
            }
            let value = &self.settings[&knob.name];
            if before.settings[&knob.name] != *value {
                set_value(settings_table(root)?, &knob.name, value);
            }
        }
        let steps = self.preset_steps();
        for (old, new) in before.log.iter().zip(&steps) {
            if old != new
                && let LogEvent::Set(name, value) = &new.event
            {
                set_in_steps(root, old.tick, name, value);
            }
        }

        let mut edited = document.to_string();
        if original.contains("\r\n") {
            edited = edited.replace("\r\n", "\n").replace('\n', "\r\n");
        }

        let after = preset::parse(catalog, &self.name, &edited).ok()?;
        let is_faithful =
            after.seed == self.seed && after.settings == self.settings && after.log == steps;
        if is_faithful { Some(edited) } else { None }
    }
}

/// The `[settings]` table, which is added if it is missing. `None` if that key is not a table.
fn settings_table(root: &mut dyn TableLike) -> Option<&mut dyn TableLike> {
    if find(root, "settings").is_none() {
        root.insert("settings", toml_edit::table());
    }
    find(root, "settings")?.as_table_like_mut()
}

/// Sets a knob in every `[[at]]` step at `tick`.
fn set_in_steps(root: &mut dyn TableLike, tick: u64, name: &str, value: &Value) {
    for step in step_tables(root) {
        let step_tick = find(step, "tick").and_then(|item| item.as_integer());
        if step_tick == Some(tick as i64)
            && let Some(set) = find(step, "set").and_then(Item::as_table_like_mut)
        {
            set_value(set, name, value);
        }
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

/// The table of each step, whether it is written under `[[at]]` or inline.
fn step_tables(root: &mut dyn TableLike) -> Vec<&mut dyn TableLike> {
    match find(root, "at") {
        Some(Item::ArrayOfTables(steps)) => steps
            .iter_mut()
            .map(|step| step as &mut dyn TableLike)
            .collect(),
        Some(Item::Value(toml_edit::Value::Array(steps))) => steps
            .iter_mut()
            .filter_map(toml_edit::Value::as_inline_table_mut)
            .map(|step| step as &mut dyn TableLike)
            .collect(),
        _ => Vec::new(),
    }
}

/// Sets a key, and keeps the comment beside it if it is there already.
fn set_value(table: &mut dyn TableLike, name: &str, value: &Value) {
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
