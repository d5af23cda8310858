//! What it costs to get the game's pictures on screen, which only the window can measure.

use std::time::{Duration, Instant};

use crate::render::GpuTime;

/// A window that has shown nothing for this long is hidden, and the pictures cost nothing.
const HIDDEN_AFTER: Duration = Duration::from_secs(1);

/// What the window measured as it showed one picture.
#[derive(Clone, Copy, Debug)]
pub struct Presented {
    /// The time since the picture before it, unless the game was paused or hidden in between.
    pub interval: Option<Duration>,
    /// The processor's time for uploading and encoding it.
    pub upload: Duration,
    /// The GPU's time for the last picture that is done.
    pub gpu: Option<GpuTime>,
}

/// The window's latest measurements. They come after their own frame, so the next is charged with them.
#[derive(Default)]
pub(super) struct Presentation {
    unread: Option<Presented>,
    /// The last two uploads, the GPU's time, and when those were measured.
    uploads: [Duration; 2],
    gpu: Option<GpuTime>,
    measured: Option<Instant>,
}

impl Presentation {
    pub fn add(&mut self, presented: Presented) {
        let interval = self
            .unread
            .and_then(|unread| unread.interval)
            .max(presented.interval);
        self.unread = Some(Presented {
            interval,
            ..presented
        });
        self.uploads = [self.uploads[1], presented.upload];
        self.gpu = presented.gpu;
        self.measured = Some(Instant::now());
    }

    /// What to charge to a frame. A window that cannot keep up skips pictures, each of which would
    /// have cost what the last ones did.
    pub fn take(&mut self) -> Option<Presented> {
        if let Some(presented) = self.unread.take() {
            return Some(presented);
        }
        let gpu_time = Duration::from_secs_f64(self.gpu.map_or(0.0, |gpu| gpu.ms / 1e3));
        if self.measured?.elapsed() > HIDDEN_AFTER + gpu_time * 2 {
            return None;
        }
        // The lesser of two, so that one slow upload is charged once.
        Some(Presented {
            interval: None,
            upload: self.uploads[0].min(self.uploads[1]),
            gpu: self.gpu,
        })
    }
}
