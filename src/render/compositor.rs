use std::time::{Duration, Instant};

use glam::UVec2;
use image::RgbaImage;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages as Usage;

use super::batches::{Batches, Picture};
use super::gpu_timer::GpuTimer;
use super::painter::DISCS;
use super::pipelines::{PipelineKey, Pipelines};
use super::surface::{SAMPLES, Surface, upload};
use super::{Gpu, GpuError, GpuTime};
use crate::draw::{Color, Texture};
use crate::engine::RendererKind;
use crate::instrument::ThreadReading;

/// Other ways to look at a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DebugView {
    /// Show how many items cover each pixel: each adds [`ONE_LAYER`](Self::ONE_LAYER).
    pub overdraw: bool,
    /// Stop after this many batches.
    pub batches: Option<usize>,
}

impl DebugView {
    /// The red, green and blue that one item adds in the overdraw view.
    pub const ONE_LAYER: [u8; 3] = [40, 12, 4];
}

/// Draws pictures to a texture, and keeps the textures of the caches.
pub struct Compositor {
    gpu: Gpu,
    pipelines: Pipelines,
    timer: GpuTimer,
    output: Option<Surface>,
    cached: FxHashMap<u64, Surface>,
    discs: wgpu::BindGroup,
    /// Two triangles for every four vertices, shared by all meshes.
    quad_indices: Option<wgpu::Buffer>,
}

