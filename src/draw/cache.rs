//! Drawing once and stamping many times: tiles of static layers, and a sheet of sprites.

use std::sync::Arc;

use glam::{IVec2, UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{Blend, Camera, Canvas, Color, DrawList, Form, Layer, Quad, Style, Texture};
use crate::spatial::Aabb;

const TILE_PX: u32 = 256;
const SHEET_PX: UVec2 = UVec2::new(2048, 1024);
/// A sprite larger than this is drawn directly: few fit on a screen.
const MAX_SPRITE_PX: u32 = 384;

/// Content to render to a texture once. New content has a new id.
#[derive(Debug)]
pub struct Baked {
    /// Unique in the process.
    pub id: u64,
    /// The texture's view of the content.
    pub camera: Camera,
    /// The content.
    pub canvas: Canvas,
}

impl Baked {
    fn new(camera: Camera, canvas: Canvas) -> Arc<Self> {
        Arc::new(Self {
            id: super::unique_id(),
            camera,
            canvas,
        })
    }
}

/// How a cache did in one picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CacheStats {
    /// Tiles or sprites that were reused.
    pub hits: usize,
    /// Those that had to be drawn.
    pub misses: usize,
    /// The size of its textures.
    pub bytes: usize,
}

struct Tile {
    version: u64,
    baked: Arc<Baked>,
    in_view: bool,
}

#[derive(Default)]
pub(super) struct Tiles {
    enabled: bool,
    /// By layer, which of its calls in a picture, and place.
    tiles: FxHashMap<(Layer, usize, IVec2), Tile>,
    /// The layer of each call so far.
    calls: Vec<Layer>,
    stats: CacheStats,
}

impl Tiles {
    pub fn begin(&mut self, enabled: bool) {
        self.tiles
            .retain(|_, tile| std::mem::take(&mut tile.in_view) && enabled);
        (self.enabled, self.stats) = (enabled, CacheStats::default());
        self.calls.clear();
    }
}

#[derive(Default)]
pub(super) struct SpriteSheet {
    enabled: bool,
    px_per_unit: f32,
    /// Each sprite's centre on the sheet.
    places: FxHashMap<u64, UVec2>,
    shelf_cursor_px: UVec2,
    shelf_height_px: u32,
    canvas: Canvas,
    baked: Option<Arc<Baked>>,
    stats: CacheStats,
}

impl SpriteSheet {
    /// Returns whether the sheet had to start over.
    pub fn begin(&mut self, enabled: bool, px_per_unit: f32) -> bool {
        self.stats = CacheStats::default();
        let is_stale = (enabled, px_per_unit) != (self.enabled, self.px_per_unit);
        if is_stale {
            *self = Self {
                enabled,
                px_per_unit,
                ..Self::default()
            };
        }
        is_stale
    }

