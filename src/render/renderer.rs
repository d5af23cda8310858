use std::sync::Arc;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::batches::{Batch, Batches, Corner, MAX_BUFFER_BYTES, Picture};
use super::painter::{self, Painter};
use crate::draw::{Baked, Camera, Canvas, DrawList, Quad, Texture};
use crate::engine::RendererKind;

/// Turns draw lists into pictures, and remembers the batches of cached textures.
#[derive(Default)]
pub struct Renderer {
    baked: FxHashMap<u64, Arc<Batches>>,
    painter: Painter,
}

impl Renderer {
    /// Refills `picture` from `list`, which must be begun again before its next use.
    pub fn render(&mut self, kind: RendererKind, list: &mut DrawList, picture: &mut Picture) {
        (picture.background, picture.newly_baked_bytes) = (list.background, 0);
        picture.main.begin(kind, list.camera());
        for (index, (layer, canvas)) in list.finish().iter_mut().enumerate() {
            picture
                .main
                .add(index, layer.name, canvas, &mut self.painter);
        }
        let mut batches_of = |baked: &Arc<Baked>| {
            let batches = self.baked.remove(&baked.id).unwrap_or_else(|| {
                let mut batches = Batches::default();
                batches.begin(kind, baked.camera);
                batches.add(0, "cache", &mut baked.canvas.clone(), &mut self.painter);
                picture.newly_baked_bytes += batches.bytes();
                Arc::new(batches)
            });
            (baked.id, batches)
        };
        picture.sprites = list.baked_sprites().map(&mut batches_of);
        picture.tiles.clear();
        picture.tiles.extend(list.baked_tiles().map(batches_of));
        self.baked.clear();
        self.baked
            .extend(picture.tiles.iter().chain(&picture.sprites).cloned());
    }
}

impl Batches {
    fn begin(&mut self, kind: RendererKind, camera: Camera) {
        if kind != self.kind {
            *self = Self {
                kind,
                ..Self::default()
            };
        }
        (self.camera, self.dropped, self.quads, self.has_hard_edges) = (camera, 0, 0, false);
        self.images.clear();
        self.batches.clear();
        self.instances.iter_mut().for_each(Vec::clear);
        self.corners.clear();
        self.mesh.vertices.clear();
        self.mesh.indices.clear();
    }

    fn add(
        &mut self,
        index: usize,
        layer: &'static str,
        canvas: &mut Canvas,
        painter: &mut Painter,
    ) {
        let (first_quad, first_vertex) = (
            self.quads,
            painter::add_vertices(
                &canvas.vertices,
                self.camera,
                self.mesh_offset() as usize,
                &mut self.mesh,
            ),
        );
        self.images.append(&mut canvas.images);
        self.has_hard_edges |= canvas.has_hard_edges;
        for (style, run) in canvas.runs() {
            let (kind, wanted) = if style.is_triangles {
                (RendererKind::Painter, run.len() / 3)
            } else {
                (self.kind, run.len())
            };
            let (start_quad, start_index) = (self.quads, self.mesh.indices.len() as u32);
            let items = match first_vertex {
                Some(first) if style.is_triangles => {
                    painter::add_indices(&canvas.indices[run], first, &mut self.mesh)
                }
                None if style.is_triangles => 0,
                _ => self.add_quads(&canvas.quads[run], style.texture != Texture::None, painter),
            };
            let range = if kind == RendererKind::Painter {
                start_index..self.mesh.indices.len() as u32
            } else {
                start_quad..self.quads
            };
            self.dropped += wanted - items;
            self.batches.push(Batch {
                layer,
                style,
                items,
                kind,
                range,
            });
        }
        if self.kind == RendererKind::Instanced {
            self.instances
                .resize_with(self.instances.len().max(index + 1), Vec::new);
            std::mem::swap(&mut self.instances[index], &mut canvas.quads);
            self.instances[index].truncate((self.quads - first_quad) as usize);
        }
    }

    /// Returns how many fit.
    fn add_quads(&mut self, quads: &[Quad], is_textured: bool, painter: &mut Painter) -> usize {
        let free_bytes = MAX_BUFFER_BYTES.saturating_sub(size_of_val(&self.mesh.vertices[..]));
        let room = |bytes_each: usize| {
            (free_bytes / bytes_each)
                .saturating_sub(self.quads as usize)
                .min(quads.len())
        };
        let fitting = match self.kind {
            RendererKind::Painter => {
                return painter.paint(quads, is_textured, self.camera, &mut self.mesh);
            }
            RendererKind::Instanced => room(size_of::<Quad>()),
            RendererKind::Mesh => {
                // Room for a smoothed edge; a texture brings its own.
                let (fitting, margin) = (
                    room(size_of::<[Corner; 4]>()),
                    if is_textured {
                        0.0
                    } else {
                        0.5 / self.camera.px_per_unit
                    },
                );
                self.corners
                    .extend(quads[..fitting].iter().map(|quad| corners(quad, margin)));
                fitting
            }
        };
        self.quads += fitting as u32;
        fitting
    }
}

#[inline]
fn corners(quad: &Quad, margin: f32) -> [Corner; 4] {
    let reach = quad.half_size + margin;
    let (mut rising, mut falling) = (Vec2::new(reach.x, -reach.y), reach);
    if quad.angle != 0.0 {
        let rotation = Vec2::from_angle(quad.angle);
        (rising, falling) = (rotation.rotate(rising), rotation.rotate(falling));
    }
    [-falling, rising, -rising, falling].map(|offset| Corner {
        position: quad.center + offset,
        half_size: quad.half_size,
        color: quad.color,
        form: quad.form,
    })
}
