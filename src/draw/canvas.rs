//! The content of one layer: quads and triangles, in runs that a renderer can draw at once.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Color, Image, Quad};

/// How an item is combined with what is under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Blend {
    /// The item covers what is there.
    #[default]
    Normal,
    /// The colours are added, as light is.
    Add,
    /// The colours are multiplied, which darkens.
    Multiply,
    /// The inverses of the colours are multiplied, which lightens.
    Screen,
    /// The item cuts a hole in what is there.
    Erase,
    /// The item goes under what is there.
    Behind,
}

/// What a run's items are filled from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Texture {
    /// No texture: each item is filled with its own colour.
    #[default]
    None,
    /// The sheet of cached sprites.
    Sprites,
    /// The cached tile with this [`Baked::id`](super::Baked::id).
    Tile(u64),
    /// The image with this [`Image::id`].
    Image(u64),
}

/// What the items of one run share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Style {
    /// How the items are combined with what is under them.
    pub blend: Blend,
    /// What the items are filled from.
    pub texture: Texture,
    /// Whether the items are triangles, and not quads.
    pub is_triangles: bool,
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vertex {
    /// Where the corner is, in world units.
    pub position: Vec2,
    /// The corner's place in the run's image, if there is one.
    pub texel: Vec2,
    /// The corner's colour, or the image's tint.
    pub color: Color,
}

/// The style of a run, and where the run ends in the quads or the indices.
#[derive(Clone, Copy, Debug)]
struct Run {
    style: Style,
    end: usize,
}

/// Quads and triangles in drawing order, in runs of one style.
#[derive(Clone, Debug, Default)]
pub(crate) struct Canvas {
    /// The quads of all runs.
    pub quads: Vec<Quad>,
    /// The corners of all triangles.
    pub vertices: Vec<Vertex>,
    /// Indices into `vertices`, three for each triangle.
    pub indices: Vec<u32>,
    /// The images that the runs use.
    pub images: Vec<Arc<Image>>,
    /// Whether the canvas holds paths, whose edges only multisampling smooths.
    pub has_hard_edges: bool,
    closed_runs: Vec<Run>,
    /// The style of the run that is being added to.
    open_style: Style,
}

impl Canvas {
    /// The runs that hold anything, each with its range of quads or of indices.
    pub(crate) fn runs(&self) -> impl Iterator<Item = (Style, Range<usize>)> {
        // A run starts where the last one of its kind ended.
        let mut next_quad = 0;
        let mut next_index = 0;
        let with_range = move |run: Run| {
            let next = if run.style.is_triangles {
                &mut next_index
            } else {
                &mut next_quad
            };
            let items = *next..run.end;
            *next = run.end;
            (run.style, items)
        };

        let runs = self.closed_runs.iter().copied().chain([self.open_run()]);
        runs.map(with_range).filter(|(_, items)| !items.is_empty())
    }

    /// The run that is being added to, as far as it has got.
    fn open_run(&self) -> Run {
        let style = self.open_style;
        let end = if style.is_triangles {
            self.indices.len()
        } else {
            self.quads.len()
        };
        Run { style, end }
    }

    /// Gives `style` to the items that are added next. A change of style starts a new run.
    #[inline]
    pub(super) fn set_style(&mut self, style: Style) {
        if style != self.open_style {
            self.closed_runs.push(self.open_run());
            self.open_style = style;
        }
    }

    /// Adds a quad that shows part of a cache's texture.
    #[inline]
    pub(super) fn add_stamp(&mut self, texture: Texture, stamp: Quad) {
        self.set_style(Style {
            texture,
            ..Style::default()
        });
        self.quads.push(stamp);
    }

    /// Empties the canvas, and keeps its memory.
    pub(crate) fn clear(&mut self) {
        self.quads.clear();
        self.vertices.clear();
        self.indices.clear();
        self.images.clear();
        self.closed_runs.clear();
        self.has_hard_edges = false;
    }
}
