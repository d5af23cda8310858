//! Notices when a preset's file is saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

const POLL_PERIOD: Duration = Duration::from_millis(300);

/// Watches one file until it is dropped.
pub(super) struct PresetWatcher {
    has_changed: Arc<AtomicBool>,
}

impl PresetWatcher {
    /// Starts watching. A change wakes the window of `context`.
    pub(super) fn start(path: PathBuf, context: egui::Context) -> Self {
        let has_changed = Arc::<AtomicBool>::default();
        let flag = Arc::downgrade(&has_changed);
        let mut last_modified = modified(&path);
        std::thread::spawn(move || {
            while let Some(flag) = flag.upgrade() {
                // An editor may remove the file for a moment as it saves.
                let now_modified = modified(&path);
                if now_modified.is_some() && now_modified != last_modified {
                    last_modified = now_modified;
                    flag.store(true, Relaxed);
                    context.request_repaint();
                }
                std::thread::sleep(POLL_PERIOD);
            }
        });
        Self { has_changed }
    }

    /// Whether the file has changed since the last call.
    pub(super) fn take_change(&self) -> bool {
        self.has_changed.swap(false, Relaxed)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
