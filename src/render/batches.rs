//! Turns the layers of a draw list into draw calls, and geometry that is ready to upload.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use egui::epaint::Mesh;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::painter::{self, Painter};
use crate::draw::{Camera, Canvas, Color, Form, Image, Quad, Style, Texture};
use crate::engine::RendererKind;

/// The most that one picture uploads; wgpu's default limit on a buffer is 256 MiB.
pub(super) const MAX_BUFFER_BYTES: usize = 240 << 20;

pub(super) const CORNERS_PER_QUAD: u32 = 4;
/// The two triangles of a quad whose corners run top left, top right, bottom left, bottom right.
pub(super) const QUAD_INDICES: [u32; 6] = [0, 1, 2, 2, 1, 3];

/// How far a smoothed edge reaches outside its quad. `shader.wgsl` has the same margin.
const EDGE_MARGIN_PX: f32 = 0.5;

/// A vertex of the `mesh` renderer.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable, Serialize, Deserialize)]
pub(super) struct Corner {
    pub position: Vec2,
    /// Half the size of the whole quad, so that the shader can round and smooth its edges.
    pub half_size: Vec2,
    pub color: Color,
    pub form: Form,
}

/// One draw call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Batch {
    /// The layer that the batch belongs to.
    pub layer: Cow<'static, str>,
    /// The batch's blend mode and texture.
    pub style: Style,
    /// How many quads or triangles the batch has.
    pub items: usize,
    /// The renderer that draws the batch. Triangles are `painter` geometry under every renderer.
    pub(super) kind: RendererKind,
    /// The batch's quads, or for `painter` geometry its indices.
    pub(super) range: Range<u32>,
}

/// Upload-ready geometry for one texture.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Batches {
    /// The renderer that draws the quads.
    pub kind: RendererKind,
    pub camera: Camera,
    pub batches: Vec<Batch>,
    /// The quads of the `instanced` renderer. Each layer has a buffer, which is swapped with the
    /// draw list's so that nothing is copied.
    pub instances: Vec<Vec<Quad>>,
    /// The quads of the `mesh` renderer.
    pub corners: Vec<[Corner; 4]>,
    /// The `painter` geometry: that renderer's quads, and every renderer's triangles.
    pub mesh: Mesh,
    /// The images that the batches are textured with.
    pub images: Vec<Arc<Image>>,
    /// Whether some edges are smooth only with multisampling.
    pub has_hard_edges: bool,
    /// How many quads `instances` or `corners` has taken so far.
    pub quad_count: u32,
    /// How many items were left out because they would not fit the GPU's buffers.
    pub dropped: usize,
}

impl Batches {
    /// The vertex or instance buffer, in pieces.
    pub(super) fn vertex_bytes(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let instances = self
            .instances
            .iter()
            .map(|layer| bytemuck::cast_slice(layer));
        instances.chain([
            bytemuck::cast_slice(&self.corners),
            bytemuck::cast_slice(&self.mesh.vertices),
        ])
    }

    fn vertex_buffer_size_bytes(&self) -> usize {
        self.vertex_bytes().map(<[u8]>::len).sum()
    }

    /// Where the `painter` geometry begins in the vertex buffer.
    pub(super) fn mesh_offset_bytes(&self) -> usize {
        self.vertex_buffer_size_bytes() - size_of_val(&self.mesh.vertices[..])
    }

    /// The size of the vertices and the indices together.
    pub(super) fn size_bytes(&self) -> usize {
        self.vertex_buffer_size_bytes() + size_of_val(&self.mesh.indices[..])
    }

    /// Empties the batches for a new picture. The buffers are kept unless the renderer changes.
    pub(super) fn begin(&mut self, kind: RendererKind, camera: Camera) {
        if kind != self.kind {
            *self = Self {
                kind,
                ..Self::default()
            };
        }

        self.camera = camera;
        self.dropped = 0;
        self.quad_count = 0;
        self.has_hard_edges = false;
        self.images.clear();
        self.batches.clear();
        for layer in &mut self.instances {
            layer.clear();
        }
        self.corners.clear();
        self.mesh.vertices.clear();
        self.mesh.indices.clear();
    }

