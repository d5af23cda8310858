//! What it costs to get the game's pictures on screen, which only the window can measure.

use std::time::{Duration, Instant};

use crate::profile::GpuTime;
use crate::session::Presented;

/// A window that has shown nothing for this long is hidden, and the pictures cost nothing.
const HIDDEN_AFTER: Duration = Duration::from_secs(1);

/// The window's latest measurements. They come after their own frame, so the next frame is charged
/// with them.
#[derive(Default)]
pub(super) struct Presentation {
    /// The measurement that no frame has been charged with yet.
    unread: Option<Presented>,
    last_upload: Duration,
    upload_before_last: Duration,
    last_gpu: Option<GpuTime>,
    last_measured: Option<Instant>,
}

impl Presentation {
    pub(super) fn add(&mut self, presented: Presented) {
        let unread_interval = self.unread.and_then(|unread| unread.interval);
        let interval = unread_interval.max(presented.interval);
        self.unread = Some(Presented {
            interval,
            ..presented
        });
        self.upload_before_last = self.last_upload;
        self.last_upload = presented.upload;
        self.last_gpu = presented.gpu;
        self.last_measured = Some(Instant::now());
    }

    /// What to charge to a frame. A window that cannot keep up skips pictures, each of which would
    /// have cost what the last ones did.
    pub(super) fn take(&mut self) -> Option<Presented> {
        if let Some(presented) = self.unread.take() {
            return Some(presented);
        }
        let gpu_time = Duration::from_secs_f64(self.last_gpu.map_or(0.0, |gpu| gpu.ms / 1e3));
        if self.last_measured?.elapsed() > HIDDEN_AFTER + gpu_time * 2 {
            return None;
        }
        // The lesser of two, so that one slow upload is charged once.
        let upload = self.last_upload.min(self.upload_before_last);
        Some(Presented {
            interval: None,
            upload,
            gpu: self.last_gpu,
        })
    }
}
