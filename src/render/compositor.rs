use glam::UVec2;
use image::RgbaImage;
use rustc_hash::FxHashMap;
use wgpu::BufferUsages as Usage;

use super::batches::{Batches, Picture};
use super::gpu_timer::GpuTimer;
use super::painter::DISCS;
use super::pipelines::{FORMAT, PipelineKey, Pipelines};
use super::{Gpu, GpuError};
use crate::draw::{Color, Texture};
use crate::engine::RendererKind;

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

/// A texture that can be drawn to and from, with the buffers of what is drawn to it.
struct Surface {
    view: wgpu::TextureView,
    as_source: wgpu::BindGroup,
    camera: wgpu::Buffer,
    as_target: wgpu::BindGroup,
    vertices: Option<wgpu::Buffer>,
    indices: Option<wgpu::Buffer>,
}

/// Draws pictures to a texture, and keeps the textures of the caches.
pub struct Compositor {
    gpu: Gpu,
    pipelines: Pipelines,
    timer: Option<GpuTimer>,
    output: Option<Surface>,
    cached: FxHashMap<u64, Surface>,
    discs: wgpu::BindGroup,
    /// Two triangles for every four vertices, shared by all meshes.
    quad_indices: Option<wgpu::Buffer>,
}

impl Surface {
    fn new(gpu: &Gpu, pipelines: &Pipelines, size_px: UVec2) -> Self {
        use wgpu::TextureUsages as Use;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size_px.x, height: size_px.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: Use::RENDER_ATTACHMENT | Use::TEXTURE_BINDING | Use::COPY_SRC | Use::COPY_DST,
            view_formats: &[],
        });
        let (view, camera) =
            (texture.create_view(&Default::default()), gpu.buffer(32, Usage::UNIFORM | Usage::COPY_DST));
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let bind = |layout, resources: Vec<wgpu::BindingResource<'_>>| {
            let entries: Vec<_> = resources
                .into_iter()
                .zip(0..)
                .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
                .collect();
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
        };
        let as_source = bind(
            &pipelines.texture_layout,
            vec![wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(&sampler)],
        );
        let as_target = bind(&pipelines.view_layout, vec![camera.as_entire_binding()]);
        Self { view, as_source, camera, as_target, vertices: None, indices: None }
    }

    fn size_px(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }
}

fn upload<'a>(gpu: &Gpu, buffer: &mut Option<wgpu::Buffer>, pieces: impl Iterator<Item = &'a [u8]> + Clone) {
    let size = pieces.clone().map(<[u8]>::len).sum::<usize>().max(4).next_power_of_two();
    buffer.take_if(|buffer| !(size..=size * 8).contains(&(buffer.size() as usize)));
    let buffer = buffer.get_or_insert_with(|| gpu.buffer(size, Usage::VERTEX | Usage::INDEX | Usage::COPY_DST));
    pieces.fold(0, |offset, piece| {
        gpu.queue.write_buffer(buffer, offset, piece);
        offset + piece.len() as u64
    });
}

