//! Another game's boxes, played in place of a layout.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::prelude::*;
use crate::spatial::BoxSets;
use crate::store::read_boxes;

/// The boxes of each tick, and the world that holds them all.
pub(super) struct Recorded {
    ticks: Vec<BoxSets>,
    pub world: Aabb,
}

type Version = (PathBuf, Option<(u64, SystemTime)>);

impl Recorded {
    pub fn len(&self) -> usize {
        self.ticks.len()
    }

    pub fn after(&self, ticks_played: usize) -> &BoxSets {
        &self.ticks[ticks_played.saturating_sub(1) % self.ticks.len()]
    }

    /// Experiments start a game many times, so the last file read is kept, even if it is deleted.
    pub fn open(path: &Path) -> Result<Arc<Self>, String> {
        static LAST: Mutex<Option<(Version, Arc<Recorded>)>> = Mutex::new(None);
        let (version, mut last) = (
            (
                path.to_owned(),
                path.metadata()
                    .ok()
                    .and_then(|file| Some((file.len(), file.modified().ok()?))),
            ),
            LAST.lock(),
        );
        if let Some((_, recorded)) = last
            .as_ref()
            .filter(|(known, _)| *known == version || known.0 == version.0 && version.1.is_none())
        {
            return Ok(Arc::clone(recorded));
        }
        let ticks = read_boxes(path).map_err(|error| error.to_string())?;
        let all = ticks
            .iter()
            .flat_map(|sets| sets.boxes.iter().chain(sets.others.iter().flatten()));
        let world = all
            .copied()
            .filter(|bounds| bounds.is_valid() && bounds.size().is_finite())
            .reduce(Aabb::union)
            .unwrap_or_default();
        let world = world.grown(if world.size().min_element() > 0.0 {
            0.0
        } else {
            1.0
        });
        Ok(Arc::clone(
            &last.insert((version, Arc::new(Self { ticks, world }))).1,
        ))
    }
}
