//! How long the GPU takes over a picture: by timestamps where they can be believed, and otherwise
//! from submitting the work until it is done.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use wgpu::BufferUsages;

use super::Gpu;
use crate::profile::GpuTime;

/// Waiting for a real GPU keeps it from working beside the processor, so only one picture in this
/// many is timed by waiting.
const PICTURES_PER_WAIT: u32 = 8;

/// The two clocks differ a little, so timestamps may span this many times the wait for them.
const MAX_TIMESTAMPED_PER_WAITED: f64 = 1.1;
/// Timestamps may exceed that by this much more, which matters for very short work.
const TIMESTAMP_SLACK_MS: f64 = 0.05;

// The queries that hold the time at which a picture starts and ends.
const START_QUERY: u32 = 0;
const END_QUERY: u32 = 1;
const QUERIES: u32 = 2;
const QUERIES_BYTES: usize = QUERIES as usize * size_of::<u64>();

/// Whether the caller waits for a picture, which decides if the wait can serve as its time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Completion {
    /// The GPU is idle beforehand, and the caller waits until the picture is done.
    Awaited,
    /// The picture is noticed to be done whenever the device is next polled.
    NotAwaited,
}

/// A submission that is being timed.
struct Submission {
    frame: u64,
    submitted: Instant,
    /// When the work was seen to be done. Unless it was awaited, that can be long after it ended.
    done: Arc<OnceLock<Instant>>,
    completion: Completion,
}

/// The queries for a picture's two timestamps, and the buffers that bring them back.
struct Timestamps {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
    /// Whether mapping `readback` succeeded, once it has finished.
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
    let max_ms = waited_ms * MAX_TIMESTAMPED_PER_WAITED + TIMESTAMP_SLACK_MS;
    if start > 0 && ms > 0.0 && ms <= max_ms {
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
            count: QUERIES,
        };
        let resolved_usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        let readback_usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        Self {
            queries: gpu.device.create_query_set(&description),
            resolved: gpu.buffer(QUERIES_BYTES, resolved_usage),
            readback: gpu.buffer(QUERIES_BYTES, readback_usage),
            is_mapped: Arc::default(),
        }
    }

    /// Has the timestamps copied back once the commands in `encoder` have run.
    fn request(&mut self, encoder: &mut wgpu::CommandEncoder) {
        encoder.resolve_query_set(&self.queries, 0..QUERIES, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, QUERIES_BYTES as u64);

        self.is_mapped = Arc::default();
        let is_mapped = Arc::clone(&self.is_mapped);
        encoder.map_buffer_on_submit(&self.readback, wgpu::MapMode::Read, .., move |result| {
            is_mapped.get_or_init(|| result.is_ok());
        });
    }

    /// Whether the timestamps that were requested are still on their way back.
    fn is_pending(&self) -> bool {
        self.is_mapped.get().is_none()
    }

    /// Takes the start and end timestamps, if they came back. Call it once for each request.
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
    pub(super) fn new(gpu: &Gpu) -> Self {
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
    pub(super) fn wants_wait(&self, gpu: &Gpu) -> bool {
        let is_wait_due = self.pictures_since_wait >= PICTURES_PER_WAIT;
        gpu.is_software || (!self.has_good_timestamps && is_wait_due)
    }

    /// The timestamps that a pass is to write, if it is the first or the last of a timed picture.
    pub(super) fn timestamp_writes(
        &self,
        is_first: bool,
        is_last: bool,
    ) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        if self.pending.is_some() || !(is_first || is_last) {
            return None;
        }
        let timestamps = self.timestamps.as_ref()?;
        Some(wgpu::RenderPassTimestampWrites {
            query_set: &timestamps.queries,
            beginning_of_pass_write_index: if is_first { Some(START_QUERY) } else { None },
            end_of_pass_write_index: if is_last { Some(END_QUERY) } else { None },
        })
    }

    /// Submits the passes of a frame's picture, and times them unless others are being timed.
    pub(super) fn submit(
        &mut self,
        gpu: &Gpu,
        mut encoder: wgpu::CommandEncoder,
        frame: u64,
        completion: Completion,
    ) {
        self.pictures_since_wait = match completion {
            Completion::Awaited => 0,
            Completion::NotAwaited => self.pictures_since_wait.saturating_add(1),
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
            completion,
        });
        gpu.queue.on_submitted_work_done(move || {
            done.get_or_init(Instant::now);
        });
    }

    /// The time of the last picture that is done.
    pub(super) fn latest(&mut self, gpu: &Gpu) -> Option<GpuTime> {
        self.collect_result(gpu);
        self.latest
    }

    /// Works out the time of the pending submission if it is done, which frees the timer.
    fn collect_result(&mut self, gpu: &Gpu) {
        let Some(pending) = &self.pending else {
            return;
        };
        let Some(&done) = pending.done.get() else {
            return;
        };
        if self.timestamps.as_ref().is_some_and(Timestamps::is_pending) {
            return;
        }

        let waited = done.saturating_duration_since(pending.submitted);
        let waited_ms = waited.as_secs_f64() * 1e3;
        let timestamped_ms = self.take_timestamped_ms(gpu, waited_ms);
        self.has_good_timestamps = timestamped_ms.is_some();

        if self.has_good_timestamps || pending.completion == Completion::Awaited {
            self.latest = Some(GpuTime {
                frame: pending.frame,
                ms: timestamped_ms.unwrap_or(waited_ms),
                is_timestamped: self.has_good_timestamps,
            });
        }
        self.pending = None;
    }

    /// Reads the time between the timestamps, if there are any and they make sense.
    fn take_timestamped_ms(&self, gpu: &Gpu, waited_ms: f64) -> Option<f64> {
        let values = self.timestamps.as_ref()?.read()?;
        believable_ms(values, gpu.queue.get_timestamp_period(), waited_ms)
    }
}

#[cfg(test)]
mod tests {
    use glam::{UVec2, Vec2};

    use super::*;
    use crate::draw::Camera;
    use crate::render::{Compositor, Picture};

    #[test]
    fn timestamps_that_are_zero_out_of_order_or_longer_than_the_wait_are_not_believed() {
        assert_eq!(believable_ms([1_000_000, 2_000_000], 2.0, 2.5), Some(2.0));
        let unbelievable = [
            [0, 0],
            [0, 900],
            [900, 0],
            [900, 900],
            [900, 800],
            [1, 9_000_000],
            [5, u64::MAX],
        ];
        for values in unbelievable {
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
        let mut compositor = Compositor::new(gpu);
        let mut picture = Picture::default();
        picture.main.camera = Camera::looking_at(Vec2::ZERO, 1.0, UVec2::splat(256));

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
