use std::hash::{BuildHasher, Hash};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::{Color, DrawList, Vertex, unique_id};
use crate::spatial::Aabb;

/// Pixels that never change. New pixels are a new image.
#[derive(Debug)]
pub struct Image {
    id: u64,
    size_px: UVec2,
    pixels: Vec<Color>,
    /// The bits of an `f32`, which order as it does.
    largest_scale: AtomicU32,
}

impl Image {
    /// The longest side that every GPU holds.
    pub const MAX_SIDE_PX: u32 = 8192;

    /// An image with the colour that `pixel` gives each place. Its sides are kept within 1 and
    /// [`MAX_SIDE_PX`](Self::MAX_SIDE_PX).
    pub fn from_fn(size_px: UVec2, mut pixel: impl FnMut(UVec2) -> Color) -> Self {
        let size_px = size_px.clamp(UVec2::ONE, UVec2::splat(Self::MAX_SIDE_PX));
        let pixels = (0..size_px.element_product())
            .map(|index| pixel(UVec2::new(index % size_px.x, index / size_px.x)))
            .collect();
        Self {
            id: unique_id(),
            size_px,
            pixels,
            largest_scale: AtomicU32::new(0),
        }
    }

    /// Unique in the process.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Its width and height.
    pub fn size_px(&self) -> UVec2 {
        self.size_px
    }

    /// Row by row.
    pub fn pixels(&self) -> &[Color] {
        &self.pixels
    }

    /// The most screen pixels that one of its own has been drawn across; 0 if it never was.
    pub fn largest_scale(&self) -> f32 {
        f32::from_bits(self.largest_scale.load(Relaxed))
    }

    /// One cell of a sprite sheet of `cells` columns and rows. The count wraps round, so that a
    /// tick number animates it.
    pub fn cell(&self, cells: UVec2, index: u64) -> Aabb {
        let cells = cells.max(UVec2::ONE);
        let (index, size) = (
            (index % u64::from(cells.element_product())) as u32,
            self.size_px.as_vec2() / cells.as_vec2(),
        );
        let min = UVec2::new(index % cells.x, index / cells.x).as_vec2() * size;
        Aabb::new(min, min + size)
    }
}

/// Images that the draw list makes for itself, kept for as long as every picture uses them.
#[derive(Default)]
pub(super) struct MadeImages(FxHashMap<u64, (Arc<Image>, bool)>);

impl MadeImages {
    pub fn get(&mut self, key: impl Hash, make: impl FnOnce() -> Image) -> Arc<Image> {
        let key =
            std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default().hash_one(key);
        let (image, is_used) = self
            .0
            .entry(key)
            .or_insert_with(|| (Arc::new(make()), true));
        *is_used = true;
        Arc::clone(image)
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, (_, is_used)| std::mem::take(is_used));
    }
}

impl DrawList {
    /// Stretches all of an image over `bounds`.
    pub fn image(&mut self, image: &Arc<Image>, bounds: Aabb) {
        self.image_slice(image, image.cell(UVec2::ONE, 0), bounds, Color::WHITE);
    }

    /// Stretches the part `slice_px` of an image over `bounds`, multiplied by `tint`.
    pub fn image_slice(&mut self, image: &Arc<Image>, slice_px: Aabb, bounds: Aabb, tint: Color) {
        let scale =
            (bounds.size() / slice_px.size()).abs().max_element() * self.px_per_local_unit();
        if scale > image.largest_scale() {
            image.largest_scale.store(scale.to_bits(), Relaxed);
        }
        let corner = |share: Vec2| Vertex {
            position: bounds.min + bounds.size() * share,
            texel: slice_px.min + slice_px.size() * share,
            color: tint,
        };
        self.add_triangles(
            Some(Arc::clone(image)),
            [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(corner),
            [0, 1, 2, 2, 1, 3],
        );
    }
}
