use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::BufferUsages as Usage;

use super::Gpu;

/// Times a frame's passes with timestamps. It never waits: while one result is on its way
/// back, frames go untimed.
pub(super) struct GpuTimer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
    is_pending: bool,
    has_arrived: Arc<AtomicBool>,
    last_ms: Option<f64>,
}

impl GpuTimer {
    pub fn new(gpu: &Gpu) -> Option<Self> {
        gpu.has_timestamps().then(|| Self {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2,
            }),
            resolved: gpu.buffer(16, Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            readback: gpu.buffer(16, Usage::MAP_READ | Usage::COPY_DST),
            is_pending: false,
            has_arrived: Arc::default(),
            last_ms: None,
        })
    }

    pub fn writes(&self, is_first: bool, is_last: bool) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        (!self.is_pending && (is_first || is_last)).then(|| wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: is_first.then_some(0),
            end_of_pass_write_index: is_last.then_some(1),
        })
    }

    pub fn end_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if !std::mem::replace(&mut self.is_pending, true) {
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, 16);
            let has_arrived = Arc::clone(&self.has_arrived);
            encoder.map_buffer_on_submit(&self.readback, wgpu::MapMode::Read, .., move |result| {
                has_arrived.store(result.is_ok(), Ordering::Release)
            });
        }
    }

    pub fn latest_ms(&mut self, gpu: &Gpu) -> Option<f64> {
        if self.has_arrived.swap(false, Ordering::Acquire) {
            let [start, end]: [u64; 2] = bytemuck::pod_read_unaligned(&self.readback.get_mapped_range(..));
            self.readback.unmap();
            self.last_ms = Some(end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6);
            self.is_pending = false;
        }
        self.last_ms
    }
}
