//! Loads a game's assets in batches, and loads them again when their files change.

use std::borrow::Cow;
use std::panic::catch_unwind;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use super::decode::decode;
use super::{Asset, Content, Loaded};
use crate::store::{FileError, read_bytes};

const ASSETS_PER_BATCH: usize = 5;
const MAX_FILE_BYTES: u64 = 256 << 20;
/// How often a watcher looks for files that have changed.
const POLL_INTERVAL: Duration = Duration::from_millis(300);

/// All the assets of one game.
#[derive(Clone, Default)]
pub(crate) struct Assets {
    /// The highest priority first.
    all: Vec<&'static Asset>,
    /// Held while loading, so that each is loaded once.
    load_lock: Arc<Mutex<()>>,
}

/// Loads and reloads assets until it is dropped.
pub(crate) struct Watcher {
    /// Nothing is sent: the watching thread ends when this is dropped.
    _alive: Sender<()>,
}

impl Asset {
    fn path(&self) -> &Path {
        Path::new(self.name)
    }

    /// When its file last changed. An embedded or missing one has no such time.
    fn modified(&self) -> Option<SystemTime> {
        if self.embedded.is_some() {
            return None;
        }
        self.path().metadata().ok()?.modified().ok()
    }

    /// Whether it has never been loaded, or its file has changed since.
    fn needs_loading(&self) -> bool {
        match &*self.loaded.read() {
            Some(loaded) => loaded.modified != self.modified(),
            None => true,
        }
    }

    /// Reads and decodes it, and keeps the outcome, good or bad.
    fn load(&self, batch: usize) {
        let start = Instant::now();
        let modified = self.modified();

        let bytes = self.read();
        let file_bytes = bytes.as_ref().map_or(0, |bytes| bytes.len());
        let content = bytes.and_then(|bytes| decode_file(self.path(), bytes));

        let loaded = Loaded {
            content: content.map_err(|error| error.to_string()),
            file_bytes,
            load_time: start.elapsed(),
            batch,
            modified,
        };
        *self.loaded.write() = Some(Arc::new(loaded));
    }

    fn read(&self) -> Result<Cow<'static, [u8]>, FileError> {
        match self.embedded {
            Some(bytes) => Ok(Cow::Borrowed(bytes)),
            None => read_bytes(self.path(), MAX_FILE_BYTES).map(Cow::Owned),
        }
    }
}

/// Decodes the bytes of a file. A decoder that panics is an error like any other.
fn decode_file(path: &Path, bytes: Cow<'static, [u8]>) -> Result<Content, FileError> {
    let content = match catch_unwind(|| decode(path, bytes)) {
        Ok(content) => content,
        Err(_) => Err("its decoder failed".into()),
    };
    content.map_err(|cause| FileError::new(path, cause))
}

impl Assets {
    /// Adds an asset, after those of the same priority or a higher one.
    pub(crate) fn add(&mut self, asset: &'static Asset) {
        let index = self
            .all
            .partition_point(|other| other.priority >= asset.priority);
        self.all.insert(index, asset);
    }

    /// The name of each asset and, once it has been tried, how its loading went.
    pub(crate) fn iter(
        &self,
    ) -> impl ExactSizeIterator<Item = (&'static str, Option<Arc<Loaded>>)> {
        self.all
            .iter()
            .map(|asset| (asset.name, asset.loaded.read().clone()))
    }

    /// The share of the assets that have been loaded or have failed, from 0 to 1.
    pub(crate) fn progress(&self) -> f32 {
        let waiting = self.iter().filter(|(_, loaded)| loaded.is_none()).count();
        1.0 - waiting as f32 / self.all.len().max(1) as f32
    }

    /// The error of each asset that failed to load.
    pub(crate) fn errors(&self) -> Vec<String> {
        let mut errors = Vec::new();
        for (_, loaded) in self.iter() {
            if let Some(loaded) = loaded
                && let Err(error) = &loaded.content
            {
                errors.push(error.clone());
            }
        }
        errors
    }

    /// Loads the assets that are new or have changed on disk, five at a time, and waits for them.
    /// `after_batch` is called as they arrive.
    pub(crate) fn load(&self, after_batch: impl Fn()) {
        let _lock = self.load_lock.lock();
        let all = self.all.iter().copied();
        let due: Vec<&Asset> = all.filter(|asset| asset.needs_loading()).collect();

        for (number, batch) in due.chunks(ASSETS_PER_BATCH).enumerate() {
            std::thread::scope(|scope| {
                for asset in batch {
                    scope.spawn(move || asset.load(number));
                }
            });
            after_batch();
        }
    }

    /// Runs [`load`](Self::load) on a thread of its own, and again whenever a file changes.
    pub(crate) fn watch(&self, after_batch: impl Fn() + Send + 'static) -> Watcher {
        let assets = self.clone();
        let (alive_sender, alive_receiver) = channel();

        std::thread::spawn(move || {
            assets.load(&after_batch);
            if assets.all.iter().all(|asset| asset.embedded.is_some()) {
                return;
            }
            while alive_receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                assets.load(&after_batch);
            }
        });
        Watcher {
            _alive: alive_sender,
        }
    }
}
