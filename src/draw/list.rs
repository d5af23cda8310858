//! The draw list itself: its layers, and the plain ways to add to them.

use std::sync::Arc;

use glam::Affine2;

use super::image::GeneratedImages;
use super::sprites::SpriteSheet;
use super::tessellate::Tessellators;
use super::tiles::TileCache;
use super::{Blend, Camera, Canvas, Color, Image, Quad, Style, Texture, Vertex};

/// A named depth of the picture. Lower layers are drawn first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Layer {
    /// The layer's place in the drawing order.
    pub order: i32,
    /// The layer's name in the workbench.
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
    pub(super) tiles: TileCache,
    pub(super) sprites: SpriteSheet,
    pub(super) tessellators: Tessellators,
    pub(super) generated_images: GeneratedImages,
    /// The product of the transforms that are in force.
    pub(super) world_from_local: Affine2,
    /// Whether those transforms may do more than turn and move, which a cached sprite cannot follow.
    pub(super) is_stretched: bool,
    /// Every layer that has been used, from the bottom up.
    layers: Vec<(Layer, Canvas)>,
    /// Which of `layers` is being drawn.
    current_index: Option<usize>,
}

impl DrawList {
    /// Empties the list for a new picture.
    pub(crate) fn begin(&mut self, camera: Camera, layer_cache: bool, sprite_cache: bool) {
        self.put_canvas_back();
        for (_, canvas) in &mut self.layers {
            canvas.clear();
        }

        let sheet_started_over = self.sprites.begin(sprite_cache, camera.px_per_unit);
        if sheet_started_over {
            // Tiles hold stamps from the sheet, and share its zoom.
            self.tiles = TileCache::default();
        }
        self.tiles.begin(layer_cache);
        self.generated_images.begin();
        self.tessellators.costliest.clear();

        self.world_from_local = Affine2::IDENTITY;
        self.is_stretched = false;
        self.camera = camera;
        self.background = Color::BLACK;
        self.layer(Layer::new("main", 0));
    }

    /// Closes the picture and returns its layers from the bottom up.
    pub(crate) fn finish(&mut self) -> &mut [(Layer, Canvas)] {
        self.put_canvas_back();
        &mut self.layers
    }

    /// Moves the canvas being drawn back to its layer, which leaves no layer current.
    fn put_canvas_back(&mut self) {
        if let Some(index) = self.current_index.take() {
            let (_, canvas) = &mut self.layers[index];
            *canvas = std::mem::take(&mut self.canvas);
        }
    }

    pub(super) fn current_layer(&self) -> Option<Layer> {
        let (layer, _) = self.layers[self.current_index?];
        Some(layer)
    }

    /// The camera of this picture.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Draws on `layer` from now on, with normal blending.
    pub fn layer(&mut self, layer: Layer) {
        self.put_canvas_back();
        let index = self.find_or_add_layer(layer);
        let (_, canvas) = &mut self.layers[index];
        self.canvas = std::mem::take(canvas);
        self.current_index = Some(index);
        self.blend = Blend::Normal;
    }

    /// The index of `layer` in `layers`, to which it is added if it is new.
    fn find_or_add_layer(&mut self, layer: Layer) -> usize {
        match self
            .layers
            .binary_search_by_key(&layer, |(other, _)| *other)
        {
            Ok(index) => index,
            Err(index) => {
                self.layers.insert(index, (layer, Canvas::default()));
                index
            }
        }
    }

    /// Sets the blend mode of all that is added from now on.
    pub fn blend(&mut self, blend: Blend) {
        self.blend = blend;
    }

    /// Adds one quad.
    #[inline]
    pub fn add(&mut self, quad: Quad) {
        self.use_untextured_quads();
        self.canvas.quads.push(quad);
    }

    /// Adds many quads, faster than one by one.
    #[inline]
    pub fn extend(&mut self, quads: impl IntoIterator<Item = Quad>) {
        self.use_untextured_quads();
        self.canvas.quads.extend(quads);
    }

    /// Adds triangles, filled from `image` if there is one. `indices` count from the first of
    /// `vertices`.
    pub(super) fn add_triangles(
        &mut self,
        image: Option<Arc<Image>>,
        vertices: impl IntoIterator<Item = Vertex>,
        indices: impl IntoIterator<Item = u32>,
    ) {
        let canvas = &mut self.canvas;
        let texture = match &image {
            Some(image) => Texture::Image(image.id()),
            None => Texture::None,
        };
        canvas.set_style(Style {
            blend: self.blend,
            texture,
            is_triangles: true,
        });

        if let Some(image) = image {
            let last_id = canvas.images.last().map(|last| last.id());
            if last_id != Some(image.id()) {
                canvas.images.push(image);
            }
        }

        let first_vertex = canvas.vertices.len() as u32;
        let indices = indices.into_iter().map(|index| first_vertex + index);
        canvas.vertices.extend(vertices);
        canvas.indices.extend(indices);
    }

    /// Goes on with, or starts, a run of untextured quads in the present blend mode.
    #[inline]
    fn use_untextured_quads(&mut self) {
        self.canvas.set_style(Style {
            blend: self.blend,
            ..Style::default()
        });
    }
}
