//! What a game is handed when it draws, and culling.

use std::sync::Arc;

use super::{Game, Space};
use crate::assets::{Asset, Assets};
use crate::draw::{Camera, DrawList, Image, Quad};
use crate::spatial::Aabb;

/// Culling keeps this much around the view, in world units.
pub(super) const CULLING_MARGIN: f32 = 50.0;

/// What [`Game::draw`] can use.
pub struct Scene<'a, G: Game> {
    /// How many ticks have run.
    pub tick: u64,
    /// How far the moment to draw lies before the last tick, from 0 to 1 tick. Drawing at
    /// `position - velocity * lag` keeps motion smooth at any frame rate.
    pub lag: f32,
    /// What the game's knobs are set to.
    pub settings: &'a G::Settings,
    /// The game's cosmetics.
    pub cosmetic: &'a G::Cosmetic,
    /// The picture's camera.
    pub camera: Camera,
    /// What has to be drawn: the view and a margin under `culling`, otherwise everything.
    pub region: Aabb,
    /// Entities drawn so far, for the `visible` counter.
    pub visible: usize,
    pub(super) culled: usize,
    pub(super) world: Aabb,
    pub(super) assets: &'a Assets,
    pub(super) space: &'a mut Space,
}

/// The items that have to be drawn. At least one of the two slices is empty, so a caller can go
/// through both without a branch.
struct VisibleItems<'items, 'rows, T> {
    /// Every item, if the whole world has to be drawn.
    all: &'items [T],
    /// Otherwise, the rows of the items that culling kept, ascending.
    rows: &'rows [u32],
}

impl<G: Game> Scene<'_, G> {
    /// The image of an asset: clear until it has loaded, and magenta checks if it cannot be.
    pub fn image(&self, asset: &Asset) -> Arc<Image> {
        asset.image_at(0.0)
    }

    /// The frame that an animated GIF shows this many seconds in; it loops.
    pub fn animation(&self, asset: &Asset, seconds: f32) -> Arc<Image> {
        asset.image_at(seconds)
    }

    /// The contents of a JSON asset, once it has loaded.
    pub fn json(&self, asset: &Asset) -> Option<Arc<serde_json::Value>> {
        asset.json()
    }

    /// The share of the game's assets that have loaded.
    pub fn loading_progress(&self) -> f32 {
        self.assets.progress()
    }

    /// Whether an entity at `bounds` has to be drawn; if so it is counted as visible.
    #[inline]
    pub fn sees(&mut self, bounds: Aabb) -> bool {
        let is_seen = self.region.overlaps(bounds);
        // The caller branches on this anyway, so only one count is touched.
        if is_seen {
            self.visible += 1;
        } else {
            self.culled += 1;
        }
        is_seen
    }

    /// Those of `items` that have to be drawn, in order, looked up in the spatial index.
    /// `items` must be what the last tick indexed.
    pub fn visible_of<'i, T>(
        &'i mut self,
        items: &'i [T],
        bounds: impl Fn(&T) -> Aabb,
    ) -> impl Iterator<Item = &'i T> + Clone {
        let VisibleItems { all, rows } = self.cull(items, bounds);
        let kept = rows.iter().map(|&row| &items[row as usize]);
        all.iter().chain(kept)
    }

    /// Adds a quad for each of `items` that has to be drawn, made from its row and itself. This is
    /// faster than a loop over [`visible_of`](Self::visible_of).
    #[inline]
    pub fn draw_visible<'i, T>(
        &mut self,
        items: &'i [T],
        bounds: impl Fn(&T) -> Aabb,
        out: &mut DrawList,
        quad: impl Fn(usize, &'i T) -> Quad,
    ) {
        let VisibleItems { all, rows } = self.cull(items, bounds);
        out.extend(all.iter().enumerate().map(|(row, item)| quad(row, item)));
        out.extend(
            rows.iter()
                .map(|&row| quad(row as usize, &items[row as usize])),
        );
    }

    /// Finds the items that have to be drawn, and counts them as visible.
    fn cull<'i, T>(
        &mut self,
        items: &'i [T],
        bounds: impl Fn(&T) -> Aabb,
    ) -> VisibleItems<'i, '_, T> {
        if self.region.encloses(self.world) {
            self.visible += items.len();
            return VisibleItems {
                all: items,
                rows: &[],
            };
        }

        let bounds_of_row = |row: usize| bounds(&items[row]);
        let rows = self.space.rows_in(self.region, items.len(), bounds_of_row);
        self.visible += rows.len();
        self.culled += items.len() - rows.len();
        VisibleItems { all: &[], rows }
    }
}
