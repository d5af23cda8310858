//! Textures on the GPU, and the buffers that drawing to them needs.

use glam::UVec2;
use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::Gpu;
use super::batches::Batches;
use super::pipelines::{BYTES_PER_PIXEL, FORMAT, Pipelines};

/// The samples a pixel of a multisampled texture. Every GPU supports this many.
pub(super) const SAMPLES: u32 = 4;

/// The size of `View` in `shader.wgsl`, rounded up to a multiple of 16.
const CAMERA_BUFFER_BYTES: usize = 32;
/// No buffer of geometry is smaller than this, so that it can be bound even with nothing in it.
const MIN_BUFFER_BYTES: usize = 4;
/// A buffer of geometry is replaced when it is more than this many times the size needed.
const MAX_BUFFER_OVERSIZE: usize = 8;

/// A texture that can be drawn to and from, with the buffers of what is drawn to it.
pub(super) struct Surface {
    pub view: wgpu::TextureView,
    /// Binds the texture, for drawing from it.
    pub as_source: wgpu::BindGroup,
    camera: wgpu::Buffer,
    /// Binds the camera, for drawing to the texture.
    pub as_target: wgpu::BindGroup,
    pub vertices: Option<wgpu::Buffer>,
    pub indices: Option<wgpu::Buffer>,
    /// What is drawn to in the texture's place while the picture holds paths.
    pub multisampled: Option<wgpu::TextureView>,
}

impl Surface {
    /// A blank surface.
    pub(super) fn new(gpu: &Gpu, pipelines: &Pipelines, size_px: UVec2) -> Self {
        let view = create_texture(gpu, size_px, 1);
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let source = [
            BindingResource::TextureView(&view),
            BindingResource::Sampler(&sampler),
        ];
        let as_source = create_bind_group(gpu, &pipelines.texture_layout, source);

        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let camera = gpu.buffer(CAMERA_BUFFER_BYTES, usage);
        let as_target =
            create_bind_group(gpu, &pipelines.view_layout, [camera.as_entire_binding()]);

        Self {
            view,
            as_source,
            camera,
            as_target,
            vertices: None,
            indices: None,
            multisampled: None,
        }
    }

    /// A surface that holds these RGBA `pixels`.
    pub(super) fn with_pixels(
        gpu: &Gpu,
        pipelines: &Pipelines,
        size_px: UVec2,
        pixels: &[u8],
    ) -> Self {
        let surface = Self::new(gpu, pipelines, size_px);
        let texture = surface.view.texture();
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(size_px.x * BYTES_PER_PIXEL),
            ..Default::default()
        };
        gpu.queue
            .write_texture(texture.as_image_copy(), pixels, layout, texture.size());
        surface
    }

    pub(super) fn size_px(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }

    /// Uploads the camera and geometry of `batches`, and turns multisampling on or off to suit
    /// them.
    pub(super) fn prepare_to_draw(&mut self, gpu: &Gpu, batches: &Batches) {
        // These are the fields of `View` in `shader.wgsl`.
        let camera = batches.camera;
        let view = [
            camera.origin_px.x,
            camera.origin_px.y,
            camera.size_px.x as f32,
            camera.size_px.y as f32,
            camera.px_per_unit,
        ];
        gpu.queue
            .write_buffer(&self.camera, 0, bytemuck::bytes_of(&view));

        upload(gpu, &mut self.vertices, batches.vertex_bytes());
        upload_indices(gpu, &mut self.indices, &batches.mesh.indices);

        if !batches.has_hard_edges {
            self.multisampled = None;
        } else if self.multisampled.is_none() {
            self.multisampled = Some(create_texture(gpu, self.size_px(), SAMPLES));
        }
    }

    /// Frees what only drawing to the surface needs.
    pub(super) fn finish_drawing(&mut self) {
        self.vertices = None;
        self.indices = None;
        self.multisampled = None;
    }
}

/// Writes `indices` to `buffer`, which is replaced if its size does not suit them.
pub(super) fn upload_indices(gpu: &Gpu, buffer: &mut Option<wgpu::Buffer>, indices: &[u32]) {
    upload(gpu, buffer, std::iter::once(bytemuck::cast_slice(indices)));
}

/// Writes `pieces` one after another to `buffer`, which is replaced if its size does not suit them.
fn upload<'a>(
    gpu: &Gpu,
    buffer: &mut Option<wgpu::Buffer>,
    pieces: impl Iterator<Item = &'a [u8]> + Clone,
) {
    let needed_bytes: usize = pieces.clone().map(<[u8]>::len).sum();
    let size_bytes = needed_bytes.max(MIN_BUFFER_BYTES).next_power_of_two();
    let suitable_bytes = size_bytes..=size_bytes * MAX_BUFFER_OVERSIZE;
    if let Some(existing) = buffer
        && !suitable_bytes.contains(&(existing.size() as usize))
    {
        *buffer = None;
    }

    let usage = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::COPY_DST;
    let buffer = buffer.get_or_insert_with(|| gpu.buffer(size_bytes, usage));
    let mut offset_bytes = 0;
    for piece in pieces {
        gpu.queue.write_buffer(buffer, offset_bytes, piece);
        offset_bytes += piece.len() as u64;
    }
}

/// Creates a bind group of these `resources`, numbered from 0.
fn create_bind_group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = resources
        .into_iter()
        .zip(0..)
        .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}

/// Creates a texture to draw to. Unless it is multisampled, it can also be sampled and copied.
fn create_texture(gpu: &Gpu, size_px: UVec2, sample_count: u32) -> wgpu::TextureView {
    let mut usage = TextureUsages::RENDER_ATTACHMENT;
    if sample_count == 1 {
        usage |= TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    }

    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: size_px.x,
            height: size_px.y,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}
