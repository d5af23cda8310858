//! Lines, arrows, boxes, circles and labels that a game draws over itself for whoever debugs it.

use std::cell::RefCell;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::spatial::Aabb;

/// A tick draws no more shapes than this.
const MOST_SHAPES: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Figure {
    Line { from: Vec2, to: Vec2 },
    Arrow { from: Vec2, to: Vec2 },
    Box(Aabb),
    Circle { center: Vec2, radius: f32 },
    Label { at: Vec2, text: String },
}

#[cfg(feature = "workbench")]
impl Figure {
    /// Multiplies each point by `signs`.
    pub(crate) fn mirror(&mut self, signs: Vec2) {
        match self {
            Self::Line { from, to } | Self::Arrow { from, to } => {
                *from *= signs;
                *to *= signs;
            }
            Self::Box(bounds) => {
                let one = bounds.min * signs;
                let other = bounds.max * signs;
                *bounds = Aabb::new(one.min(other), one.max(other));
            }
            Self::Circle { center: point, .. } | Self::Label { at: point, .. } => *point *= signs,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct DebugShape {
    /// The channel's position among those that the game declares.
    pub(crate) channel: usize,
    pub(crate) figure: Figure,
}

/// Draws over the game for one tick or frame, in the world's units and the channel's colour. It
/// comes from `Tick::channel` or `Probe::channel`.
#[derive(Clone, Copy)]
pub struct Channel<'a> {
    index: usize,
    shapes: &'a RefCell<Vec<DebugShape>>,
}

impl<'a> Channel<'a> {
    /// The channel at `index` among those that the game has, which draws into `shapes`.
    pub(crate) fn new(index: usize, shapes: &'a RefCell<Vec<DebugShape>>) -> Self {
        Self { index, shapes }
    }

    /// Draws a line.
    pub fn line(self, from: impl Into<Vec2>, to: impl Into<Vec2>) {
        self.add(Figure::Line {
            from: from.into(),
            to: to.into(),
        });
    }

    /// Draws a line with a head at `to`.
    pub fn arrow(self, from: impl Into<Vec2>, to: impl Into<Vec2>) {
        self.add(Figure::Arrow {
            from: from.into(),
            to: to.into(),
        });
    }

    /// Draws the outline of a box.
    pub fn outline(self, bounds: impl Into<Aabb>) {
        self.add(Figure::Box(bounds.into()));
    }

    /// Draws the outline of a circle.
    pub fn circle(self, center: impl Into<Vec2>, radius: f32) {
        let center = center.into();
        self.add(Figure::Circle { center, radius });
    }

    /// Writes a text above a point.
    pub fn label(self, at: impl Into<Vec2>, text: impl ToString) {
        let at = at.into();
        let text = text.to_string();
        self.add(Figure::Label { at, text });
    }

    fn add(self, figure: Figure) {
        let mut shapes = self.shapes.borrow_mut();
        if shapes.len() < MOST_SHAPES {
            let channel = self.index;
            shapes.push(DebugShape { channel, figure });
        }
    }
}
