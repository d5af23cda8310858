//! How long the GPU takes over a picture: by timestamps where they can be believed, and otherwise
//! from submitting the work until it is done.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use wgpu::BufferUsages as Usage;

use super::Gpu;

/// Waiting for a real GPU keeps it from working beside the processor, so only one picture in this many is timed so.
const PICTURES_PER_WAIT: u32 = 8;

/// The GPU's time for one picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GpuTime {
    /// The index of the picture's frame.
    pub frame: u64,
    /// The time.
    pub ms: f64,
    /// Whether it is from timestamps, and not from waiting.
    pub is_timestamped: bool,
}

/// A submission that is being timed.
struct Submission {
    frame: u64,
    submitted: Instant,
    /// When it was seen to be done. Unless it was waited for, that can be much later than it was.
    done: Arc<OnceLock<Instant>>,
    is_waited_for: bool,
}

struct Timestamps {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
    is_mapped: Arc<OnceLock<bool>>,
}

/// Times one picture at a time. While that is on the GPU, others go untimed.
pub(super) struct GpuTimer {
    timestamps: Option<Timestamps>,
    pending: Option<Submission>,
    pictures_since_wait: u32,
    /// Whether the last timestamps made sense.
    has_good_timestamps: bool,
    latest: Option<GpuTime>,
}

/// The time between two timestamps, if they make sense. Some drivers give zeros or stale values
/// (wgpu issue 9414), and no work takes longer than the wait for it.
fn believable_ms([start, end]: [u64; 2], period_ns: f32, waited_ms: f64) -> Option<f64> {
    let ms = end.checked_sub(start)? as f64 * f64::from(period_ns) / 1e6;
    if start > 0 && ms > 0.0 && ms <= waited_ms * 1.1 + 0.05 {
        Some(ms)
    } else {
        None
    }
}

impl Timestamps {
    fn new(gpu: &Gpu) -> Self {
        let description = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        };
        Self {
            queries: gpu.device.create_query_set(&description),
            resolved: gpu.buffer(16, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readback: gpu.buffer(16, Usage::MAP_READ | Usage::COPY_DST),
            is_mapped: Arc::default(),
        }
    }

    fn request(&mut self, encoder: &mut wgpu::CommandEncoder) {
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, 16);
        self.is_mapped = Arc::default();
        let is_mapped = Arc::clone(&self.is_mapped);
        encoder.map_buffer_on_submit(&self.readback, wgpu::MapMode::Read, .., move |result| {
            is_mapped.get_or_init(|| result.is_ok());
        });
    }

    fn read(&self) -> Option<[u64; 2]> {
        if self.is_mapped.get() != Some(&true) {
            return None;
        }
        let values = bytemuck::pod_read_unaligned(&self.readback.get_mapped_range(..));
        self.readback.unmap();
        Some(values)
    }
}

impl GpuTimer {
    pub fn new(gpu: &Gpu) -> Self {
        // A software driver's timestamps leave out most of its work.
        let timestamps = if gpu.has_timestamps() && !gpu.is_software {
            Some(Timestamps::new(gpu))
        } else {
            None
        };
        Self {
            timestamps,
            pending: None,
            pictures_since_wait: PICTURES_PER_WAIT,
            has_good_timestamps: false,
            latest: None,
        }
    }

    /// Whether the next picture's time can be had only by waiting for it. A software driver works
    /// on the processor, so waiting for it loses nothing.
    pub fn wants_wait(&self, gpu: &Gpu) -> bool {
        gpu.is_software
            || !self.has_good_timestamps && self.pictures_since_wait >= PICTURES_PER_WAIT
    }

    /// What the first and the last pass of a picture are to write.
    pub fn writes(
        &self,
        is_first: bool,
        is_last: bool,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        if self.pending.is_some() || !(is_first || is_last) {
            return None;
        }
        Some(wgpu::RenderPassTimestampWrites {
            query_set: &self.timestamps.as_ref()?.queries,
            beginning_of_pass_write_index: is_first.then_some(0),
            end_of_pass_write_index: is_last.then_some(1),
        })
    }

    /// Submits the passes of a frame's picture, and times them unless others are being timed.
    pub fn submit(
        &mut self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        frame: u64,
        is_waited_for: bool,
    ) {
        self.pictures_since_wait = if is_waited_for {
            0
        } else {
            self.pictures_since_wait.saturating_add(1)
        };
        if self.pending.is_some() {
            gpu.queue.submit([encoder.finish()]);
            return;
        }
        if let Some(timestamps) = &mut self.timestamps {
            timestamps.request(&mut encoder);
        }
        let commands = encoder.finish();
        let submitted = Instant::now();
        gpu.queue.submit([commands]);
        let done = Arc::<OnceLock<Instant>>::default();
        self.pending = Some(Submission {
            frame,
            submitted,
            done: Arc::clone(&done),
            is_waited_for,
        });
        gpu.queue.on_submitted_work_done(move || {
            done.get_or_init(Instant::now);
        });
    }

    /// The time of the last picture that is done.
    pub fn latest(&mut self, gpu: &Gpu) -> Option<GpuTime> {
        let Some(pending) = &self.pending else {
            return self.latest;
        };
        let Some(&done) = pending.done.get() else {
            return self.latest;
        };
        if self
            .timestamps
            .as_ref()
            .is_some_and(|timestamps| timestamps.is_mapped.get().is_none())
        {
            return self.latest;
        }
        let waited_ms = done
            .saturating_duration_since(pending.submitted)
            .as_secs_f64()
            * 1e3;
        let values = self.timestamps.as_ref().and_then(Timestamps::read);
        let timestamped_ms = values
            .and_then(|values| believable_ms(values, gpu.queue.get_timestamp_period(), waited_ms));
        self.has_good_timestamps = timestamped_ms.is_some();
        if self.has_good_timestamps || pending.is_waited_for {
            let ms = timestamped_ms.unwrap_or(waited_ms);
            self.latest = Some(GpuTime {
                frame: pending.frame,
                ms,
                is_timestamped: self.has_good_timestamps,
            });
        }
        self.pending = None;
        self.latest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_that_are_zero_out_of_order_or_longer_than_the_wait_are_not_believed() {
        assert_eq!(believable_ms([1_000_000, 2_000_000], 2.0, 2.5), Some(2.0));
        for values in [
            [0, 0],
            [0, 900],
            [900, 0],
            [900, 900],
            [900, 800],
            [1, 9_000_000],
            [5, u64::MAX],
        ] {
            assert_eq!(believable_ms(values, 2.0, 2.5), None, "{values:?}");
        }
    }

    /// The software driver's timestamps are not used, but they exercise the path of a real GPU's.
    #[test]
    fn timestamps_are_read_back_for_one_picture_after_another() {
        let gpu = Gpu {
            is_software: false,
            ..Gpu::headless().unwrap()
        };
        let mut compositor = crate::render::Compositor::new(gpu);
        let mut picture = crate::render::Picture::default();
        picture.main.camera =
            crate::draw::Camera::looking_at(glam::Vec2::ZERO, 1.0, glam::UVec2::splat(256));
        for frame in 0..3 {
            picture.frame = frame;
            let (_, time) = compositor.draw_and_wait(&picture).unwrap();
            assert!(
                time.is_some_and(|time| time.frame == frame && time.ms > 0.0),
                "{time:?}"
            );
        }
    }
}
