//! Walks only the part of a value that a path leads to.

use super::path::{Path, Segment};
use super::walk::{Leaf, Shape, Step, Visitor};

/// Shows `inner` the part at the end of a path, and passes over all else.
pub(super) struct Focus<'a, V> {
    path: &'a [Segment],
    /// How many steps have been entered. Beyond the path's length, they are inside the part.
    depth: usize,
    /// The most steps of the path that have matched.
    deepest: usize,
    /// Whether the value that was reached last could never have other parts than it has now.
    is_deepest_fixed: bool,
    pub(super) inner: V,
}

impl<'a, V> Focus<'a, V> {
    #[inline(always)]
    pub(super) fn new(path: &'a Path, inner: V) -> Self {
        Self {
            path: &path.0,
            depth: 0,
            deepest: 0,
            is_deepest_fixed: false,
            inner,
        }
    }

    #[inline(always)]
    fn is_inside(&self) -> bool {
        self.depth >= self.path.len()
    }

    #[inline(always)]
    pub(super) fn has_found(&self) -> bool {
        self.deepest == self.path.len()
    }

    /// Whether the path can lead nowhere in a value of this type. Otherwise it may only be that an
    /// option is empty, a list is short or an enum has another variant.
    #[inline(always)]
    pub(super) fn is_path_wrong(&self) -> bool {
        !self.has_found() && self.is_deepest_fixed
    }
}

impl<V: Visitor> Visitor for Focus<'_, V> {
    #[inline(always)]
    fn leaf(&mut self, leaf: Leaf<'_>) {
        if self.is_inside() {
            self.inner.leaf(leaf);
        } else {
            self.is_deepest_fixed = !matches!(leaf, Leaf::Nothing | Leaf::Variant(_));
        }
    }

    #[inline(always)]
    fn open(&mut self, shape: Shape) {
        if self.is_inside() {
            self.inner.open(shape);
        } else {
            self.is_deepest_fixed = matches!(shape, Shape::Struct | Shape::Tuple);
        }
    }

    #[inline(always)]
    fn close(&mut self) {
        if self.is_inside() {
            self.inner.close();
        }
    }

    #[inline(always)]
    fn enter(&mut self, step: Step<'_>) -> bool {
        let is_wanted = match self.path.get(self.depth) {
            Some(segment) => segment.matches(step),
            None => self.inner.enter(step),
        };
        if is_wanted {
            self.depth += 1;
            self.deepest = self.depth.min(self.path.len());
        }
        is_wanted
    }

    #[inline(always)]
    fn leave(&mut self) {
        self.depth -= 1;
        if self.is_inside() {
            self.inner.leave();
        }
    }

    fn skip(&mut self, name: &'static str) {
        let next = self.path.get(self.depth);
        if next.is_some_and(|segment| segment.matches(Step::Name(name))) {
            self.is_deepest_fixed = false;
        }
    }
}
