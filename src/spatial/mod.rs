//! Broad phases: boxes in, overlapping pairs and region queries out. None needs a window.
//!
//! ```
//! use framelab::spatial::{Aabb, BroadPhase, Pairs, Sweep, Workers};
//!
//! let boxes = [[0.0, 0.0, 2.0, 2.0], [2.0, 1.0, 3.0, 3.0], [9.0, 9.0, 10.0, 10.0]].map(Aabb::from);
//! let workers = Workers::default();
//! let mut sweep = Sweep::default();
//! let mut pairs = Pairs::default();
//!
//! sweep.build(&boxes, &workers);
//! sweep.pairs(&mut pairs, &workers)?;
//! assert_eq!(pairs.sorted(), [(0, 1)]);
//! # Ok::<(), framelab::spatial::SearchError>(())
//! ```
//!
//! Touching counts as overlapping. A box with a NaN, or with a minimum above its maximum,
//! overlaps nothing.

mod aabb;
mod axis;
mod brute;
mod buffers;
mod columns;
mod counting_sort;
mod extent;
mod grid;
mod heat;
mod linear_quadtree;
mod pairs;
mod quadtree;
mod sink;
mod sweep;

use serde::{Deserialize, Serialize};

pub use crate::instrument::Workers;
pub use aabb::Aabb;
pub use brute::Brute;
#[cfg(feature = "player")]
pub(crate) use buffers::reserve_with_headroom;
pub use grid::Grid;
pub use heat::HeatMap;
pub use linear_quadtree::LinearQuadtree;
pub use pairs::{Pairs, SearchError, Tester};
pub use quadtree::Quadtree;
pub use sweep::Sweep;

/// An index over boxes. A box goes by its position in the slice given to [`build`](Self::build).
///
/// Every broad phase gives the same answers, so one can take the place of another:
///
/// ```
/// use framelab::spatial::{Aabb, BroadPhase, Grid, Pairs, Workers};
///
/// let enemies = [Aabb::from([0.0, 0.0, 4.0, 4.0]), Aabb::from([10.0, 0.0, 14.0, 4.0])];
/// let bullets = [Aabb::from([11.0, 1.0, 12.0, 2.0])];
///
/// let workers = Workers::default();
/// let mut index: Box<dyn BroadPhase> = Box::new(Grid::default());
/// index.build(&enemies, &workers);
///
/// // Enemy 1 is hit by bullet 0.
/// let mut hits = Pairs::default();
/// index.pairs_with(&bullets, &mut hits, &workers)?;
/// assert_eq!(hits.sorted(), [(1, 0)]);
///
/// // Only enemy 0 is in view.
/// let mut in_view = Vec::new();
/// index.query(Aabb::from([0.0, 0.0, 8.0, 8.0]), &mut in_view);
/// assert_eq!(in_view, [0]);
/// # Ok::<(), framelab::spatial::SearchError>(())
/// ```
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

impl BoxSets {
    /// The smallest region with an area that holds every valid box of all these moments.
    pub fn world_of<'a>(moments: impl IntoIterator<Item = &'a Self>) -> Aabb {
        let world = moments
            .into_iter()
            .flat_map(|sets| sets.boxes.iter().chain(sets.others.iter().flatten()))
            .copied()
            .filter(|bounds| bounds.is_valid() && bounds.size().is_finite())
            .reduce(Aabb::union)
            .unwrap_or_default();

        let has_area = world.size().min_element() > 0.0;
        if has_area { world } else { world.grown(1.0) }
    }
}

/// A node, cell or strip of an index.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// The area that the cell covers.
    pub bounds: Aabb,
    /// How many levels below the root the cell is.
    pub depth: u32,
    /// How many boxes the cell itself holds, without those of its children.
    pub boxes: u32,
}

/// How large an index is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexSize {
    /// How many nodes, cells or strips the index has.
    pub nodes: usize,
    /// How many levels below the root the deepest node is.
    pub depth: u32,
}
