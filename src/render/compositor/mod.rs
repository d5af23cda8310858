//! Draws pictures on the GPU, and keeps the textures that they have in common.

mod pass;

use std::time::{Duration, Instant};

use glam::UVec2;
#[cfg(feature = "workbench")]
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::batches::Batches;
use super::gpu_timer::{Completion, GpuTimer};
use super::painter::DISCS;
use super::picture::BakedBatches;
use super::pipelines::Pipelines;
#[cfg(feature = "workbench")]
use super::readback::read_pixels;
use super::surface::Surface;
use super::{Gpu, GpuError, Picture};
use crate::instrument::ThreadReading;
use crate::profile::GpuTime;
use pass::Pass;

/// Surfaces by the id of the image, tile or sheet of sprites that each holds.
type SurfaceCache = FxHashMap<u64, Surface>;

/// Other ways to look at a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DebugView {
    /// Show how many items cover each pixel: each adds [`ONE_LAYER`](Self::ONE_LAYER).
    pub overdraw: bool,
    /// Stop after this many batches.
    pub batches: Option<usize>,
}

impl DebugView {
    /// The red, green and blue that one item adds in the overdraw view.
    #[cfg(feature = "workbench")]
    pub(crate) const ONE_LAYER: [u8; 3] = [40, 12, 4];
}

/// Draws pictures to a texture, and keeps the textures of the caches.
pub struct Compositor {
    gpu: Gpu,
    pipelines: Pipelines,
    timer: GpuTimer,
    /// What the last picture was drawn to.
    output: Option<Surface>,
    /// The textures that the last picture used.
    cached: SurfaceCache,
    /// Binds egui's discs, for the batches that have no texture of their own.
    discs: wgpu::BindGroup,
    /// Two triangles for every four vertices, shared by all meshes.
    quad_indices: Option<wgpu::Buffer>,
}

impl Compositor {
    /// A compositor with nothing cached.
    pub fn new(gpu: Gpu) -> Self {
        let pipelines = Pipelines::new(&gpu.device);
        let discs_size_px = UVec2::from(DISCS.size().map(|side| side as u32));
        let discs = Surface::with_pixels(&gpu, &pipelines, discs_size_px, DISCS.image().as_raw());
        Self {
            timer: GpuTimer::new(&gpu),
            gpu,
            pipelines,
            output: None,
            cached: SurfaceCache::default(),
            discs: discs.as_source,
            quad_indices: None,
        }
    }

    /// The device that the compositor draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The GPU's time for the last picture that was timed and is done.
    pub(crate) fn gpu_time(&mut self) -> Option<GpuTime> {
        self.timer.latest(&self.gpu)
    }

    /// Draws `picture`, and waits for it only where nothing else can time it. Returns the texture
    /// that it will be on, and what uploading and encoding it cost this thread.
    pub(crate) fn draw(
        &mut self,
        picture: &Picture,
        debug: DebugView,
    ) -> (wgpu::TextureView, Duration) {
        // A device that cannot be waited for is lost, which the window finds out by itself.
        if self.timer.wants_wait(&self.gpu) && self.gpu.wait().is_ok() {
            let drawn = self.submit_timed(picture, debug, Completion::Awaited);
            let _ = self.gpu.wait();
            drawn
        } else {
            self.submit_timed(picture, debug, Completion::NotAwaited)
        }
    }

    /// Draws `picture` on an idle GPU, and returns what that cost this thread and the GPU.
    pub(crate) fn draw_and_wait(
        &mut self,
        picture: &Picture,
    ) -> Result<(Duration, Option<GpuTime>), GpuError> {
        self.gpu.wait()?;
        let (_, upload) = self.submit_timed(picture, DebugView::default(), Completion::Awaited);
        self.gpu.wait()?;
        Ok((upload, self.gpu_time()))
    }

