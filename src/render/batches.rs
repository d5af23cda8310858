use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use egui::epaint::Mesh;
use glam::Vec2;

use crate::draw::{Camera, Color, Form, Image, Quad, Style};
use crate::engine::RendererKind;

/// The most that one picture uploads; wgpu's default limit on a buffer is 256 MiB.
pub(super) const MAX_BUFFER_BYTES: usize = 240 << 20;

/// A vertex of the `mesh` renderer.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Corner {
    pub position: Vec2,
    /// The quad's, so that the shader can round and smooth its edges.
    pub half_size: Vec2,
    pub color: Color,
    pub form: Form,
}

/// One draw call.
#[derive(Clone, Debug)]
pub struct Batch {
    /// The layer that it belongs to.
    pub layer: &'static str,
    /// Its blend mode and texture.
    pub style: Style,
    /// The quads or triangles in it.
    pub items: usize,
    /// What draws it. Triangles are `painter` geometry under every renderer.
    pub(super) kind: RendererKind,
    /// Its quads, or for `painter` geometry its indices.
    pub(super) range: Range<u32>,
}

/// Upload-ready geometry for one texture.
#[derive(Default)]
pub(super) struct Batches {
    pub kind: RendererKind,
    pub camera: Camera,
    pub batches: Vec<Batch>,
    /// A buffer a layer, swapped with the draw list's so that nothing is copied.
    pub instances: Vec<Vec<Quad>>,
    pub corners: Vec<[Corner; 4]>,
    pub mesh: Mesh,
    pub images: Vec<Arc<Image>>,
    pub has_hard_edges: bool,
    /// Quads so far, except under `painter`.
    pub quads: u32,
    pub dropped: usize,
}

impl Batches {
    /// The vertex or instance buffer, in pieces.
    pub fn vertex_bytes(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let instances = self
            .instances
            .iter()
            .map(|layer| bytemuck::cast_slice(layer));
        instances.chain([
            bytemuck::cast_slice(&self.corners),
            bytemuck::cast_slice(&self.mesh.vertices),
        ])
    }

    /// Where the `painter` geometry begins in that buffer.
    pub fn mesh_offset(&self) -> u64 {
        (self.vertex_bytes().map(<[u8]>::len).sum::<usize>() - size_of_val(&self.mesh.vertices[..]))
            as u64
    }

    pub fn bytes(&self) -> usize {
        self.vertex_bytes().map(<[u8]>::len).sum::<usize>() + size_of_val(&self.mesh.indices[..])
    }
}

/// All that the compositor needs for one frame. It refers to every cached texture that it
/// uses, so frames can be skipped freely.
#[derive(Default)]
pub struct Picture {
    /// The index of the frame that made it.
    pub(crate) frame: u64,
    pub(super) background: Color,
    pub(super) main: Batches,
    pub(super) sprites: Option<(u64, Arc<Batches>)>,
    pub(super) tiles: Vec<(u64, Arc<Batches>)>,
    pub(super) newly_baked_bytes: usize,
}

impl Picture {
    /// Its camera, at the size that it is rendered at.
    pub fn camera(&self) -> Camera {
        self.main.camera
    }

    /// Its draw calls in order.
    pub fn batches(&self) -> &[Batch] {
        &self.main.batches
    }

    /// The vertices that the GPU will process.
    pub fn vertices(&self) -> usize {
        (self.main.instances.iter().map(Vec::len).sum::<usize>() + self.main.corners.len()) * 4
            + self.main.mesh.vertices.len()
    }

    /// The geometry to upload, that of newly cached textures included.
    pub fn upload_bytes(&self) -> usize {
        self.main.bytes() + self.newly_baked_bytes
    }

    /// Items left out because they would not fit the GPU's buffers.
    pub fn dropped(&self) -> usize {
        self.main.dropped
    }
}