impl Compositor {
    /// A compositor with nothing cached.
    pub fn new(gpu: Gpu) -> Self {
        let pipelines = Pipelines::new(&gpu.device);
        let discs = Surface::new(&gpu, &pipelines, UVec2::from(DISCS.size().map(|side| side as u32)));
        let (texture, layout) = (
            discs.view.texture(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(discs.size_px().x * 4), ..Default::default() },
        );
        gpu.queue.write_texture(texture.as_image_copy(), DISCS.image().as_raw(), layout, texture.size());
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

    /// The GPU time of a recent picture, if the adapter has timestamps and is a real GPU.
    pub fn gpu_ms(&mut self) -> Option<f64> {
        self.timestamps_ms().filter(|_| !self.gpu.is_software)
    }

    /// As [`gpu_ms`](Self::gpu_ms), whatever the adapter is.
    pub fn timestamps_ms(&mut self) -> Option<f64> {
        self.timer.as_mut()?.latest_ms(&self.gpu)
    }

    /// Submits `picture`, and returns the texture that it will be on.
    pub fn draw(&mut self, picture: &Picture, debug: DebugView) -> &wgpu::TextureView {
        self.timestamps_ms();
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let (mut is_first, mut unused) = (true, std::mem::take(&mut self.cached));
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
                Surface { vertices: None, indices: None, ..surface }
            });
            self.cached.insert(*id, surface);
        }
        let size_px = picture.camera().size_px;
        let output = self.output.take().filter(|output| output.size_px() == size_px);
        let mut output = output.unwrap_or_else(|| Surface::new(&self.gpu, &self.pipelines, size_px));
        self.pass(&mut encoder, &mut output, &picture.main, picture, debug, is_first);
        if let Some(timer) = &mut self.timer {
            timer.end_frame(&mut encoder);
        }
        self.gpu.queue.submit([encoder.finish()]);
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
        let (gpu, camera, is_main) = (&self.gpu, batches.camera, std::ptr::eq(batches, &picture.main));
        let view = [
            camera.origin_px.x,
            camera.origin_px.y,
            camera.size_px.x as f32,
            camera.size_px.y as f32,
            camera.px_per_unit,
        ];
        gpu.queue.write_buffer(&target.camera, 0, bytemuck::bytes_of(&view));
        upload(gpu, &mut target.vertices, batches.vertex_bytes());
        upload(gpu, &mut target.indices, [bytemuck::cast_slice(&batches.mesh.indices)].into_iter());
        if self.quad_indices.as_ref().map_or(0, wgpu::Buffer::size) < batches.corners.len() as u64 * 24 {
            let quads = (batches.corners.len() * 24).next_power_of_two() as u32 / 24;
            let indices: Vec<u32> =
                (0..quads).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner)).collect();
            upload(gpu, &mut self.quad_indices, [bytemuck::cast_slice(&indices)].into_iter());
        }

        let background = if debug.overdraw {
            Color::BLACK
        } else if is_main {
            picture.background
        } else {
            Color::default()
        };
        let [r, g, b, a] = background.0.map(|channel| f64::from(channel) / 255.0);
        let ops =
            wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store: wgpu::StoreOp::Store };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            timestamp_writes: self.timer.as_ref().and_then(|timer| timer.writes(is_first, is_main)),
            ..Default::default()
        });
        let indices = if batches.kind == RendererKind::Mesh { &self.quad_indices } else { &target.indices };
        let (Some(vertices), Some(indices)) = (&target.vertices, indices) else { return };
        pass.set_bind_group(0, &target.as_target, &[]);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        for batch in batches.batches.iter().take(debug.batches.unwrap_or(usize::MAX)) {
            let cached = match batch.style.texture {
                Texture::None => None,
                Texture::Sprites => picture.sprites.as_ref().and_then(|(id, _)| self.cached.get(id)),
                Texture::Tile(id) => self.cached.get(&id),
            };
            let key = PipelineKey {
                kind: batches.kind,
                blend: batch.style.blend,
                is_textured: cached.is_some(),
                counts_overdraw: debug.overdraw,
            };
            pass.set_pipeline(self.pipelines.get(&gpu.device, key));
            pass.set_bind_group(1, cached.map_or(&self.discs, |surface| &surface.as_source), &[]);
            match batches.kind {
                RendererKind::Instanced => pass.draw(0..4, batch.range.clone()),
                RendererKind::Mesh => pass.draw_indexed(batch.range.start * 6..batch.range.end * 6, 0, 0..1),
                RendererKind::Painter => pass.draw_indexed(batch.range.clone(), 0, 0..1),
            }
        }
    }

    /// Draws `picture` and waits for its pixels.
    pub fn photograph(&mut self, picture: &Picture, debug: DebugView) -> Result<RgbaImage, GpuError> {
        let texture = self.draw(picture, debug).texture().clone();
        let (width, height, gpu) = (texture.width(), texture.height(), &self.gpu);
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.buffer((stride * height) as usize, Usage::MAP_READ | Usage::COPY_DST);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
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
