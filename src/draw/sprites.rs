//! The sprite cache: a costly shape is drawn once on a sheet, and stamped from there.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::cache::BYTES_PER_TEXEL;
use super::{Baked, Blend, CacheStats, Camera, Canvas, Color, DrawList, Form, Quad, Texture};

const SHEET_PX: UVec2 = UVec2::new(2048, 1024);
/// A sprite larger than this is drawn directly: few fit on a screen.
const MAX_SPRITE_PX: u32 = 384;
/// Room round a sprite for its smoothed edges.
const SPRITE_MARGIN_PX: f32 = 2.0;

/// The sheet of sprites. It is filled in shelves, each from left to right.
#[derive(Default)]
pub(super) struct SpriteSheet {
    enabled: bool,
    px_per_unit: f32,
    /// Each sprite's centre on the sheet, by its key.
    centers_px: FxHashMap<u64, UVec2>,
    /// The top left corner of the room that is left on the last shelf.
    shelf_cursor_px: UVec2,
    shelf_height_px: u32,
    canvas: Canvas,
    /// A copy of the canvas for the renderer, unless a sprite has been added since it was made.
    baked: Option<Arc<Baked>>,
    stats: CacheStats,
}

impl SpriteSheet {
    /// Starts a picture, and returns whether the sheet had to start over.
    pub(super) fn begin(&mut self, enabled: bool, px_per_unit: f32) -> bool {
        self.stats = CacheStats::default();
        let is_stale = enabled != self.enabled || px_per_unit != self.px_per_unit;
        if is_stale {
            *self = Self {
                enabled,
                px_per_unit,
                ..Self::default()
            };
        }
        is_stale
    }

    /// Sets aside a square for a sprite and returns its centre, if the sheet has room for it.
    fn reserve(&mut self, half_side_px: u32) -> Option<UVec2> {
        // One clear pixel all round keeps neighbours from bleeding in.
        let side_px = half_side_px.saturating_mul(2).saturating_add(2);
        if side_px > MAX_SPRITE_PX {
            return None;
        }

        let mut corner_px = self.shelf_cursor_px;
        if corner_px.x + side_px > SHEET_PX.x {
            corner_px = UVec2::new(0, corner_px.y + self.shelf_height_px);
        }
        if corner_px.y + side_px > SHEET_PX.y {
            return None;
        }

        let starts_shelf = corner_px.x == 0;
        if starts_shelf || side_px > self.shelf_height_px {
            self.shelf_height_px = side_px;
        }
        self.shelf_cursor_px = corner_px + UVec2::new(side_px, 0);
        Some(corner_px + side_px / 2)
    }
}

impl DrawList {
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
        let can_stamp = self.sprites.enabled && self.blend == Blend::Normal && !self.is_stretched;
        if !can_stamp {
            self.placed(center, angle, draw);
            return;
        }

        let half_side_px = (radius * self.sprites.px_per_unit + SPRITE_MARGIN_PX) as u32;
        let sheet_center_px = if let Some(&center_px) = self.sprites.centers_px.get(&key) {
            self.sprites.stats.hits += 1;
            center_px
        } else {
            self.sprites.stats.misses += 1;
            let Some(center_px) = self.sprites.reserve(half_side_px) else {
                self.placed(center, angle, draw);
                return;
            };
            self.add_to_sheet(key, center_px, draw);
            center_px
        };

        let stamp = Quad {
            center,
            half_size: Vec2::splat(half_side_px as f32 / self.sprites.px_per_unit),
            angle,
            color: Color::WHITE,
            form: Form::stamp(sheet_center_px),
        };
        self.canvas.add_stamp(Texture::Sprites, stamp);
    }

    /// Draws a new sprite on the sheet, around `center_px`.
    #[cold]
    fn add_to_sheet(&mut self, key: u64, center_px: UVec2, draw: impl FnOnce(&mut Self)) {
        let sheet = std::mem::take(&mut self.sprites.canvas);
        let center = center_px.as_vec2() / self.sprites.px_per_unit;

        // The sheet cannot stamp from itself, so a sprite within a sprite is drawn directly.
        self.sprites.enabled = false;
        self.sprites.canvas = self.draw_onto(sheet, |list| list.placed(center, 0.0, draw));
        self.sprites.enabled = true;

        self.sprites.centers_px.insert(key, center_px);
        self.sprites.baked = None;
    }

    /// The sprite sheet, if anything is on it.
    pub(crate) fn baked_sprites(&mut self) -> Option<&Arc<Baked>> {
        let sheet = &mut self.sprites;
        if sheet.centers_px.is_empty() {
            return None;
        }

        if sheet.baked.is_none() {
            let camera = Camera {
                origin_px: Vec2::ZERO,
                px_per_unit: sheet.px_per_unit,
                size_px: SHEET_PX,
            };
            sheet.baked = Some(Baked::new(camera, sheet.canvas.clone()));
        }
        sheet.baked.as_ref()
    }

    /// How the sprite cache did, if it is on.
    pub(crate) fn sprite_cache_stats(&self) -> Option<CacheStats> {
        if !self.sprites.enabled {
            return None;
        }
        let bytes = if self.sprites.centers_px.is_empty() {
            0
        } else {
            SHEET_PX.element_product() as usize * BYTES_PER_TEXEL
        };
        Some(CacheStats {
            bytes,
            ..self.sprites.stats
        })
    }
}
