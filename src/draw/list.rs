use std::sync::Arc;

use glam::Affine2;

use super::cache::{SpriteSheet, Tiles};
use super::image::MadeImages;
use super::path::Tessellators;
use super::{Blend, Camera, Canvas, Color, Image, Quad, Style, Texture, Vertex};

/// A named depth of the picture. Lower layers are drawn first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layer {
    /// Its place in the drawing order.
    pub order: i32,
    /// Its name in the workbench.
    pub name: &'static str,
}

impl Layer {
    /// A layer drawn after those of lower `order`.
    pub const fn new(name: &'static str, order: i32) -> Self {
        Self { order, name }
    }
}

/// Everything in one picture. It is reused from frame to frame, with its caches.
#[derive(Default)]
pub struct DrawList {
    /// The colour under every layer.
    pub background: Color,
    pub(super) camera: Camera,
    /// The layer being drawn is moved out to here, so that adding a quad looks nothing up.
    pub(super) canvas: Canvas,
    pub(super) blend: Blend,
    pub(super) tiles: Tiles,
    pub(super) sprites: SpriteSheet,
    pub(super) paths: Tessellators,
    pub(super) made_images: MadeImages,
    pub(super) world_from_local: Affine2,
    /// Whether that may do more than turn and move, which a cached sprite cannot follow.
    pub(super) is_stretched: bool,
    layers: Vec<(Layer, Canvas)>,
    current: Option<usize>,
}

impl DrawList {
    /// Empties the list for a new picture.
    pub fn begin(&mut self, camera: Camera, layer_cache: bool, sprite_cache: bool) {
        self.finish();
        self.layers
            .iter_mut()
            .for_each(|(_, canvas)| canvas.clear());
        if self.sprites.begin(sprite_cache, camera.px_per_unit) {
            // Tiles hold stamps from the sheet, and share its zoom.
            self.tiles = Tiles::default();
        }
        self.tiles.begin(layer_cache);
        self.made_images.forget_unused();
        self.paths.costliest.clear();
        (self.world_from_local, self.is_stretched) = (Affine2::IDENTITY, false);
        (self.camera, self.background) = (camera, Color::BLACK);
        self.layer(Layer::new("main", 0));
    }

    /// Closes the picture and returns its layers from the bottom up.
    pub fn finish(&mut self) -> &mut [(Layer, Canvas)] {
        if let Some(current) = self.current.take() {
            self.layers[current].1 = std::mem::take(&mut self.canvas);
        }
        &mut self.layers
    }

    pub(super) fn current_layer(&self) -> Option<Layer> {
        self.current.map(|index| self.layers[index].0)
    }

    /// The camera of this picture.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Draws on `layer` from now on, with normal blending.
    pub fn layer(&mut self, layer: Layer) {
        self.finish();
        let index = self
            .layers
            .binary_search_by_key(&layer, |(layer, _)| *layer)
            .unwrap_or_else(|index| {
                self.layers.insert(index, (layer, Canvas::default()));
                index
            });
        self.canvas = std::mem::take(&mut self.layers[index].1);
        (self.current, self.blend) = (Some(index), Blend::Normal);
    }

    /// Blends this way from now on.
    pub fn blend(&mut self, blend: Blend) {
        self.blend = blend;
    }

    /// Adds one quad.
    #[inline]
    pub fn add(&mut self, quad: Quad) {
        self.plain().push(quad);
    }

    /// Adds many quads, faster than one by one.
    #[inline]
    pub fn extend(&mut self, quads: impl IntoIterator<Item = Quad>) {
        self.plain().extend(quads);
    }

    /// `indices` count from the first of `vertices`.
    pub(super) fn add_triangles(
        &mut self,
        image: Option<Arc<Image>>,
        vertices: impl IntoIterator<Item = Vertex>,
        indices: impl IntoIterator<Item = u32>,
    ) {
        let (canvas, texture) = (
            &mut self.canvas,
            image
                .as_ref()
                .map_or(Texture::None, |image| Texture::Image(image.id())),
        );
        canvas.styled(Style {
            blend: self.blend,
            texture,
            is_triangles: true,
        });
        canvas.images.extend(image.filter(|image| {
            canvas
                .images
                .last()
                .is_none_or(|last| last.id() != image.id())
        }));
        let first = canvas.vertices.len() as u32;
        canvas.vertices.extend(vertices);
        canvas
            .indices
            .extend(indices.into_iter().map(|index| first + index));
    }

    #[inline]
    fn plain(&mut self) -> &mut Vec<Quad> {
        self.canvas.styled(Style {
            blend: self.blend,
            ..Style::default()
        })
    }
}
