use std::ops::Range;

use super::Quad;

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

/// What a run's quads are filled from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Texture {
    /// Their colour.
    #[default]
    None,
    /// The sheet of cached sprites.
    Sprites,
    /// The cached tile with this [`Baked::id`](super::Baked::id).
    Tile(u64),
}

/// What the quads of one run share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// Their blend mode.
    pub blend: Blend,
    /// Their texture.
    pub texture: Texture,
}

/// Quads in drawing order, in runs of one style.
#[derive(Clone, Debug, Default)]
pub struct Canvas {
    /// The quads of all runs.
    pub quads: Vec<Quad>,
    /// Each finished run's style and end.
    closed: Vec<(Style, usize)>,
    open: Style,
}

impl Canvas {
    /// The runs that hold anything.
    pub fn runs(&self) -> impl Iterator<Item = (Style, Range<usize>)> {
        let ends = self.closed.iter().copied().chain([(self.open, self.quads.len())]);
        ends.scan(0, |start, (style, end)| Some((style, std::mem::replace(start, end)..end)))
            .filter(|(_, quads)| !quads.is_empty())
    }

    /// The list to append quads of `style` to.
    #[inline]
    pub(super) fn styled(&mut self, style: Style) -> &mut Vec<Quad> {
        if style != self.open {
            self.closed.push((std::mem::replace(&mut self.open, style), self.quads.len()));
        }
        &mut self.quads
    }

    pub(super) fn clear(&mut self) {
        self.quads.clear();
        self.closed.clear();
    }
}
