//! The names of a profile's scopes, threads and counters, each stored once and referred to by number.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A position in a profile's [`Names`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Name(pub u32);

/// The names of one profile, each stored once. It only grows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names {
    texts: Vec<Arc<str>>,
    by_text: FxHashMap<Arc<str>, Name>,
}

impl Names {
    /// The name for `text`, added if it is new.
    pub fn intern(&mut self, text: &str) -> Name {
        if let Some(name) = self.find(text) {
            return name;
        }
        let name = Name(self.texts.len() as u32);
        let text: Arc<str> = text.into();
        self.texts.push(Arc::clone(&text));
        self.by_text.insert(text, name);
        name
    }

    /// The name for `text` in a shared table, which is copied only if the name is new.
    pub(crate) fn intern_shared(names: &mut Arc<Self>, text: &str) -> Name {
        match names.find(text) {
            Some(name) => name,
            None => Arc::make_mut(names).intern(text),
        }
    }

    /// The name for `text`, if there is one.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.by_text.get(text).copied()
    }

    /// The text of every name, in the order in which they were added.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.texts.iter().map(|text| &**text)
    }
}

impl std::ops::Index<Name> for Names {
    type Output = str;

    fn index(&self, name: Name) -> &str {
        &self.texts[name.0 as usize]
    }
}
