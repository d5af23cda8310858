//! A distinct label for each thread of a frame.

use std::collections::HashMap;

/// Tells apart threads of one name, or of none, whose scopes overlap in time.
#[derive(Default)]
pub(crate) struct ThreadLabels {
    count_by_name: HashMap<String, usize>,
}

impl ThreadLabels {
    /// The label of the next thread of this name: first the name itself, then `name #2`, and so on.
    pub(crate) fn next(&mut self, name: &str) -> String {
        let name = if name.is_empty() { "thread" } else { name };
        let count = self.count_by_name.entry(name.into()).or_default();
        *count += 1;
        if *count == 1 {
            name.into()
        } else {
            format!("{name} #{count}")
        }
    }
}