    fn find_room(&mut self, half_px: u32) -> Option<UVec2> {
        // One clear pixel all round keeps neighbours from bleeding in.
        let side = half_px.saturating_mul(2).saturating_add(2);
        let mut corner = self.shelf_cursor_px;
        if corner.x + side.min(MAX_SPRITE_PX) > SHEET_PX.x {
            corner = UVec2::new(0, corner.y + self.shelf_height_px);
        }
        if side > MAX_SPRITE_PX || corner.y + side > SHEET_PX.y {
            return None;
        }
        self.shelf_height_px = if corner.x == 0 {
            side
        } else {
            self.shelf_height_px.max(side)
        };
        self.shelf_cursor_px = corner + UVec2::new(side, 0);
        Some(corner + side / 2)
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
            return self.blend(Blend::Normal);
        }
        let call = self
            .tiles
            .calls
            .iter()
            .filter(|earlier| **earlier == layer)
            .count();
        self.tiles.calls.push(layer);
        let (px_per_unit, shown) = (
            self.camera.px_per_unit,
            region
                .grown(1.0 / self.camera.px_per_unit)
                .intersection(self.camera.view()),
        );
        let tile_at = |point: Vec2| (point * px_per_unit / TILE_PX as f32).floor().as_ivec2();
        let (first, last) = (tile_at(shown.min), tile_at(shown.max));
        for place in
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
        {
            let camera = Camera {
                origin_px: place.as_vec2() * TILE_PX as f32,
                px_per_unit,
                size_px: UVec2::splat(TILE_PX),
            };
            // Smoothed edges reach a little past a shape.
            let covered = camera.view().grown(2.0 / px_per_unit);
            let version = version(covered);
            let baked = match self.tiles.tiles.remove(&(layer, call, place)) {
                Some(tile) if tile.version == version => {
                    self.tiles.stats.hits += 1;
                    tile.baked
                }
                _ => {
                    self.tiles.stats.misses += 1;
                    Baked::new(
                        camera,
                        self.aside(Canvas::default(), |list| draw(list, covered)),
                    )
                }
            };
            let stamp = Quad {
                form: Form::stamp(UVec2::splat(TILE_PX / 2)),
                ..Quad::fill(camera.view(), Color::WHITE)
            };
            self.canvas
                .styled(Style {
                    texture: Texture::Tile(baked.id),
                    ..Style::default()
                })
                .push(stamp);
            self.tiles.tiles.insert(
                (layer, call, place),
                Tile {
                    version,
                    baked,
                    in_view: true,
                },
            );
        }
    }

    /// Draws a costly shape. `draw` adds it around the origin, within `radius` each way, and
    /// the same for the same `key`. Under `sprite_cache` it runs once and is stamped after.
    #[inline]
    pub fn sprite(
        &mut self,
        key: u64,
        center: Vec2,
        angle: f32,
        radius: f32,
        draw: impl FnOnce(&mut Self),
    ) {
        if !self.sprites.enabled || self.blend != Blend::Normal || self.is_stretched {
            return self.placed(center, angle, draw);
        }
        let half_px = (radius * self.sprites.px_per_unit + 2.0) as u32;
        let place = match self.sprites.places.get(&key) {
            Some(&place) => {
                self.sprites.stats.hits += 1;
                place
            }
            None => {
                self.sprites.stats.misses += 1;
                let Some(place) = self.sprites.find_room(half_px) else {
                    return self.placed(center, angle, draw);
                };
                self.add_to_sheet(key, place, draw);
                place
            }
        };
        let half_size = Vec2::splat(half_px as f32 / self.sprites.px_per_unit);
        let stamp = Quad {
            center,
            half_size,
            angle,
            color: Color::WHITE,
            form: Form::stamp(place),
        };
        self.canvas
            .styled(Style {
                texture: Texture::Sprites,
                ..Style::default()
            })
            .push(stamp);
    }

    #[cold]
    fn add_to_sheet(&mut self, key: u64, place: UVec2, draw: impl FnOnce(&mut Self)) {
        let (sheet, center) = (
            std::mem::take(&mut self.sprites.canvas),
            place.as_vec2() / self.sprites.px_per_unit,
        );
        // The sheet cannot stamp from itself, so a sprite within a sprite is drawn directly.
        self.sprites.enabled = false;
        self.sprites.canvas = self.aside(sheet, |list| list.placed(center, 0.0, draw));
        self.sprites.enabled = true;
        self.sprites.places.insert(key, place);
        self.sprites.baked = None;
    }

    fn aside(&mut self, canvas: Canvas, draw: impl FnOnce(&mut Self)) -> Canvas {
        let (outer, blend) = (
            std::mem::replace(&mut self.canvas, canvas),
            std::mem::take(&mut self.blend),
        );
        draw(self);
        self.blend = blend;
        std::mem::replace(&mut self.canvas, outer)
    }

    /// The sprite sheet, if anything is on it.
    pub fn baked_sprites(&mut self) -> Option<&Arc<Baked>> {
        let sheet = &mut self.sprites;
        let camera = Camera {
            origin_px: Vec2::ZERO,
            px_per_unit: sheet.px_per_unit,
            size_px: SHEET_PX,
        };
        (!sheet.places.is_empty()).then(|| {
            &*sheet
                .baked
                .get_or_insert_with(|| Baked::new(camera, sheet.canvas.clone()))
        })
    }

    /// The tiles that this picture stamps.
    pub fn baked_tiles(&self) -> impl Iterator<Item = &Arc<Baked>> {
        self.tiles
            .tiles
            .values()
            .filter(|tile| tile.in_view)
            .map(|tile| &tile.baked)
    }

    /// How the layer cache did, if it is on.
    pub fn layer_cache_stats(&self) -> Option<CacheStats> {
        let bytes = self.baked_tiles().count() * (TILE_PX * TILE_PX * 4) as usize;
        self.tiles.enabled.then_some(CacheStats {
            bytes,
            ..self.tiles.stats
        })
    }

    /// How the sprite cache did, if it is on.
    pub fn sprite_cache_stats(&self) -> Option<CacheStats> {
        let bytes = if self.sprites.places.is_empty() {
            0
        } else {
            SHEET_PX.element_product() as usize * 4
        };
        self.sprites.enabled.then_some(CacheStats {
            bytes,
            ..self.sprites.stats
        })
    }
}
