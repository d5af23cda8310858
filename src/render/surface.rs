use glam::UVec2;
use wgpu::BufferUsages as Usage;

use super::Gpu;
use super::pipelines::{FORMAT, Pipelines};

/// What every GPU supports.
pub(super) const SAMPLES: u32 = 4;

/// A texture that can be drawn to and from, with the buffers of what is drawn to it.
pub(super) struct Surface {
    pub view: wgpu::TextureView,
    pub as_source: wgpu::BindGroup,
    pub camera: wgpu::Buffer,
    pub as_target: wgpu::BindGroup,
    pub vertices: Option<wgpu::Buffer>,
    pub indices: Option<wgpu::Buffer>,
    /// What is drawn to in its place while the picture holds paths.
    pub multisampled: Option<wgpu::TextureView>,
}

impl Surface {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines, size_px: UVec2) -> Self {
        let texture = texture(gpu, size_px, 1);
        let (view, camera) = (
            texture.create_view(&Default::default()),
            gpu.buffer(32, Usage::UNIFORM | Usage::COPY_DST),
        );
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
            gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        };
        let as_source = bind(
            &pipelines.texture_layout,
            vec![
                wgpu::BindingResource::TextureView(&view),
                wgpu::BindingResource::Sampler(&sampler),
            ],
        );
        let as_target = bind(&pipelines.view_layout, vec![camera.as_entire_binding()]);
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

    pub fn holding(gpu: &Gpu, pipelines: &Pipelines, size_px: UVec2, pixels: &[u8]) -> Self {
        let surface = Self::new(gpu, pipelines, size_px);
        let (texture, layout) = (
            surface.view.texture(),
            wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(size_px.x * 4),
                ..Default::default()
            },
        );
        gpu.queue
            .write_texture(texture.as_image_copy(), pixels, layout, texture.size());
        surface
    }

    pub fn set_multisampling(&mut self, gpu: &Gpu, is_on: bool) {
        self.multisampled = is_on.then(|| {
            self.multisampled.take().unwrap_or_else(|| {
                texture(gpu, self.size_px(), SAMPLES).create_view(&Default::default())
            })
        });
    }

    pub fn size_px(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }
}

pub(super) fn upload<'a>(
    gpu: &Gpu,
    buffer: &mut Option<wgpu::Buffer>,
    pieces: impl Iterator<Item = &'a [u8]> + Clone,
) {
    let size = pieces
        .clone()
        .map(<[u8]>::len)
        .sum::<usize>()
        .max(4)
        .next_power_of_two();
    buffer.take_if(|buffer| !(size..=size * 8).contains(&(buffer.size() as usize)));
    let buffer = buffer
        .get_or_insert_with(|| gpu.buffer(size, Usage::VERTEX | Usage::INDEX | Usage::COPY_DST));
    pieces.fold(0, |offset, piece| {
        gpu.queue.write_buffer(buffer, offset, piece);
        offset + piece.len() as u64
    });
}

fn texture(gpu: &Gpu, size_px: UVec2, sample_count: u32) -> wgpu::Texture {
    use wgpu::TextureUsages as Use;
    gpu.device.create_texture(&wgpu::TextureDescriptor {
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
        usage: Use::RENDER_ATTACHMENT
            | if sample_count == 1 {
                Use::TEXTURE_BINDING | Use::COPY_SRC | Use::COPY_DST
            } else {
                Use::empty()
            },
        view_formats: &[],
    })
}
