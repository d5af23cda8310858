//! The render pipelines: one for each renderer, blend mode and variant of the shader.

use rustc_hash::FxHashMap;
use wgpu::BlendFactor::{Dst, One, OneMinusDstAlpha, OneMinusSrc, OneMinusSrcAlpha, Zero};

use super::batches::Corner;
use crate::draw::{Blend, Quad};
use crate::engine::RendererKind;

/// Gamma-space colour, blended as egui and canvases blend it.
pub(super) const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// The size of a pixel in [`FORMAT`].
pub(super) const BYTES_PER_PIXEL: u32 = 4;

/// All that one pipeline differs from another in.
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
    /// The layout of bind group 0, which holds the camera.
    pub view_layout: wgpu::BindGroupLayout,
    /// The layout of bind group 1, which holds a texture and its sampler.
    pub texture_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    by_key: FxHashMap<PipelineKey, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let camera = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let view_layout = create_bind_group_layout(device, &[camera]);

        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let texture_layout = create_bind_group_layout(device, &[texture, sampler]);

        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[&view_layout, &texture_layout],
            ..Default::default()
        });
        Self {
            view_layout,
            texture_layout,
            layout,
            by_key: FxHashMap::default(),
        }
    }

    /// The pipeline for `key`, which is made if this is its first use.
    pub(super) fn get(&mut self, device: &wgpu::Device, key: PipelineKey) -> &wgpu::RenderPipeline {
        self.by_key
            .entry(key)
            .or_insert_with(|| create_pipeline(device, &self.layout, key))
    }
}

/// The entry points in `shader.wgsl` that one renderer uses, and the geometry that they expect.
struct Program {
    vertex_entry: &'static str,
    fragment_entry: &'static str,
    topology: wgpu::PrimitiveTopology,
    buffer: wgpu::VertexBufferLayout<'static>,
}

impl Program {
    const PAINTER: Self = Self {
        vertex_entry: "painter",
        fragment_entry: "fill_triangle",
        topology: wgpu::PrimitiveTopology::TriangleList,
        buffer: wgpu::VertexBufferLayout {
            array_stride: size_of::<egui::epaint::Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        },
    };

    const MESH: Self = Self {
        vertex_entry: "mesh",
        fragment_entry: "fill_quad",
        topology: wgpu::PrimitiveTopology::TriangleList,
        buffer: wgpu::VertexBufferLayout {
            array_stride: size_of::<Corner>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![
                0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4, 3 => Uint32
            ],
        },
    };

    const INSTANCED: Self = Self {
        vertex_entry: "instanced",
        fragment_entry: "fill_quad",
        topology: wgpu::PrimitiveTopology::TriangleStrip,
        buffer: wgpu::VertexBufferLayout {
            array_stride: size_of::<Quad>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![
                0 => Float32x2, 1 => Float32x2, 2 => Float32, 3 => Unorm8x4, 4 => Uint32
            ],
        },
    };

    fn of(kind: RendererKind) -> Self {
        match kind {
            RendererKind::Painter => Self::PAINTER,
            RendererKind::Mesh => Self::MESH,
            RendererKind::Instanced => Self::INSTANCED,
        }
    }
}

/// Creates a layout whose bindings have these `types`, numbered from 0.
fn create_bind_group_layout(
    device: &wgpu::Device,
    types: &[wgpu::BindingType],
) -> wgpu::BindGroupLayout {
    let entries: Vec<_> = types
        .iter()
        .zip(0..)
        .map(|(&ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

fn create_pipeline(
    device: &wgpu::Device,
    layout: &wgpu::PipelineLayout,
    key: PipelineKey,
) -> wgpu::RenderPipeline {
    let program = Program::of(key.kind);

    // Each pipeline has a module of its own: on GL, wgpu 27 reuses a module's program whatever the
    // constants are.
    let shader = device.create_shader_module(wgpu::include_wgsl!("shader.wgsl"));
    let constants = [
        ("TEXTURED", f64::from(key.is_textured)),
        ("OVERDRAW", f64::from(key.counts_overdraw)),
    ];
    let compilation_options = wgpu::PipelineCompilationOptions {
        constants: &constants,
        ..Default::default()
    };

    let blend = if key.counts_overdraw {
        Blend::Add
    } else {
        key.blend
    };
    let target = wgpu::ColorTargetState {
        format: FORMAT,
        blend: Some(blend_state(blend)),
        write_mask: wgpu::ColorWrites::ALL,
    };

    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(program.vertex_entry),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module: &shader,
            entry_point: Some(program.vertex_entry),
            compilation_options: compilation_options.clone(),
            buffers: &[program.buffer],
        },
        primitive: wgpu::PrimitiveState {
            topology: program.topology,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: wgpu::MultisampleState {
            count: key.samples,
            ..Default::default()
        },
        fragment: Some(wgpu::FragmentState {
            module: &shader,
            entry_point: Some(program.fragment_entry),
            compilation_options,
            targets: &[Some(target)],
        }),
        multiview: None,
        cache: None,
    })
}

/// How a blend mode combines premultiplied colour, and alpha, with what is there already.
fn blend_state(blend: Blend) -> wgpu::BlendState {
    let sum = |src_factor, dst_factor| wgpu::BlendComponent {
        src_factor,
        dst_factor,
        operation: wgpu::BlendOperation::Add,
    };
    let color = match blend {
        Blend::Normal => sum(One, OneMinusSrcAlpha),
        Blend::Add => sum(One, One),
        Blend::Multiply => sum(Dst, OneMinusSrcAlpha),
        Blend::Screen => sum(One, OneMinusSrc),
        Blend::Erase => sum(Zero, OneMinusSrcAlpha),
        Blend::Behind => sum(OneMinusDstAlpha, One),
    };
    let alpha = match blend {
        Blend::Normal | Blend::Erase | Blend::Behind => color,
        Blend::Add | Blend::Multiply => sum(Zero, One),
        Blend::Screen => sum(One, OneMinusSrcAlpha),
    };
    wgpu::BlendState { color, alpha }
}
