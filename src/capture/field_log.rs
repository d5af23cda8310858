//! The hashes of a run's fields, tick by tick.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::FieldHashes;

/// A hash of each field of the state, at the ticks at which a [`Run`](super::Run) has a hash of the
/// whole. It is empty in a recording by the first release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<StoredHashes>", into = "Vec<StoredHashes>")]
pub struct FieldLog(Vec<(u64, FieldHashes)>);

/// A tick, the fields' paths unless they are those of the entry before, and a hash for each.
#[derive(Serialize, Deserialize)]
struct StoredHashes(u64, Option<Arc<[String]>>, Vec<u16>);

impl FieldLog {
    /// Adds the hashes of a tick that is later than all the others.
    pub(crate) fn push(&mut self, tick: u64, mut fields: FieldHashes) {
        if let Some((_, last)) = self.0.last()
            && last.paths == fields.paths
        {
            fields.paths = Arc::clone(&last.paths);
        }
        self.0.push((tick, fields));
    }

    pub(crate) fn at(&self, tick: u64) -> Option<&FieldHashes> {
        let position = self.0.binary_search_by_key(&tick, |(tick, _)| *tick).ok()?;
        Some(&self.0[position].1)
    }

    fn count_until(&self, tick: Option<u64>) -> usize {
        self.0.partition_point(|(known, _)| Some(*known) <= tick)
    }

    /// Keeps only the entries up to and with `tick`, or without one none.
    pub(super) fn keep_until(&mut self, tick: Option<u64>) {
        self.0.truncate(self.count_until(tick));
    }

    /// The entries that [`keep_until`](Self::keep_until) would drop.
    #[cfg(feature = "workbench")]
    pub(super) fn after(&self, tick: Option<u64>) -> Self {
        Self(self.0[self.count_until(tick)..].to_vec())
    }

    #[cfg(feature = "workbench")]
    pub(super) fn append(&mut self, later: Self) {
        self.0.extend(later.0);
    }
}

impl From<Vec<StoredHashes>> for FieldLog {
    fn from(stored: Vec<StoredHashes>) -> Self {
        let mut entries = Vec::new();
        let mut paths = Arc::default();
        for StoredHashes(tick, new_paths, hashes) in stored {
            paths = new_paths.unwrap_or(paths);
            let paths = Arc::clone(&paths);
            entries.push((tick, FieldHashes { paths, hashes }));
        }
        Self(entries)
    }
}

impl From<FieldLog> for Vec<StoredHashes> {
    fn from(log: FieldLog) -> Self {
        let mut stored = Vec::new();
        let mut last_paths = None;
        for (tick, FieldHashes { paths, hashes }) in log.0 {
            let new_paths =
                Some(Arc::clone(&paths)).filter(|paths| last_paths.as_ref() != Some(paths));
            stored.push(StoredHashes(tick, new_paths, hashes));
            last_paths = Some(paths);
        }
        stored
    }
}
