//! The layer cache: a layer that seldom changes is kept in tiles, each drawn once.

use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::cache::BYTES_PER_TEXEL;
use super::{
    Baked, Blend, CacheStats, Camera, Canvas, Color, DrawList, Form, Layer, Quad, Texture,
};
use crate::spatial::Aabb;

const TILE_PX: u32 = 256;
/// Smoothed edges reach a little past a shape, so a tile also draws what is this far outside it.
const TILE_MARGIN_PX: f32 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TileKey {
    layer: Layer,
    /// How many calls of `static_layer` for this layer come earlier in the picture.
    call: usize,
    /// The tile's column and row.
    cell: IVec2,
}

struct Tile {
    version: u64,
    baked: Arc<Baked>,
    /// Whether this picture stamps it.
    in_view: bool,
}

#[derive(Default)]
pub(super) struct TileCache {
    enabled: bool,
    by_key: FxHashMap<TileKey, Tile>,
    /// The layer of each call of `static_layer` in this picture so far.
    calls: Vec<Layer>,
    stats: CacheStats,
}

impl TileCache {
    /// Starts a picture, and forgets the tiles that the last one did not stamp.
    pub(super) fn begin(&mut self, enabled: bool) {
        self.by_key.retain(|_, tile| enabled && tile.in_view);
        for tile in self.by_key.values_mut() {
            tile.in_view = false;
        }
        self.enabled = enabled;
        self.stats = CacheStats::default();
        self.calls.clear();
    }

    /// Notes a call of `static_layer`, and returns how many there were for `layer` before it.
    fn count_call(&mut self, layer: Layer) -> usize {
        let earlier = self.calls.iter().filter(|&&other| other == layer).count();
        self.calls.push(layer);
        earlier
    }
}

impl DrawList {
    /// Draws a layer that seldom changes. `draw` adds all that touches a region; `version`
    /// returns a number that changes whenever that does. Under `layer_cache` the layer is kept
    /// in tiles; otherwise `region` is drawn every frame. A blend mode used inside it then meets
    /// only the layer's own content.
    pub fn static_layer(
        &mut self,
        layer: Layer,
        region: Aabb,
        version: impl Fn(Aabb) -> u64,
        mut draw: impl FnMut(&mut Self, Aabb),
    ) {
        self.layer(layer);
        if !self.tiles.enabled {
            draw(self, region);
            self.blend(Blend::Normal);
            return;
        }

        let call = self.tiles.count_call(layer);
        let (first, last) = self.tiles_showing(region);
        for y in first.y..=last.y {
            for x in first.x..=last.x {
                let cell = IVec2::new(x, y);
                self.stamp_tile(TileKey { layer, call, cell }, &version, &mut draw);
            }
        }
    }

    /// The first and the last tile that show the part of `region` that is in view.
    fn tiles_showing(&self, region: Aabb) -> (IVec2, IVec2) {
        let px_per_unit = self.camera.px_per_unit;
        let one_px = 1.0 / px_per_unit;
        let shown = region.grown(one_px).intersection(self.camera.view());
        let tile_at = |point: Vec2| (point * px_per_unit / TILE_PX as f32).floor().as_ivec2();
        (tile_at(shown.min), tile_at(shown.max))
    }

    /// Stamps one tile, after drawing it if the cache does not have its present version.
    fn stamp_tile(
        &mut self,
        key: TileKey,
        version_of: &impl Fn(Aabb) -> u64,
        draw: &mut impl FnMut(&mut Self, Aabb),
    ) {
        let camera = Camera {
            origin_px: key.cell.as_vec2() * TILE_PX as f32,
            px_per_unit: self.camera.px_per_unit,
            size_px: UVec2::splat(TILE_PX),
        };
        let covered = camera.view().grown(TILE_MARGIN_PX / camera.px_per_unit);
        let version = version_of(covered);

        let baked = match self.tiles.by_key.remove(&key) {
            Some(tile) if tile.version == version => {
                self.tiles.stats.hits += 1;
                tile.baked
            }
            _ => {
                self.tiles.stats.misses += 1;
                let canvas = self.draw_onto(Canvas::default(), |list| draw(list, covered));
                Baked::new(camera, canvas)
            }
        };

        let stamp = Quad {
            form: Form::stamp(UVec2::splat(TILE_PX / 2)),
            ..Quad::fill(camera.view(), Color::WHITE)
        };
        self.canvas.add_stamp(Texture::Tile(baked.id), stamp);

        let tile = Tile {
            version,
            baked,
            in_view: true,
        };
        self.tiles.by_key.insert(key, tile);
    }

    /// The tiles that this picture stamps.
    pub(crate) fn baked_tiles(&self) -> impl Iterator<Item = &Arc<Baked>> {
        let tiles = self.tiles.by_key.values();
        tiles.filter(|tile| tile.in_view).map(|tile| &tile.baked)
    }

    /// How the layer cache did, if it is on.
    pub(crate) fn layer_cache_stats(&self) -> Option<CacheStats> {
        if !self.tiles.enabled {
            return None;
        }
        let tile_bytes = (TILE_PX * TILE_PX) as usize * BYTES_PER_TEXEL;
        Some(CacheStats {
            bytes: self.baked_tiles().count() * tile_bytes,
            ..self.tiles.stats
        })
    }
}
