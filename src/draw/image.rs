//! Images, and how they are drawn.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Color, DrawList, Vertex, unique_id};
use crate::spatial::Aabb;

/// Pixels that never change. New pixels are a new image.
#[derive(Debug, Serialize, Deserialize)]
pub struct Image {
    id: u64,
    size_px: UVec2,
    pixels: Vec<Color>,
    /// The bits of the `f32` that [`Self::largest_scale`] returns.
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

    /// The image's id, which is unique in the process.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The image's width and height.
    pub fn size_px(&self) -> UVec2 {
        self.size_px
    }

    /// All of the image, as a slice of it.
    pub(super) fn bounds_px(&self) -> Aabb {
        Aabb::new(Vec2::ZERO, self.size_px.as_vec2())
    }

    /// The image's pixels, row by row.
    pub fn pixels(&self) -> &[Color] {
        &self.pixels
    }

    /// The most screen pixels that one of the image's own has been drawn across. It is 0 if the
    /// image has never been drawn.
    pub(crate) fn largest_scale(&self) -> f32 {
        f32::from_bits(self.largest_scale.load(Relaxed))
    }

    /// One cell of a sprite sheet of `cells` columns and rows. The count wraps round, so that a
    /// tick number animates it.
    pub fn cell(&self, cells: UVec2, index: u64) -> Aabb {
        let cells = cells.max(UVec2::ONE);
        let size_px = self.size_px.as_vec2() / cells.as_vec2();
        let index = (index % u64::from(cells.element_product())) as u32;
        let column_and_row = UVec2::new(index % cells.x, index / cells.x);
        let corner_px = column_and_row.as_vec2() * size_px;
        Aabb::new(corner_px, corner_px + size_px)
    }
}

/// The images of text and gradients, which are kept for as long as every picture uses them.
#[derive(Default)]
pub(super) struct GeneratedImages {
    by_key_hash: FxHashMap<u64, GeneratedImage>,
}

struct GeneratedImage {
    image: Arc<Image>,
    /// Whether this picture uses it.
    is_used: bool,
}

impl GeneratedImages {
    /// The image that is kept for `key`, or else the one that `make` returns.
    pub(super) fn get_or_make(
        &mut self,
        key: impl Hash,
        make: impl FnOnce() -> Image,
    ) -> Arc<Image> {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(key);
        let entry = self.by_key_hash.entry(hash);
        let generated = entry.or_insert_with(|| GeneratedImage {
            image: Arc::new(make()),
            is_used: true,
        });
        generated.is_used = true;
        Arc::clone(&generated.image)
    }

    /// Starts a picture, and forgets the images that the last one did not use.
    pub(super) fn begin(&mut self) {
        self.by_key_hash.retain(|_, generated| generated.is_used);
        for generated in self.by_key_hash.values_mut() {
            generated.is_used = false;
        }
    }
}

impl DrawList {
    /// Stretches all of an image over `bounds`.
    pub fn image(&mut self, image: &Arc<Image>, bounds: Aabb) {
        self.image_slice(image, image.bounds_px(), bounds, Color::WHITE);
    }

    /// Stretches the part `slice_px` of an image over `bounds`, multiplied by `tint`.
    pub fn image_slice(&mut self, image: &Arc<Image>, slice_px: Aabb, bounds: Aabb, tint: Color) {
        let units_per_texel = (bounds.size() / slice_px.size()).abs().max_element();
        let scale = units_per_texel * self.px_per_local_unit();
        if scale > image.largest_scale() {
            image.largest_scale.store(scale.to_bits(), Relaxed);
        }

        let corner = |share: Vec2| Vertex {
            position: bounds.min + bounds.size() * share,
            texel: slice_px.min + slice_px.size() * share,
            color: tint,
        };
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(corner);
        let two_triangles = [0, 1, 2, 2, 1, 3];
        self.add_triangles(Some(Arc::clone(image)), corners, two_triangles);
    }
}
