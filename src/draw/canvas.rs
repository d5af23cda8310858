use std::ops::Range;

use std::sync::Arc;

use glam::Vec2;

use super::{Color, Image, Quad};

/// How an item is combined with what is under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Blend {
    /// Over it.
    #[default]
    Normal,
    /// The sum; for light.
    Add,
    /// The product; darkens.
    Multiply,
    /// One less the product of the inverses; lightens.
    Screen,
    /// Cuts a hole.
    Erase,
    /// Under it.
    Behind,
}

/// What a run's items are filled from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Texture {
    /// Their colour.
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// Their blend mode.
    pub blend: Blend,
    /// Their texture.
    pub texture: Texture,
    /// Whether they are triangles, and not quads.
    pub is_triangles: bool,
}

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// In world units.
    pub position: Vec2,
    /// Its place in the run's image, if there is one.
    pub texel: Vec2,
    /// Its colour, or the image's tint.
    pub color: Color,
}

/// Quads and triangles in drawing order, in runs of one style.
#[derive(Clone, Debug, Default)]
pub struct Canvas {
    /// The quads of all runs.
    pub quads: Vec<Quad>,
    /// The corners of all triangles.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// The images that its runs use.
    pub images: Vec<Arc<Image>>,
    /// Whether it holds paths, whose edges only multisampling smooths.
    pub has_hard_edges: bool,
    /// Each finished run's style, and where it ends in the quads or the indices.
    closed: Vec<(Style, usize)>,
    open: Style,
}

impl Canvas {
    /// The runs that hold anything, each with its range of quads or of indices.
    pub fn runs(&self) -> impl Iterator<Item = (Style, Range<usize>)> {
        let ends = self
            .closed
            .iter()
            .copied()
            .chain([(self.open, self.open_end())]);
        ends.scan([0, 0], |starts, (style, end)| {
            Some((
                style,
                std::mem::replace(&mut starts[usize::from(style.is_triangles)], end)..end,
            ))
        })
        .filter(|(_, items)| !items.is_empty())
    }

    fn open_end(&self) -> usize {
        if self.open.is_triangles {
            self.indices.len()
        } else {
            self.quads.len()
        }
    }

    /// Goes on with a run of `style`, and returns the list to append quads to.
    #[inline]
    pub(super) fn styled(&mut self, style: Style) -> &mut Vec<Quad> {
        if style != self.open {
            self.closed.push((self.open, self.open_end()));
            self.open = style;
        }
        &mut self.quads
    }

    /// Empties it.
    pub fn clear(&mut self) {
        self.quads.clear();
        self.vertices.clear();
        self.indices.clear();
        self.images.clear();
        self.closed.clear();
        self.has_hard_edges = false;
    }
}
