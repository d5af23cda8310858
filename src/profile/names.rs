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
    /// Scopes with their source line, as `src/ai.rs:12`, in the order in which those became known.
    sources: Vec<(Name, Arc<str>)>,
    /// The position in `sources` of each scope that has one.
    source_positions: FxHashMap<Name, usize>,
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

    /// Notes where in the source a scope is opened. A later line for the same scope is passed over.
    pub(crate) fn set_source(names: &mut Arc<Self>, scope: Name, file: &str, line: u32) {
        if !file.is_empty() {
            let (file, _) = super::source_paths::shareable_path(file);
            Self::set_source_line(names, scope, &format!("{file}:{line}"));
        }
    }

    /// As [`set_source`](Self::set_source), for a line that a capture has stored.
    pub(crate) fn set_source_line(names: &mut Arc<Self>, scope: Name, source: &str) {
        if names.source(scope).is_none() {
            let names = Arc::make_mut(names);
            names.source_positions.insert(scope, names.sources.len());
            names.sources.push((scope, source.into()));
        }
    }

    /// Where in the source a scope is opened, as `src/ai.rs:12`, if that is known.
    pub fn source(&self, scope: Name) -> Option<&str> {
        let (_, source) = self.sources.get(*self.source_positions.get(&scope)?)?;
        Some(source)
    }

    /// Each scope whose source line is known, with that line. The list only grows.
    pub(crate) fn sources(&self) -> &[(Name, Arc<str>)] {
        &self.sources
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