    /// Draws `picture` and waits for its pixels.
    #[cfg(feature = "workbench")]
    pub(crate) fn photograph(
        &mut self,
        picture: &Picture,
        debug: DebugView,
    ) -> Result<RgbaImage, GpuError> {
        let view = self.submit(picture, debug, Completion::NotAwaited);
        let texture = view.texture().clone();
        read_pixels(&self.gpu, &texture)
    }

    /// Submits `picture`, and returns the texture that it will be on and what that cost this
    /// thread.
    fn submit_timed(
        &mut self,
        picture: &Picture,
        debug: DebugView,
        completion: Completion,
    ) -> (wgpu::TextureView, Duration) {
        let reading = ThreadReading::now();
        let began = Instant::now();
        let view = self.submit(picture, debug, completion).clone();
        let elapsed = began.elapsed();

        // A driver may block until the GPU has room, and a software one takes the processor. So only
        // this thread's own processor time counts, where that is known.
        let upload = match reading.and_then(|reading| reading.elapsed()) {
            Some(thread_time) => thread_time.cpu.min(elapsed),
            None => elapsed,
        };
        (view, upload)
    }

    /// Sends the GPU all the work of `picture`, and returns the texture that it will be on.
    fn submit(
        &mut self,
        picture: &Picture,
        debug: DebugView,
        completion: Completion,
    ) -> &wgpu::TextureView {
        // Collecting the last result frees the timer for this picture.
        self.gpu_time();
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());

        // The textures that this picture does not take back from here are freed at the end.
        let mut unused = std::mem::take(&mut self.cached);
        for baked in picture.baked() {
            self.cache_images(&baked.batches, &mut unused);
        }
        self.cache_images(&picture.main, &mut unused);
        let earlier_passes = self.cache_baked(&mut encoder, picture, &mut unused);

        let mut output = self.take_output(picture.camera().size_px);
        let pass = Pass {
            picture,
            batches: &picture.main,
            debug,
            is_first: earlier_passes == 0,
        };
        self.encode_pass(&mut encoder, &mut output, &pass);

        self.timer
            .submit(&self.gpu, encoder, picture.frame, completion);
        &self.output.insert(output).view
    }

    /// Caches each image that `batches` use, by taking it back from `unused` or by uploading it.
    fn cache_images(&mut self, batches: &Batches, unused: &mut SurfaceCache) {
        for image in &batches.images {
            let id = image.id();
            if self.cached.contains_key(&id) {
                continue;
            }
            let surface = unused.remove(&id).unwrap_or_else(|| {
                let pixels = bytemuck::cast_slice(image.pixels());
                Surface::with_pixels(&self.gpu, &self.pipelines, image.size_px(), pixels)
            });
            self.cached.insert(id, surface);
        }
    }

    /// Caches the sprites and tiles of `picture`, by taking each texture back from `unused` or by
    /// drawing it. Returns how many passes that took.
    fn cache_baked(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        picture: &Picture,
        unused: &mut SurfaceCache,
    ) -> usize {
        let mut passes = 0;
        for BakedBatches { id, batches } in picture.baked() {
            if let Some(surface) = unused.remove(id) {
                self.cached.insert(*id, surface);
                continue;
            }

            let mut surface = Surface::new(&self.gpu, &self.pipelines, batches.camera.size_px);
            let pass = Pass {
                picture,
                batches,
                debug: DebugView::default(),
                is_first: passes == 0,
            };
            self.encode_pass(encoder, &mut surface, &pass);
            passes += 1;

            surface.finish_drawing();
            self.cached.insert(*id, surface);
        }
        passes
    }

    /// Takes the last picture's surface if it has this size, and otherwise makes a new one.
    fn take_output(&mut self, size_px: UVec2) -> Surface {
        if let Some(output) = self.output.take()
            && output.size_px() == size_px
        {
            return output;
        }
        Surface::new(&self.gpu, &self.pipelines, size_px)
    }
}
