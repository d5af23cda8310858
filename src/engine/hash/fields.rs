//! A hash for each field of a state, by name. With those, two builds can be compared even if one
//! has fields that the other lacks. All the entities of a list share one hash for each of their fields.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::serializer::{Sink, feed};
use super::{Digest, Hasher, MapOrder};

/// Beyond this many fields, as in a deep tree, the deeper ones count as parts of those above.
const MOST_FIELDS: usize = 1000;
const ROOT: usize = 0;

struct Node {
    name: &'static str,
    parent: usize,
    children: Vec<usize>,
    /// The child that is likely to be entered next, since fields come in the same order every time.
    next_child: usize,
    hasher: Hasher,
}

impl Node {
    fn new(name: &'static str, parent: usize) -> Self {
        Self {
            name,
            parent,
            children: Vec::new(),
            next_child: 0,
            hasher: Hasher::NEW,
        }
    }
}

/// Takes in one state, or several in a row.
pub(crate) struct FieldHasher {
    nodes: Vec<Node>,
    present: usize,
}

impl Default for FieldHasher {
    fn default() -> Self {
        Self {
            nodes: vec![Node::new("", ROOT)],
            present: ROOT,
        }
    }
}

impl FieldHasher {
    pub(in crate::engine) fn add_state(&mut self, state: &impl Serialize) {
        feed(self, MapOrder::Ignored, state);
    }

    pub(crate) fn finish(self) -> FieldHashes {
        let mut paths: Vec<String> = Vec::new();
        let mut hashes = Vec::new();
        for node in &self.nodes {
            paths.push(match node.parent {
                ROOT => node.name.into(),
                parent => format!("{}.{}", paths[parent], node.name),
            });
            let hash = node.hasher.finish().hash;
            hashes.push((hash ^ (hash >> 16) ^ (hash >> 32) ^ (hash >> 48)) as u16);
        }
        FieldHashes {
            paths: paths.into(),
            hashes,
        }
    }

    #[cold]
    fn find_or_add_child(&mut self, name: &'static str) -> Option<usize> {
        let children = &self.nodes[self.present].children;
        let known = children
            .iter()
            .position(|&child| self.nodes[child].name == name);
        let count = self.nodes.len();
        if known.is_some() || count == MOST_FIELDS {
            return known;
        }
        self.nodes.push(Node::new(name, self.present));
        let children = &mut self.nodes[self.present].children;
        children.push(count);
        Some(children.len() - 1)
    }
}

impl Sink for &mut FieldHasher {
    #[inline(always)]
    fn add(&mut self, data: &[u8]) {
        self.nodes[self.present].hasher.add(data);
    }

    fn add_digest(&mut self, digest: Digest) {
        self.nodes[self.present].hasher.add_digest(digest);
    }

    /// By its name, a variant stays the same when others are added before it.
    #[inline(always)]
    fn add_variant(&mut self, _index: u32, name: &'static str) {
        self.add(name.as_bytes());
    }

    #[inline]
    fn enter(&mut self, name: &'static str) -> usize {
        let outer = self.present;
        let node = &self.nodes[outer];
        let position = match node.children.get(node.next_child) {
            Some(&child) if std::ptr::eq(self.nodes[child].name, name) => Some(node.next_child),
            _ => self.find_or_add_child(name),
        };
        if let Some(position) = position {
            let node = &mut self.nodes[outer];
            self.present = node.children[position];
            let is_last = position + 1 == node.children.len();
            node.next_child = if is_last { 0 } else { position + 1 };
        }
        outer
    }

    #[inline(always)]
    fn leave(&mut self, outer: usize) {
        self.present = outer;
    }
}

/// The hash of each field. They are short, since a recording has them for every tick: a difference
/// that one of them misses shows in the next tick.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FieldHashes {
    /// Each field's path, as in `tanks.health`. That of the state itself is empty.
    pub(crate) paths: Arc<[String]>,
    pub(crate) hashes: Vec<u16>,
}

/// How one state's fields compare with another's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FieldDifferences {
    /// The paths that both have, with different values.
    pub(crate) differing: Vec<String>,
    /// If none differs, those that only the new one has, and only the old one.
    pub(crate) added: Vec<String>,
    pub(crate) dropped: Vec<String>,
}

impl FieldHashes {
    fn hash_of(&self, path: &str) -> Option<u16> {
        let position = self.paths.iter().position(|known| known == path)?;
        self.hashes.get(position).copied()
    }

    /// The outermost of its paths that `other` lacks.
    fn paths_not_in(&self, other: &Self) -> Vec<String> {
        let is_alone = |path: &&String| {
            let parent = path.rsplit_once('.').map_or("", |(parent, _)| parent);
            other.hash_of(path).is_none() && other.hash_of(parent).is_some()
        };
        self.paths.iter().filter(is_alone).cloned().collect()
    }

    /// How `new` differs from these.
    pub(crate) fn compare_with(&self, new: &Self) -> FieldDifferences {
        let mut differences = FieldDifferences::default();
        if self == new {
            return differences;
        }
        for (path, &hash) in self.paths.iter().zip(&self.hashes) {
            if new.hash_of(path).is_some_and(|new_hash| new_hash != hash) {
                differences.differing.push(path.clone());
            }
        }
        // A list that is empty in one state has no fields there, and then its length differs.
        if differences.differing.is_empty() {
            differences.added = new.paths_not_in(self);
            differences.dropped = self.paths_not_in(new);
        }
        differences
    }
}

impl FieldDifferences {
    /// Takes in those of a later moment.
    #[cfg(feature = "workbench")]
    pub(crate) fn merge(&mut self, later: Self) {
        self.differing = later.differing;
        for (known, paths) in [
            (&mut self.added, later.added),
            (&mut self.dropped, later.dropped),
        ] {
            known.extend(paths);
            known.sort();
            known.dedup();
        }
    }

    /// A sentence on the fields that were not compared, if there are any.
    pub(crate) fn note(&self) -> Option<String> {
        let mut parts = Vec::new();
        for (what, paths) in [("added", &self.added), ("dropped", &self.dropped)] {
            if !paths.is_empty() {
                parts.push(format!("{what} {}", paths.join(", ")));
            }
        }
        if parts.is_empty() {
            return None;
        }
        Some(format!(
            "Fields that only one build has are not compared: {}.",
            parts.join("; ")
        ))
    }
}