impl Compositor {
    /// A compositor with nothing cached.
    pub fn new(gpu: Gpu) -> Self {
        let pipelines = Pipelines::new(&gpu.device);
        let discs = Surface::holding(
            &gpu,
            &pipelines,
            UVec2::from(DISCS.size().map(|side| side as u32)),
            DISCS.image().as_raw(),
        );
        Self {
            timer: GpuTimer::new(&gpu),
            gpu,
            pipelines,
            output: None,
            cached: FxHashMap::default(),
            discs: discs.as_source,
            quad_indices: None,
        }
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The GPU's time for the last picture that was timed and is done.
    pub fn gpu_time(&mut self) -> Option<GpuTime> {
        self.timer.latest(&self.gpu)
    }

    /// Draws `picture`, and waits for it only where nothing else can time it. Returns the texture
    /// that it will be on, and what uploading and encoding it cost this thread.
    pub fn draw(&mut self, picture: &Picture, debug: DebugView) -> (wgpu::TextureView, Duration) {
        // A device that cannot be waited for is lost, which the window finds out by itself.
        let waits = self.timer.wants_wait(&self.gpu) && self.gpu.wait().is_ok();
        let drawn = self.submit_timed(picture, debug, waits);
        if waits {
            let _ = self.gpu.wait();
        }
        drawn
    }

    /// Draws `picture` on an idle GPU, and returns what that cost this thread and the GPU.
    pub fn draw_and_wait(
        &mut self,
        picture: &Picture,
    ) -> Result<(Duration, Option<GpuTime>), GpuError> {
        self.gpu.wait()?;
        let (_, upload) = self.submit_timed(picture, DebugView::default(), true);
        self.gpu.wait()?;
        Ok((upload, self.gpu_time()))
    }

    fn submit_timed(
        &mut self,
        picture: &Picture,
        debug: DebugView,
        is_waited_for: bool,
    ) -> (wgpu::TextureView, Duration) {
        let reading = ThreadReading::now();
        let began = Instant::now();
        let view = self.submit(picture, debug, is_waited_for).clone();
        let elapsed = began.elapsed();
        // A driver may block until the GPU has room, and a software one takes the processor.
        let upload = reading
            .and_then(|reading| reading.elapsed())
            .map_or(elapsed, |time| time.cpu.min(elapsed));
        (view, upload)
    }

    fn submit(
        &mut self,
        picture: &Picture,
        debug: DebugView,
        is_waited_for: bool,
    ) -> &wgpu::TextureView {
        // Collecting the last result frees the timer for this picture.
        self.gpu_time();
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let (mut is_first, mut unused) = (true, std::mem::take(&mut self.cached));
        let baked = picture
            .sprites
            .iter()
            .chain(&picture.tiles)
            .map(|(_, batches)| &**batches);
        for image in baked
            .chain([&picture.main])
            .flat_map(|batches| &batches.images)
        {
            let load = || {
                Surface::holding(
                    &self.gpu,
                    &self.pipelines,
                    image.size_px(),
                    bytemuck::cast_slice(image.pixels()),
                )
            };
            self.cached
                .entry(image.id())
                .or_insert_with(|| unused.remove(&image.id()).unwrap_or_else(load));
        }
        // Tiles stamp sprites, so the sheet comes first.
        for (id, batches) in picture.sprites.iter().chain(&picture.tiles) {
            let surface = unused.remove(id).unwrap_or_else(|| {
                let mut surface = Surface::new(&self.gpu, &self.pipelines, batches.camera.size_px);
                self.pass(
                    &mut encoder,
                    &mut surface,
                    batches,
                    picture,
                    DebugView::default(),
                    std::mem::take(&mut is_first),
                );
                Surface {
                    vertices: None,
                    indices: None,
                    multisampled: None,
                    ..surface
                }
            });
            self.cached.insert(*id, surface);
        }
        let size_px = picture.camera().size_px;
        let output = self
            .output
            .take()
            .filter(|output| output.size_px() == size_px);
        let mut output =
            output.unwrap_or_else(|| Surface::new(&self.gpu, &self.pipelines, size_px));
        self.pass(
            &mut encoder,
            &mut output,
            &picture.main,
            picture,
            debug,
            is_first,
        );
        self.timer
            .submit(&self.gpu, encoder, picture.frame, is_waited_for);
        &self.output.insert(output).view
    }

    fn pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &mut Surface,
        batches: &Batches,
        picture: &Picture,
        debug: DebugView,
        is_first: bool,
    ) {
        let (gpu, camera, is_main) = (
            &self.gpu,
            batches.camera,
            std::ptr::eq(batches, &picture.main),
        );
        let view = [
            camera.origin_px.x,
            camera.origin_px.y,
            camera.size_px.x as f32,
            camera.size_px.y as f32,
            camera.px_per_unit,
        ];
        gpu.queue
            .write_buffer(&target.camera, 0, bytemuck::bytes_of(&view));
        upload(gpu, &mut target.vertices, batches.vertex_bytes());
        target.set_multisampling(gpu, batches.has_hard_edges);
        upload(
            gpu,
            &mut target.indices,
            [bytemuck::cast_slice(&batches.mesh.indices)].into_iter(),
        );
        if self.quad_indices.as_ref().map_or(0, wgpu::Buffer::size)
            < batches.corners.len() as u64 * 24
        {
            let quads = (batches.corners.len() * 24).next_power_of_two() as u32 / 24;
            let indices: Vec<u32> = (0..quads)
                .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner))
                .collect();
            upload(
                gpu,
                &mut self.quad_indices,
                [bytemuck::cast_slice(&indices)].into_iter(),
            );
        }

        let background = if debug.overdraw {
            Color::BLACK
        } else if is_main {
            picture.background
        } else {
            Color::default()
        };
        let [r, g, b, a] = background.0.map(|channel| f64::from(channel) / 255.0);
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
            store: wgpu::StoreOp::Store,
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target.multisampled.as_ref().unwrap_or(&target.view),
                depth_slice: None,
                resolve_target: batches.has_hard_edges.then_some(&target.view),
                ops,
            })],
            timestamp_writes: self.timer.writes(is_first, is_main),
            ..Default::default()
        });
        pass.set_bind_group(0, &target.as_target, &[]);
        let mut bound = None;
        for batch in batches
            .batches
            .iter()
            .take(debug.batches.unwrap_or(usize::MAX))
            .filter(|batch| !batch.range.is_empty())
        {
            let indices = if batch.kind == RendererKind::Mesh {
                &self.quad_indices
            } else {
                &target.indices
            };
            if let (true, Some(vertices), Some(indices)) = (
                bound.replace(batch.kind) != Some(batch.kind),
                &target.vertices,
                indices,
            ) {
                pass.set_vertex_buffer(
                    0,
                    vertices.slice(
                        if batch.kind == RendererKind::Painter {
                            batches.mesh_offset()
                        } else {
                            0
                        }..,
                    ),
                );
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            let cached = match batch.style.texture {
                Texture::None => None,
                Texture::Sprites => picture
                    .sprites
                    .as_ref()
                    .and_then(|(id, _)| self.cached.get(id)),
                Texture::Tile(id) | Texture::Image(id) => self.cached.get(&id),
            };
            let key = PipelineKey {
                samples: if batches.has_hard_edges { SAMPLES } else { 1 },
                kind: batch.kind,
                blend: batch.style.blend,
                is_textured: cached.is_some(),
                counts_overdraw: debug.overdraw,
            };
            pass.set_pipeline(self.pipelines.get(&gpu.device, key));
            pass.set_bind_group(
                1,
                cached.map_or(&self.discs, |surface| &surface.as_source),
                &[],
            );
            match batch.kind {
                RendererKind::Instanced => pass.draw(0..4, batch.range.clone()),
                RendererKind::Mesh => {
                    pass.draw_indexed(batch.range.start * 6..batch.range.end * 6, 0, 0..1)
                }
                RendererKind::Painter => pass.draw_indexed(batch.range.clone(), 0, 0..1),
            }
        }
    }

    /// Draws `picture` and waits for its pixels.
    pub fn photograph(
        &mut self,
        picture: &Picture,
        debug: DebugView,
    ) -> Result<RgbaImage, GpuError> {
        let texture = self.submit(picture, debug, false).texture().clone();
        let (width, height, gpu) = (texture.width(), texture.height(), &self.gpu);
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer(
            (stride * height) as usize,
            Usage::MAP_READ | Usage::COPY_DST,
        );
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(stride),
            ..Default::default()
        };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout,
            },
            texture.size(),
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        gpu.queue.submit([encoder.finish()]);
        gpu.wait()?;
        let pixels = buffer
            .get_mapped_range(..)
            .chunks(stride as usize)
            .flat_map(|row| &row[..width as usize * 4])
            .copied()
            .collect();
        Ok(RgbaImage::from_raw(width, height, pixels).expect("sized from the texture"))
    }
}
