use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use super::{Asset, Loaded, decode};
use crate::store::{FileError, read_bytes};

const BATCH: usize = 5;
const MAX_FILE_BYTES: u64 = 256 << 20;
const POLL: Duration = Duration::from_millis(300);

/// All the assets of one game.
#[derive(Clone, Default)]
pub struct Assets {
    /// The highest priority first.
    all: Vec<&'static Asset>,
    /// Held while loading, so that each is loaded once.
    turn: Arc<Mutex<()>>,
}

/// Loads and reloads assets until it is dropped.
pub struct Watcher {
    _alive: Sender<()>,
}

impl Asset {
    fn modified(&self) -> Option<SystemTime> {
        self.embedded
            .is_none()
            .then(|| Path::new(self.name).metadata().ok()?.modified().ok())?
    }

    fn load(&self, batch: usize) {
        let (start, modified, path) = (Instant::now(), self.modified(), Path::new(self.name));
        let bytes = self.embedded.map_or_else(
            || read_bytes(path, MAX_FILE_BYTES).map(Cow::Owned),
            |bytes| Ok(bytes.into()),
        );
        let file_bytes = bytes.as_ref().map_or(0, |bytes| bytes.len());
        let decoded = |bytes| {
            std::panic::catch_unwind(|| decode::any(path, bytes))
                .unwrap_or(Err("its decoder failed".into()))
        };
        let content = bytes
            .and_then(|bytes| decoded(bytes).map_err(|cause| FileError::new(path, cause)))
            .map_err(|error| error.to_string());
        *self.loaded.write() = Some(Arc::new(Loaded {
            content,
            file_bytes,
            load_time: start.elapsed(),
            batch,
            modified,
        }));
    }
}

impl Assets {
    pub(crate) fn add(&mut self, asset: &'static Asset) {
        self.all.insert(
            self.all
                .partition_point(|other| other.priority >= asset.priority),
            asset,
        );
    }

    /// Each one's name and, once it has been tried, how its loading went.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&'static str, Option<Arc<Loaded>>)> {
        self.all
            .iter()
            .map(|asset| (asset.name, asset.loaded.read().clone()))
    }

    /// The share that has been loaded or has failed.
    pub fn progress(&self) -> f32 {
        1.0 - self.iter().filter(|(_, loaded)| loaded.is_none()).count() as f32
            / self.all.len().max(1) as f32
    }

    /// What is wrong with those that failed.
    pub fn errors(&self) -> Vec<String> {
        self.iter()
            .filter_map(|(_, loaded)| loaded?.content.as_ref().err().cloned())
            .collect()
    }

    /// Loads those that are new or have changed on disk, five at a time, and waits for them.
    /// `after_batch` is called as they arrive.
    pub fn load(&self, after_batch: impl Fn()) {
        let _turn = self.turn.lock();
        let is_due = |asset: &&&Asset| {
            asset
                .loaded
                .read()
                .as_ref()
                .is_none_or(|loaded| loaded.modified != asset.modified())
        };
        for (number, batch) in self
            .all
            .iter()
            .filter(is_due)
            .collect::<Vec<_>>()
            .chunks(BATCH)
            .enumerate()
        {
            std::thread::scope(|scope| {
                batch
                    .iter()
                    .for_each(|asset| drop(scope.spawn(move || asset.load(number))))
            });
            after_batch();
        }
    }

    /// As [`load`](Self::load) on a thread of its own, and again whenever a file changes.
    pub fn watch(&self, after_batch: impl Fn() + Send + 'static) -> Watcher {
        let (assets, (alive, dropped)) = (self.clone(), channel());
        std::thread::spawn(move || {
            assets.load(&after_batch);
            while assets.all.iter().any(|asset| asset.embedded.is_none())
                && dropped.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout)
            {
                assets.load(&after_batch);
            }
        });
        Watcher { _alive: alive }
    }
}
