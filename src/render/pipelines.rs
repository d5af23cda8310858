use rustc_hash::FxHashMap;
use wgpu::BlendFactor::{Dst, One, OneMinusDstAlpha, OneMinusSrc, OneMinusSrcAlpha, Zero};

use super::batches::Corner;
use crate::draw::{Blend, Quad};
use crate::engine::RendererKind;

/// Gamma-space colour, blended as egui and canvases blend it.
pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PipelineKey {
    pub kind: RendererKind,
    pub blend: Blend,
    pub is_textured: bool,
    pub counts_overdraw: bool,
    pub samples: u32,
}

/// Render pipelines, made when first needed.
pub(super) struct Pipelines {
    pub view_layout: wgpu::BindGroupLayout,
    pub texture_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    made: FxHashMap<PipelineKey, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout_of = |types: &[wgpu::BindingType]| {
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            };
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &types.iter().zip(0..).map(entry).collect::<Vec<_>>(),
            })
        };
        let view_layout = layout_of(&[wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        }]);
        let texture_layout = layout_of(&[
            wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: true },
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        ]);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[&view_layout, &texture_layout],
            ..Default::default()
        });
        Self {
            view_layout,
            texture_layout,
            layout,
            made: FxHashMap::default(),
        }
    }

    pub fn get(&mut self, device: &wgpu::Device, key: PipelineKey) -> &wgpu::RenderPipeline {
        self.made.entry(key).or_insert_with(|| {
            let (vertex, fragment, stride, attributes): (_, _, _, &[_]) = match key.kind {
                RendererKind::Painter => (
                    "painter",
                    "fill_triangle",
                    size_of::<egui::epaint::Vertex>(),
                    &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
                ),
                RendererKind::Mesh => (
                    "mesh",
                    "fill_quad",
                    size_of::<Corner>(),
                    &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4, 3 => Uint32],
                ),
                RendererKind::Instanced => (
                    "instanced",
                    "fill_quad",
                    size_of::<Quad>(),
                    &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32, 3 => Unorm8x4, 4 => Uint32],
                ),
            };
            let (step_mode, topology) = match key.kind {
                RendererKind::Instanced => (wgpu::VertexStepMode::Instance, wgpu::PrimitiveTopology::TriangleStrip),
                _ => (wgpu::VertexStepMode::Vertex, wgpu::PrimitiveTopology::TriangleList),
            };
            // A module each: on GL, wgpu 27 reuses a module's program whatever the constants are.
            let shader = device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
            let constants = [("TEXTURED", f64::from(key.is_textured)), ("OVERDRAW", f64::from(key.counts_overdraw))];
            let compilation_options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
            let buffers = [wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes }];
            let blend = Some(blend_state(if key.counts_overdraw { Blend::Add } else { key.blend }));
            let targets = [Some(wgpu::ColorTargetState { format: FORMAT, blend, write_mask: wgpu::ColorWrites::ALL })];
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&self.layout),
                vertex: wgpu::VertexState {
                    module: &shader,
                    entry_point: Some(vertex),
                    compilation_options: compilation_options.clone(),
                    buffers: &buffers,
                },
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                depth_stencil: None,
                multisample: wgpu::MultisampleState { count: key.samples, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module: &shader,
                    entry_point: Some(fragment),
                    compilation_options,
                    targets: &targets,
                }),
                multiview: None,
                cache: None,
            })
        })
    }
}

/// The factors for premultiplied colour, then for alpha.
fn blend_state(blend: Blend) -> wgpu::BlendState {
    let [color, alpha] = match blend {
        Blend::Normal => [(One, OneMinusSrcAlpha); 2],
        Blend::Add => [(One, One), (Zero, One)],
        Blend::Multiply => [(Dst, OneMinusSrcAlpha), (Zero, One)],
        Blend::Screen => [(One, OneMinusSrc), (One, OneMinusSrcAlpha)],
        Blend::Erase => [(Zero, OneMinusSrcAlpha); 2],
        Blend::Behind => [(OneMinusDstAlpha, One); 2],
    }
    .map(|(src_factor, dst_factor)| wgpu::BlendComponent {
        src_factor,
        dst_factor,
        operation: wgpu::BlendOperation::Add,
    });
    wgpu::BlendState { color, alpha }
}
