//! The device that pictures are drawn with.

/// A GPU could not be had, or failed.
#[derive(Debug, thiserror::Error)]
#[error(
    "cannot render: {0}. Pictures need a Vulkan, Metal, DX12 or GL driver; on Debian, \
     mesa-vulkan-drivers has one that works without a GPU"
)]
pub struct GpuError(pub(super) String);

impl GpuError {
    /// The error for a machine that has no adapter.
    pub(crate) fn absent() -> Self {
        Self("there is no adapter".into())
    }

    /// Wraps an error from wgpu.
    pub(crate) fn caused_by(error: impl ToString) -> Self {
        Self(error.to_string())
    }
}

/// A device to render with.
#[derive(Clone)]
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// The adapter's name.
    pub name: String,
    /// Whether the adapter is a software driver, whose timings say nothing about a GPU.
    pub is_software: bool,
}

impl Gpu {
    /// Whether an experiment should render on this adapter unasked. `draws` says whether its knobs
    /// touch drawing.
    #[cfg(feature = "workbench")]
    pub(crate) fn is_worth_measuring(&self, draws: bool) -> bool {
        draws && !self.is_software
    }

    /// Opens the best adapter that works, with no window.
    pub fn headless() -> Result<Self, GpuError> {
        let instance = wgpu::Instance::new(&wgpu::InstanceDescriptor::from_env_or_default());
        let adapters = instance.enumerate_adapters(wgpu::Backends::all());
        let mut failure = GpuError::absent();
        for adapter in super::adapters::best_first(adapters) {
            let request = adapter.request_device(&Self::device_descriptor(&adapter));
            match pollster::block_on(request) {
                Ok((device, queue)) => return Ok(Self::sharing(&adapter, device, queue)),
                Err(error) => failure = GpuError::caused_by(error),
            }
        }
        Err(failure)
    }

    /// Shares a device that a window already has.
    pub(crate) fn sharing(
        adapter: &wgpu::Adapter,
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Self {
        let info = adapter.get_info();
        Self {
            device,
            queue,
            name: info.name,
            is_software: info.device_type == wgpu::DeviceType::Cpu,
        }
    }

    /// What to ask of an adapter: its own limits, and timestamps if it has them.
    pub(crate) fn device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        }
    }

    /// Whether the device can time its own work.
    pub(crate) fn has_timestamps(&self) -> bool {
        self.device
            .features()
            .contains(wgpu::Features::TIMESTAMP_QUERY)
    }

    /// Blocks until all that was submitted is done.
    pub(crate) fn wait(&self) -> Result<(), GpuError> {
        let until_done = wgpu::PollType::wait_indefinitely();
        self.device.poll(until_done).map_err(GpuError::caused_by)?;
        Ok(())
    }

    /// Creates a buffer that is not mapped.
    pub(super) fn buffer(&self, size_bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }
}
