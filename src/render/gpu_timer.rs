//! How long the GPU takes over a picture: by timestamps where they can be believed, and otherwise
//! from submitting the work until it is done.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use wgpu::BufferUsages as Usage;

use super::Gpu;

/// A device says that work is done only when it is polled, so this is the error of a wait.
const POLL_PERIOD: Duration = Duration::from_micros(250);
/// A lost device never finishes.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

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

/// When something happened, once it has.
type Moment = Arc<OnceLock<Instant>>;

/// A submission that is being timed.
struct Submission {
    frame: u64,
    submitted: Instant,
    /// The GPU cannot begin before it has done what was submitted earlier.
    earlier_done: Moment,
    done: Moment,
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
    poller: Option<Sender<Moment>>,
    latest: Option<GpuTime>,
}

/// The time between two timestamps, if they make sense. Some drivers give zeros or stale values
/// (wgpu issue 9414), and no work takes longer than the wait for it.
fn believable_ms([start, end]: [u64; 2], period_ns: f32, waited_ms: f64) -> Option<f64> {
    let ms = end.checked_sub(start)? as f64 * f64::from(period_ns) / 1e6;
    if start > 0 && ms > 0.0 && ms <= waited_ms * 1.1 + 0.05 { Some(ms) } else { None }
}

fn moment_when_done(gpu: &Gpu) -> Moment {
    let moment = Moment::default();
    let to_set = Arc::clone(&moment);
    gpu.queue.on_submitted_work_done(move || {
        to_set.get_or_init(Instant::now);
    });
    moment
}

/// Starts a thread that polls the device until each moment that it is sent has come. Blocking on
/// the device instead would hold a lock that the window needs.
fn start_poller(gpu: &Gpu) -> Sender<Moment> {
    let (sender, moments) = channel::<Moment>();
    let device = gpu.device.clone();
    std::thread::spawn(move || {
        for moment in moments {
            let began = Instant::now();
            while device.poll(wgpu::PollType::Poll).is_ok() && moment.get().is_none() && began.elapsed() < LONGEST_WAIT
            {
                // A long wait needs no fine measure.
                std::thread::sleep(POLL_PERIOD.max(began.elapsed() / 50));
            }
        }
    });
    sender
}

impl Timestamps {
    fn new(gpu: &Gpu) -> Self {
        let description = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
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
        let timestamps = if gpu.has_timestamps() && !gpu.is_software { Some(Timestamps::new(gpu)) } else { None };
        Self { timestamps, pending: None, poller: None, latest: None }
    }

    /// What the first and the last pass of a picture are to write.
    pub fn writes(&self, is_first: bool, is_last: bool) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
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
    pub fn submit(&mut self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder, frame: u64) {
        if self.pending.is_some() {
            gpu.queue.submit([encoder.finish()]);
            return;
        }
        if let Some(timestamps) = &mut self.timestamps {
            timestamps.request(&mut encoder);
        }
        let commands = encoder.finish();
        let earlier_done = moment_when_done(gpu);
        let submitted = Instant::now();
        gpu.queue.submit([commands]);
        self.pending = Some(Submission { frame, submitted, earlier_done, done: moment_when_done(gpu) });
    }

    /// For a caller that does not wait: has the end of the timed work noticed when it comes.
    pub fn watch(&mut self, gpu: &Gpu) {
        if let Some(pending) = &self.pending {
            // The thread ends only when this sender is dropped.
            let _ = self.poller.get_or_insert_with(|| start_poller(gpu)).send(Arc::clone(&pending.done));
        }
    }

    /// The time of the last picture that is done.
    pub fn latest(&mut self, gpu: &Gpu) -> Option<GpuTime> {
        let Some(pending) = &self.pending else { return self.latest };
        let Some(&done) = pending.done.get() else { return self.latest };
        if self.timestamps.as_ref().is_some_and(|timestamps| timestamps.is_mapped.get().is_none()) {
            return self.latest;
        }
        let ms_since = |moment: Instant| done.saturating_duration_since(moment).as_secs_f64() * 1e3;
        let began = pending.earlier_done.get().map_or(pending.submitted, |&moment| moment.max(pending.submitted));
        let values = self.timestamps.as_ref().and_then(Timestamps::read);
        let timestamped_ms = values
            .and_then(|values| believable_ms(values, gpu.queue.get_timestamp_period(), ms_since(pending.submitted)));
        let ms = timestamped_ms.unwrap_or(ms_since(began));
        self.latest = Some(GpuTime { frame: pending.frame, ms, is_timestamped: timestamped_ms.is_some() });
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
        for values in [[0, 0], [0, 900], [900, 0], [900, 900], [900, 800], [1, 9_000_000], [5, u64::MAX]] {
            assert_eq!(believable_ms(values, 2.0, 2.5), None, "{values:?}");
        }
    }

    /// The software driver's timestamps are not used, but they exercise the path of a real GPU's.
    #[test]
    fn timestamps_are_read_back_for_one_picture_after_another() {
        let gpu = Gpu { is_software: false, ..Gpu::headless().unwrap() };
        let mut compositor = crate::render::Compositor::new(gpu);
        let mut picture = crate::render::Picture::default();
        picture.main.camera = crate::draw::Camera::looking_at(glam::Vec2::ZERO, 1.0, glam::UVec2::splat(256));
        for frame in 0..3 {
            picture.frame = frame;
            let (_, time) = compositor.draw_and_wait(&picture).unwrap();
            assert!(time.is_some_and(|time| time.frame == frame && time.ms > 0.0), "{time:?}");
        }
    }
}