    /// Adds a batch for each run of one style on a layer's canvas. It takes the canvas's images,
    /// and under the `instanced` renderer its quads.
    pub(super) fn add_layer(
        &mut self,
        layer_index: usize,
        layer: &'static str,
        canvas: &mut Canvas,
        painter: &mut Painter,
    ) {
        let quads_before = self.quad_count;
        let taken_bytes = self.mesh_offset_bytes();
        let first_vertex =
            painter::add_vertices(&canvas.vertices, self.camera, taken_bytes, &mut self.mesh);
        self.images.append(&mut canvas.images);
        self.has_hard_edges |= canvas.has_hard_edges;

        for (style, run) in canvas.runs() {
            if style.is_triangles {
                self.add_triangle_batch(layer, style, &canvas.indices[run], first_vertex);
            } else {
                self.add_quad_batch(layer, style, &canvas.quads[run], painter);
            }
        }

        if self.kind == RendererKind::Instanced {
            if self.instances.len() <= layer_index {
                self.instances.resize_with(layer_index + 1, Vec::new);
            }
            let instances = &mut self.instances[layer_index];
            std::mem::swap(instances, &mut canvas.quads);
            instances.truncate((self.quad_count - quads_before) as usize);
        }
    }

    /// Adds a batch of as many of these triangles as fit. Their vertices begin at `first_vertex` in
    /// the mesh, or did not fit it.
    #[inline]
    fn add_triangle_batch(
        &mut self,
        layer: &'static str,
        style: Style,
        indices: &[u32],
        first_vertex: Option<u32>,
    ) {
        let start = self.range_end(RendererKind::Painter);
        let items = match first_vertex {
            Some(first_vertex) => painter::add_indices(indices, first_vertex, &mut self.mesh),
            None => 0,
        };

        self.dropped += indices.len() / 3 - items;
        self.batches.push(Batch {
            layer: layer.into(),
            style,
            items,
            kind: RendererKind::Painter,
            range: start..self.range_end(RendererKind::Painter),
        });
    }

    /// Adds a batch of as many of `quads` as fit.
    #[inline]
    fn add_quad_batch(
        &mut self,
        layer: &'static str,
        style: Style,
        quads: &[Quad],
        painter: &mut Painter,
    ) {
        let is_textured = style.texture != Texture::None;
        let start = self.range_end(self.kind);
        let items = match self.kind {
            RendererKind::Painter => painter.paint(quads, is_textured, self.camera, &mut self.mesh),
            RendererKind::Mesh => self.add_corners(quads, is_textured),
            // `add_layer` takes the quads themselves, all at once.
            RendererKind::Instanced => self.claim_room(quads.len(), size_of::<Quad>()),
        };

        self.dropped += quads.len() - items;
        self.batches.push(Batch {
            layer: layer.into(),
            style,
            items,
            kind: self.kind,
            range: start..self.range_end(self.kind),
        });
    }

    /// Where the geometry for the renderer `kind` ends so far, in the units of [`Batch::range`].
    fn range_end(&self, kind: RendererKind) -> u32 {
        match kind {
            RendererKind::Painter => self.mesh.indices.len() as u32,
            RendererKind::Mesh | RendererKind::Instanced => self.quad_count,
        }
    }

    /// Appends the corners of as many of `quads` as fit, and returns how many that was.
    fn add_corners(&mut self, quads: &[Quad], is_textured: bool) -> usize {
        // A smoothed edge needs room; a texture brings its own.
        let margin = if is_textured {
            0.0
        } else {
            EDGE_MARGIN_PX / self.camera.px_per_unit
        };
        let fitting = self.claim_room(quads.len(), size_of::<[Corner; 4]>());
        let corners = quads[..fitting].iter().map(|quad| corners_of(quad, margin));
        self.corners.extend(corners);
        fitting
    }

    /// Counts in as many of `wanted` more quads as fit the vertex buffer, and returns how many.
    fn claim_room(&mut self, wanted: usize, bytes_per_quad: usize) -> usize {
        let free_bytes = MAX_BUFFER_BYTES.saturating_sub(size_of_val(&self.mesh.vertices[..]));
        let room = (free_bytes / bytes_per_quad).saturating_sub(self.quad_count as usize);
        let fitting = room.min(wanted);
        self.quad_count += fitting as u32;
        fitting
    }
}

/// The corners of a quad grown by `margin`, in the order that [`QUAD_INDICES`] expects.
#[inline]
fn corners_of(quad: &Quad, margin: f32) -> [Corner; 4] {
    let reach = quad.half_size + margin;
    let mut top_right = Vec2::new(reach.x, -reach.y);
    let mut bottom_right = reach;
    if quad.angle != 0.0 {
        let rotation = Vec2::from_angle(quad.angle);
        top_right = rotation.rotate(top_right);
        bottom_right = rotation.rotate(bottom_right);
    }

    [-bottom_right, top_right, -top_right, bottom_right].map(|offset| Corner {
        position: quad.center + offset,
        half_size: quad.half_size,
        color: quad.color,
        form: quad.form,
    })
}
