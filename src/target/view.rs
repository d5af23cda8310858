//! A picture of the game, with the answers to a watch.

use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::watch::EntityId;
use crate::assets::Loaded;
use crate::capture::PoolReport;
use crate::debug::Changes;
use crate::draw::Camera;
use crate::engine::{Framing, Handle, Input, PoolId};
use crate::governor::OptimiserView;
use crate::notes::{DebugShape, LogLine};
use crate::render::Picture;
use crate::spatial::{Aabb, Cell, HeatMap, IndexSize};
use crate::state::Choices;

/// One picture, and what goes with it.
#[derive(Serialize, Deserialize)]
pub(crate) struct View {
    pub(crate) picture: Picture,
    /// The picture's camera at the viewport's full size.
    pub(crate) camera: Camera,
    /// Where the game wants the camera.
    pub(crate) framing: Framing,
    /// The region that culling kept.
    pub(crate) drawn_region: Aabb,
    /// How many entities were drawn.
    pub(crate) visible: usize,
    /// How many entities the game asked about, and left out.
    pub(crate) culled: usize,
    /// The game's own lines for the HUD.
    pub(crate) hud: Vec<HudLine>,
    /// Every pool. A [`PoolId`] is a position in this list.
    pub(crate) pools: Vec<PoolReport>,
    /// The names of the game's layers, from the bottom up.
    pub(crate) layers: Vec<String>,
    /// The paths that took the most triangles.
    pub(crate) costliest_paths: Vec<CostlyPath>,
    /// What the last tick received, or `None` on autopilot.
    pub(crate) input: Option<Input>,
    pub(crate) assets: AssetsView,
    pub(crate) inspection: Arc<Inspection>,
    pub(crate) debugging: DebuggingView,
    /// The optimiser, if a panel needs it and it has levers.
    pub(crate) optimiser: Option<OptimiserView>,
}

impl View {
    /// A view of nothing but a picture.
    pub(super) fn of_picture(picture: Picture, camera: Camera, framing: Framing) -> Self {
        Self {
            picture,
            camera,
            framing,
            drawn_region: Aabb::EVERYTHING,
            visible: 0,
            culled: 0,
            hud: Vec::new(),
            pools: Vec::new(),
            layers: Vec::new(),
            costliest_paths: Vec::new(),
            input: None,
            assets: AssetsView::default(),
            inspection: Arc::default(),
            debugging: DebuggingView::default(),
            optimiser: None,
        }
    }
}

/// What a game's last tick or system did. Each part is filled only while it is watched.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct DebuggingView {
    pub(crate) shapes: Vec<DebugShape>,
    /// The log lines around the present tick, or `None` if the program has a logger of its own.
    pub(crate) log: Option<Vec<LogLine>>,
    /// These three are known only while the game is paused.
    pub(crate) changes: Option<Changes>,
    pub(crate) entity_before: Option<serde_json::Value>,
    pub(crate) state_before: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HudLine {
    pub(crate) label: String,
    pub(crate) text: String,
}

/// A path of the picture, and what it cost to tessellate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CostlyPath {
    pub(crate) name: String,
    pub(crate) triangles: usize,
    pub(crate) bounds: Aabb,
}

/// How far a game's assets have been loaded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AssetsView {
    pub(crate) declared: usize,
    /// The share that has been loaded or has failed, from 0 to 1.
    pub(crate) progress: f32,
    pub(crate) failed: usize,
    /// Each of them, if a panel needs that.
    pub(crate) list: Vec<AssetView>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AssetView {
    pub(crate) name: String,
    /// How its loading went, once that has been tried.
    pub(crate) loaded: Option<Arc<Loaded>>,
}

/// The part of a view that can be costly to find, and so may be a few frames old.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inspection {
    /// The rows that were asked for.
    pub(crate) page: Option<Page>,
    /// The entity that was asked for.
    pub(crate) entity: Option<InspectedEntity>,
    /// The state outside the pools.
    pub(crate) state: Option<serde_json::Value>,
    /// The paths that a condition can name.
    pub(crate) paths: Vec<String>,
    /// The first rows of the hierarchy.
    pub(crate) branches: Vec<Branch>,
    pub(crate) index: IndexView,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct InspectedEntity {
    pub(crate) id: EntityId,
    /// `None` once the entity is gone.
    pub(crate) state: Option<EntityState>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EntityState {
    pub(crate) bounds: Aabb,
    pub(crate) fields: serde_json::Value,
    pub(crate) choices: Choices,
}

/// One row of the hierarchy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Branch {
    pub(crate) node: EntityId,
    pub(crate) name: String,
    /// How many ancestors the node has.
    pub(crate) depth: usize,
    pub(crate) children: usize,
}

/// Some rows of a pool.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Page {
    /// The filter and the order that these rows answer.
    pub(crate) query: crate::debug::TableQuery,
    pub(crate) pool: PoolId,
    pub(crate) first_row: usize,
    pub(crate) rows: Vec<Row>,
    /// The share of slots in use, in even stretches from the first slot to the last.
    pub(crate) slot_map: Vec<f32>,
    /// What the table's filter keeps, or why it cannot be used. `None` without a filter.
    pub(crate) matches: Option<Result<Matches, String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Matches {
    pub(crate) count: usize,
    /// Where the first of those in view are.
    pub(crate) bounds: Vec<Aabb>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Row {
    pub(crate) handle: Handle,
    pub(crate) fields: serde_json::Value,
}

/// The broad phase within the camera's view. Each list is filled only while its overlay is on.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct IndexView {
    /// The size of the whole index.
    pub(crate) size: IndexSize,
    /// The cells that are large enough to see.
    pub(crate) cells: Vec<Cell>,
    pub(crate) bounds: Vec<Aabb>,
    /// The centres of each two boxes that overlap.
    pub(crate) pairs: Vec<[Vec2; 2]>,
    pub(crate) heat: Option<HeatMap>,
    pub(crate) query: Option<QueryView>,
    /// Whether there was more in view than is listed.
    pub(crate) is_partial: bool,
}

/// What looking up one region in the index took.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct QueryView {
    /// The first of the cells that were looked into.
    pub(crate) cells: Vec<Cell>,
    pub(crate) cells_visited: usize,
    pub(crate) boxes_tested: usize,
    pub(crate) boxes_found: usize,
}
