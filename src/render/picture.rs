//! One frame's batches, as they pass from the renderer to the compositor.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::batches::{Batch, Batches, CORNERS_PER_QUAD};
use crate::draw::{Camera, Color};

/// The batches that draw a cached texture, with the id under which it is cached.
#[derive(Serialize, Deserialize)]
pub(super) struct BakedBatches {
    pub id: u64,
    pub batches: Arc<Batches>,
}

/// All that the compositor needs for one frame. It refers to every cached texture that it
/// uses, so frames can be skipped freely.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Picture {
    /// The index of the frame that made the picture.
    pub(crate) frame: u64,
    pub(super) background: Color,
    /// The batches of the frame itself.
    pub(super) main: Batches,
    /// The cached sheet of sprites, if any is used.
    pub(super) sprites: Option<BakedBatches>,
    pub(super) tiles: Vec<BakedBatches>,
    /// The size of the geometry of the cached textures that are new in this picture.
    pub(super) newly_baked_bytes: usize,
}

impl Picture {
    /// The picture's camera, at the size that it is rendered at.
    pub(crate) fn camera(&self) -> Camera {
        self.main.camera
    }

    /// The picture's draw calls, in order.
    pub(crate) fn batches(&self) -> &[Batch] {
        &self.main.batches
    }

    /// How many vertices the GPU will process.
    pub(crate) fn vertices(&self) -> usize {
        let instances: usize = self.main.instances.iter().map(Vec::len).sum();
        let quads = instances + self.main.corners.len();
        quads * CORNERS_PER_QUAD as usize + self.main.mesh.vertices.len()
    }

    /// The size of the geometry to upload, that of newly cached textures included.
    pub(crate) fn upload_bytes(&self) -> usize {
        self.main.size_bytes() + self.newly_baked_bytes
    }

    /// How many items were left out because they would not fit the GPU's buffers.
    pub(crate) fn dropped(&self) -> usize {
        self.main.dropped
    }

    /// The cached textures that the picture uses. Tiles stamp sprites, so the sheet comes first.
    pub(super) fn baked(&self) -> impl Iterator<Item = &BakedBatches> {
        self.sprites.iter().chain(&self.tiles)
    }
}
