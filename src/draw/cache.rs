//! What the layer cache and the sprite cache share. Both draw content to a texture once, and then
//! stamp it many times: a stamp is a quad that shows part of that texture.

use std::sync::Arc;

use super::{Blend, Camera, Canvas, DrawList, unique_id};

pub(super) const BYTES_PER_TEXEL: usize = 4;

/// Content to render to a texture once. New content has a new id.
#[derive(Debug)]
pub(crate) struct Baked {
    /// An id that is unique in the process.
    pub id: u64,
    /// The texture's view of the content.
    pub camera: Camera,
    /// The content.
    pub canvas: Canvas,
}

impl Baked {
    pub(super) fn new(camera: Camera, canvas: Canvas) -> Arc<Self> {
        Arc::new(Self {
            id: unique_id(),
            camera,
            canvas,
        })
    }
}

/// How a cache did in one picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CacheStats {
    /// Tiles or sprites that were reused.
    pub hits: usize,
    /// Tiles or sprites that had to be drawn.
    pub misses: usize,
    /// The size of the cache's textures.
    pub bytes: usize,
}

impl DrawList {
    /// Runs `draw` with `canvas` in place of the present layer's, and returns that canvas.
    pub(super) fn draw_onto(&mut self, canvas: Canvas, draw: impl FnOnce(&mut Self)) -> Canvas {
        let outer_canvas = std::mem::replace(&mut self.canvas, canvas);
        let outer_blend = self.blend;
        self.blend = Blend::Normal;

        draw(self);

        self.blend = outer_blend;
        std::mem::replace(&mut self.canvas, outer_canvas)
    }
}
