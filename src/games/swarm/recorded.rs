//! Another game's boxes, played in place of a layout.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::prelude::*;
use crate::spatial::BoxSets;
use crate::store::read_boxes;

/// The boxes of each tick, and the world that holds them all.
pub(super) struct Recording {
    ticks: Vec<BoxSets>,
    world: Aabb,
}

/// What tells one content of a file from another, without reading it.
#[derive(PartialEq)]
struct FileVersion {
    bytes: u64,
    modified: SystemTime,
}

impl FileVersion {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok()?,
        })
    }
}

/// A recording, and the file that it was read from.
struct CachedRecording {
    path: PathBuf,
    version: Option<FileVersion>,
    recording: Arc<Recording>,
}

impl Recording {
    /// Reads a file of boxes. Experiments start a game many times, so the last file read is kept,
    /// even if it is deleted.
    pub(super) fn open(path: &Path) -> Result<Arc<Self>, String> {
        static CACHE: Mutex<Option<CachedRecording>> = Mutex::new(None);

        let version = FileVersion::of(path);
        let mut cache = CACHE.lock();
        if let Some(cached) = &*cache
            && cached.path == path
            && (version.is_none() || version == cached.version)
        {
            return Ok(Arc::clone(&cached.recording));
        }

        let ticks = read_boxes(path).map_err(|error| error.to_string())?;
        let world = BoxSets::world_of(&ticks);
        let recording = Arc::new(Self { ticks, world });
        *cache = Some(CachedRecording {
            path: path.to_owned(),
            version,
            recording: Arc::clone(&recording),
        });
        Ok(recording)
    }
}

/// A recording that is being played. After its last tick it starts again.
#[derive(Clone)]
pub(super) struct Playback {
    recording: Arc<Recording>,
    ticks_played: usize,
}

impl Playback {
    pub(super) fn new(recording: Arc<Recording>) -> Self {
        Self {
            recording,
            ticks_played: 0,
        }
    }

    pub(super) fn world(&self) -> Aabb {
        self.recording.world
    }

    pub(super) fn advance(&mut self, ticks: usize) {
        self.ticks_played += ticks;
    }

    /// The boxes of the tick played last, or of the first if none has been.
    pub(super) fn current(&self) -> &BoxSets {
        let ticks = &self.recording.ticks;
        &ticks[self.ticks_played.saturating_sub(1) % ticks.len()]
    }

    /// The ticks until the recording starts again.
    pub(super) fn ticks_left(&self) -> u64 {
        let length = self.recording.ticks.len();
        (length - self.ticks_played % length) as u64
    }
}
