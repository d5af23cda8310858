//! Broad phases: boxes in, overlapping pairs and region queries out. None needs a window.
//!
//! ```
//! use framelab::spatial::{Aabb, BroadPhase, Pairs, Sweep, Workers};
//!
//! let boxes = [[0.0, 0.0, 2.0, 2.0], [2.0, 1.0, 3.0, 3.0], [9.0, 9.0, 10.0, 10.0]].map(Aabb::from);
//! let (mut sweep, mut pairs, workers) = (Sweep::default(), Pairs::default(), Workers::default());
//! sweep.build(&boxes, &workers);
//! sweep.pairs(&mut pairs, &workers)?;
//! assert_eq!(pairs.sorted(), [(0, 1)]);
//! # Ok::<(), framelab::spatial::SearchError>(())
//! ```
//!
//! Touching counts as overlapping. A box with a NaN, or with a minimum above its maximum,
//! overlaps nothing.

mod aabb;
mod brute;
mod buffers;
mod columns;
mod extent;
mod grid;
mod heat;
mod linear_quadtree;
mod pairs;
mod quadtree;
mod sink;
mod sweep;

pub use crate::instrument::Workers;
pub use aabb::Aabb;
pub use brute::Brute;
pub(crate) use buffers::reserve_with_headroom;
pub use grid::Grid;
pub use heat::HeatMap;
pub use linear_quadtree::LinearQuadtree;
pub use pairs::{Pairs, SearchError, Tester};
pub use quadtree::Quadtree;
pub use sweep::Sweep;

/// An index over boxes. A box goes by its position in the slice given to [`build`](Self::build).
pub trait BroadPhase: Send {
    /// Indexes `boxes`, in place of those before.
    fn build(&mut self, boxes: &[Aabb], workers: &Workers);

    /// Lists every overlapping pair once, in no fixed order.
    fn pairs(&mut self, out: &mut Pairs, workers: &Workers) -> Result<(), SearchError>;

    /// Lists each (indexed box, box of `others`) that overlap, in no fixed order.
    fn pairs_with(
        &mut self,
        others: &[Aabb],
        out: &mut Pairs,
        workers: &Workers,
    ) -> Result<(), SearchError>;

    /// Appends the boxes that overlap `region`, and returns how many it tested.
    fn query(&self, region: Aabb, found: &mut Vec<u32>) -> usize;

    /// Visits the cells that a query for `region` looks into, until `visit` returns false.
    fn cells(&self, region: Aabb, visit: &mut dyn FnMut(Cell) -> bool);

    /// The size of the whole index.
    fn size(&self) -> IndexSize;
}

/// The boxes of one moment of a game.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct BoxSets {
    /// The boxes to index.
    pub boxes: Vec<Aabb>,
    /// If there is a second set, only pairs between the two count.
    pub others: Option<Vec<Aabb>>,
}

/// A node, cell or strip of an index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// Where it lies.
    pub bounds: Aabb,
    /// Levels below the root.
    pub depth: u32,
    /// Boxes held by this cell itself.
    pub boxes: u32,
}

/// How large an index is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IndexSize {
    /// Nodes, cells or strips.
    pub nodes: usize,
    /// The depth of the deepest.
    pub depth: u32,
}
