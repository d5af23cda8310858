//! Notices when a file is saved: a preset, or any of a game's sources.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

const POLL_PERIOD: Duration = Duration::from_millis(300);
/// Many files are looked at less often, so that looking takes half a percent of the time.
const PAUSE_PER_LOOK: u32 = 200;

/// Watches some files until it is dropped.
pub(super) struct FileWatcher {
    has_changed: Arc<AtomicBool>,
}

impl FileWatcher {
    /// Starts watching. A change wakes the window of `context`. One made after `since` counts too.
    pub(super) fn start(paths: Vec<PathBuf>, since: SystemTime, context: egui::Context) -> Self {
        let mut times = modified(&paths);
        let is_recent = |time: &SystemTime| (since..SystemTime::now()).contains(time);
        let has_changed = Arc::new(AtomicBool::new(times.iter().flatten().any(is_recent)));
        let flag = Arc::downgrade(&has_changed);
        std::thread::spawn(move || {
            crate::instrument::mute_this_thread();
            while let Some(flag) = flag.upgrade() {
                let start = std::time::Instant::now();
                for (last, now) in times.iter_mut().zip(modified(&paths)) {
                    // An editor may remove the file for a moment as it saves.
                    if now.is_some() && now != *last {
                        *last = now;
                        flag.store(true, Relaxed);
                        context.request_repaint();
                    }
                }
                let pause = start.elapsed() * PAUSE_PER_LOOK;
                std::thread::sleep(pause.clamp(POLL_PERIOD, 3 * POLL_PERIOD));
            }
        });
        Self { has_changed }
    }

    /// Whether a file has changed since the last call.
    pub(super) fn take_change(&self) -> bool {
        self.has_changed.swap(false, Relaxed)
    }
}

fn modified(paths: &[PathBuf]) -> Vec<Option<SystemTime>> {
    let time_of = |path: &PathBuf| path.metadata().ok()?.modified().ok();
    paths.iter().map(time_of).collect()
}
