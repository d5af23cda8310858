//! Turns draw lists into pictures.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::batches::Batches;
use super::painter::Painter;
use super::picture::{BakedBatches, Picture};
use crate::draw::{Baked, DrawList};
use crate::engine::RendererKind;

/// Turns draw lists into pictures, and remembers the batches of cached textures.
#[derive(Default)]
pub(crate) struct Renderer {
    /// The batches of each cached texture that the last picture used, by its id.
    baked: FxHashMap<u64, Arc<Batches>>,
    painter: Painter,
}

impl Renderer {
    /// Refills `picture` from `list`, which must be begun again before its next use.
    pub(crate) fn render(
        &mut self,
        kind: RendererKind,
        list: &mut DrawList,
        picture: &mut Picture,
    ) {
        picture.background = list.background;

        let main = &mut picture.main;
        main.begin(kind, list.camera());
        for (index, (layer, canvas)) in list.finish().iter_mut().enumerate() {
            main.add_layer(index, layer.name, canvas, &mut self.painter);
        }

        let mut new_bytes = 0;
        picture.sprites = None;
        if let Some(sheet) = list.baked_sprites() {
            picture.sprites = Some(self.batches_of(sheet, kind, &mut new_bytes));
        }
        picture.tiles.clear();
        for tile in list.baked_tiles() {
            let batches = self.batches_of(tile, kind, &mut new_bytes);
            picture.tiles.push(batches);
        }
        picture.newly_baked_bytes = new_bytes;

        self.baked.clear();
        for BakedBatches { id, batches } in picture.baked() {
            self.baked.insert(*id, Arc::clone(batches));
        }
    }

    /// Takes the batches of a cached texture from the last picture, or else builds them and adds
    /// their size to `new_bytes`.
    fn batches_of(
        &mut self,
        baked: &Baked,
        kind: RendererKind,
        new_bytes: &mut usize,
    ) -> BakedBatches {
        let id = baked.id;
        if let Some(batches) = self.baked.remove(&id) {
            return BakedBatches { id, batches };
        }

        let mut batches = Batches::default();
        batches.begin(kind, baked.camera);
        batches.add_layer(0, "cache", &mut baked.canvas.clone(), &mut self.painter);
        *new_bytes += batches.size_bytes();
        BakedBatches {
            id,
            batches: Arc::new(batches),
        }
    }
}
