use std::sync::Arc;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::batches::{Batch, Batches, Corner, MAX_BUFFER_BYTES, Picture};
use super::painter::Painter;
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
            picture.main.add(index, layer.name, canvas, &mut self.painter);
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
        self.baked.extend(picture.tiles.iter().chain(&picture.sprites).cloned());
    }
}

impl Batches {
    fn begin(&mut self, kind: RendererKind, camera: Camera) {
        if kind != self.kind {
            *self = Self { kind, ..Self::default() };
        }
        (self.camera, self.dropped) = (camera, 0);
        self.batches.clear();
        self.instances.iter_mut().for_each(Vec::clear);
        self.corners.clear();
        self.mesh.vertices.clear();
        self.mesh.indices.clear();
    }

    fn add(&mut self, index: usize, layer: &'static str, canvas: &mut Canvas, painter: &mut Painter) {
        let first = self.batches.last().map_or(0, |batch| batch.range.end);
        let mut start = first;
        for (style, run) in canvas.runs() {
            let quads = &canvas.quads[run];
            let fitting = |bytes_each: usize| &quads[..quads.len().min(MAX_BUFFER_BYTES / bytes_each - start as usize)];
            let items = match self.kind {
                RendererKind::Instanced => fitting(size_of::<Quad>()).len(),
                RendererKind::Mesh => {
                    // Room for a smoothed edge; a texture brings its own.
                    let margin = if style.texture == Texture::None { 0.5 / self.camera.px_per_unit } else { 0.0 };
                    let quads = fitting(size_of::<[Corner; 4]>());
                    self.corners.extend(quads.iter().map(|quad| corners(quad, margin)));
                    quads.len()
                }
                RendererKind::Painter => {
                    painter.paint(quads, style.texture != Texture::None, self.camera, &mut self.mesh)
                }
            };
            let end =
                if self.kind == RendererKind::Painter { self.mesh.indices.len() as u32 } else { start + items as u32 };
            self.dropped += quads.len() - items;
            self.batches.push(Batch { layer, style, items, range: start..end });
            start = end;
        }
        if self.kind == RendererKind::Instanced {
            self.instances.resize_with(self.instances.len().max(index + 1), Vec::new);
            std::mem::swap(&mut self.instances[index], &mut canvas.quads);
            self.instances[index].truncate((start - first) as usize);
        }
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
