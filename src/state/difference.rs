//! The fields in which two values differ.

use serde_json::Value;

use super::path::{Path, parts_of};

/// Calls `report` with the path and both values of each smallest part in which `old` and `new`
/// differ. A list or a map whose length or keys have changed is one part, and so is a vector.
pub(crate) fn differences(
    path: &Path,
    old: &Value,
    new: &Value,
    report: &mut dyn FnMut(&Path, &Value, &Value),
) {
    if old == new {
        return;
    }
    let old_names: Vec<String> = parts_of(old).map(|(name, _)| name).collect();
    let has_same_parts = parts_of(new)
        .map(|(name, _)| name)
        .eq(old_names.iter().cloned());
    let is_vector = old.is_array() && old_names.first().is_some_and(|name| name == "x");
    if old_names.is_empty() || !has_same_parts || is_vector {
        report(path, old, new);
        return;
    }
    for ((name, old_part), (_, new_part)) in parts_of(old).zip(parts_of(new)) {
        if old_part != new_part {
            differences(&path.join(&name), old_part, new_part, report);
        }
    }
}
