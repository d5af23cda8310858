//! Encodes one render pass, which draws a set of batches to a surface.

use super::{Compositor, DebugView};
use crate::draw::{Color, Texture};
use crate::engine::RendererKind;
use crate::render::Picture;
use crate::render::batches::{Batch, Batches, CORNERS_PER_QUAD, QUAD_INDICES};
use crate::render::pipelines::PipelineKey;
use crate::render::surface::{SAMPLES, Surface, upload_indices};

const INDICES_PER_QUAD: u32 = QUAD_INDICES.len() as u32;

/// What one render pass draws.
pub(super) struct Pass<'a> {
    pub picture: &'a Picture,
    /// The picture's main batches, or those of one of its cached textures.
    pub batches: &'a Batches,
    pub debug: DebugView,
    /// Whether no pass of the picture comes before this one.
    pub is_first: bool,
}

impl Pass<'_> {
    /// Whether this pass draws the frame itself, which makes it the picture's last.
    fn is_main(&self) -> bool {
        std::ptr::eq(self.batches, &self.picture.main)
    }

    /// The colour that the surface is cleared to. A cached texture starts transparent.
    fn clear_color(&self) -> wgpu::Color {
        let color = if self.debug.overdraw {
            Color::BLACK
        } else if self.is_main() {
            self.picture.background
        } else {
            Color::default()
        };
        let [r, g, b, a] = color.0.map(|channel| f64::from(channel) / 255.0);
        wgpu::Color { r, g, b, a }
    }

    /// The id of the cached texture that `batch` is drawn with, if it has one.
    fn texture_id(&self, batch: &Batch) -> Option<u64> {
        match batch.style.texture {
            Texture::None => None,
            Texture::Sprites => self.picture.sprites.as_ref().map(|sheet| sheet.id),
            Texture::Tile(id) | Texture::Image(id) => Some(id),
        }
    }
}

impl Compositor {
    /// Uploads the geometry of `pass`, and encodes the commands that draw it to `target`.
    pub(super) fn encode_pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &mut Surface,
        pass: &Pass<'_>,
    ) {
        let batches = pass.batches;
        target.prepare_to_draw(&self.gpu, batches);
        self.reserve_quad_indices(batches.corners.len());

        let mut render_pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color_attachment(target, pass.clear_color()))],
            timestamp_writes: self.timer.timestamp_writes(pass.is_first, pass.is_main()),
            ..Default::default()
        });
        render_pass.set_bind_group(0, &target.as_target, &[]);

        let batch_limit = pass.debug.batches.unwrap_or(usize::MAX);
        let mut bound_kind = None;
        for batch in batches.batches.iter().take(batch_limit) {
            if batch.range.is_empty() {
                continue;
            }
            if bound_kind != Some(batch.kind) {
                self.bind_geometry(&mut render_pass, target, batches, batch.kind);
                bound_kind = Some(batch.kind);
            }
            self.draw_batch(&mut render_pass, pass, batch);
        }
    }

    /// Makes sure that the shared index buffer covers this many `quads`.
    fn reserve_quad_indices(&mut self, quads: usize) {
        let bytes_per_quad = size_of_val(&QUAD_INDICES);
        let needed_bytes = quads * bytes_per_quad;
        let present_bytes = self.quad_indices.as_ref().map_or(0, wgpu::Buffer::size);
        if present_bytes >= needed_bytes as u64 {
            return;
        }

        // The buffer's size will be a power of two, and all of it must hold indices.
        let capacity = (needed_bytes.next_power_of_two() / bytes_per_quad) as u32;
        let indices: Vec<u32> = (0..capacity)
            .flat_map(|quad| QUAD_INDICES.map(|corner| quad * CORNERS_PER_QUAD + corner))
            .collect();
        upload_indices(&self.gpu, &mut self.quad_indices, &indices);
    }

    /// Binds the vertices and indices that the renderer `kind` draws from.
    fn bind_geometry(
        &self,
        render_pass: &mut wgpu::RenderPass<'_>,
        target: &Surface,
        batches: &Batches,
        kind: RendererKind,
    ) {
        let indices = match kind {
            RendererKind::Mesh => &self.quad_indices,
            RendererKind::Painter | RendererKind::Instanced => &target.indices,
        };
        let (Some(vertices), Some(indices)) = (&target.vertices, indices) else {
            return;
        };

        let offset_bytes = match kind {
            RendererKind::Painter => batches.mesh_offset_bytes() as u64,
            RendererKind::Mesh | RendererKind::Instanced => 0,
        };
        render_pass.set_vertex_buffer(0, vertices.slice(offset_bytes..));
        render_pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
    }

    /// Sets the pipeline and texture of `batch`, and draws it from the geometry that is bound.
    fn draw_batch(
        &mut self,
        render_pass: &mut wgpu::RenderPass<'_>,
        pass: &Pass<'_>,
        batch: &Batch,
    ) {
        let texture = pass.texture_id(batch).and_then(|id| self.cached.get(&id));
        let is_multisampled = pass.batches.has_hard_edges;
        let key = PipelineKey {
            kind: batch.kind,
            blend: batch.style.blend,
            is_textured: texture.is_some(),
            counts_overdraw: pass.debug.overdraw,
            samples: if is_multisampled { SAMPLES } else { 1 },
        };
        render_pass.set_pipeline(self.pipelines.get(&self.gpu.device, key));

        let source = texture.map_or(&self.discs, |surface| &surface.as_source);
        render_pass.set_bind_group(1, source, &[]);

        let range = batch.range.clone();
        match batch.kind {
            RendererKind::Instanced => render_pass.draw(0..CORNERS_PER_QUAD, range),
            RendererKind::Mesh => {
                let indices = range.start * INDICES_PER_QUAD..range.end * INDICES_PER_QUAD;
                render_pass.draw_indexed(indices, 0, 0..1);
            }
            RendererKind::Painter => render_pass.draw_indexed(range, 0, 0..1),
        }
    }
}

/// Has a pass clear `target` and draw to it, by way of its multisampled texture if it has one.
fn color_attachment(
    target: &Surface,
    clear_color: wgpu::Color,
) -> wgpu::RenderPassColorAttachment<'_> {
    let mut attachment = wgpu::RenderPassColorAttachment {
        view: &target.view,
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations {
            load: wgpu::LoadOp::Clear(clear_color),
            store: wgpu::StoreOp::Store,
        },
    };
    if let Some(multisampled) = &target.multisampled {
        attachment.view = multisampled;
        attachment.resolve_target = Some(&target.view);
    }
    attachment
}
