//! What a viewer wants to see. A view holds only that, so its cost does not grow with the world.

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use crate::debug::EntityId;
use crate::debug::TableQuery;
use crate::engine::PoolId;
use crate::session::Viewport;
use crate::spatial::Aabb;

/// Which overlays of the broad phase are on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Overlays {
    /// The index's nodes, cells or strips.
    pub(crate) cells: bool,
    /// The boxes given to the broad phase.
    pub(crate) bounds: bool,
    /// A line between each two boxes that overlap.
    pub(crate) pairs: bool,
    /// Where the pair tests are spent.
    pub(crate) heat: bool,
}

/// The index that stored boxes are shown in. The program that recorded them had its own.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum BoxIndex {
    Brute,
    #[default]
    Quadtree,
    LinearQuadtree,
    Grid,
    Sweep,
}

/// Some rows of a pool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rows {
    pub(crate) pool: PoolId,
    /// Positions among the rows that `query` keeps.
    pub(crate) range: Range<usize>,
    pub(crate) query: TableQuery,
}

/// What the open panels need. Each of them asks again in every frame of the window.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Needs {
    /// The rows of a pool that are on screen.
    pub(crate) rows: Option<Rows>,
    /// The nodes whose children are listed, if the hierarchy is shown.
    pub(crate) open_nodes: Option<Vec<EntityId>>,
    /// Whether the size of the spatial index is shown.
    pub(crate) index_size: bool,
    /// Whether the state outside the pools is shown.
    pub(crate) state: bool,
    /// Whether a condition is being typed, so that its paths are to be completed.
    pub(crate) paths: bool,
    /// Whether what the last tick or system changed is listed.
    pub(crate) changes: bool,
    /// The text that log lines must hold, if they are shown.
    pub(crate) log: Option<String>,
    pub(crate) optimiser: bool,
    pub(crate) assets: bool,
}

/// All that a viewer wants to see.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Watch {
    /// The picture's size and camera.
    pub(crate) viewport: Viewport,
    /// The names of the layers to leave out of the picture.
    pub(crate) hidden_layers: Vec<String>,
    /// The names of the channels of debug shapes that are on.
    pub(crate) channels: Vec<String>,
    pub(crate) overlays: Overlays,
    /// A region to look up in the spatial index.
    pub(crate) query: Option<Aabb>,
    pub(crate) box_index: BoxIndex,
    /// The entity whose fields are shown.
    pub(crate) entity: Option<EntityId>,
    pub(crate) needs: Needs,
}
