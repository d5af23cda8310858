//! How the game's picture is shown: the camera, the overlays and the debug views.

use serde::{Deserialize, Serialize};

use crate::render::DebugView;
use crate::session::Viewport;
use crate::spatial::Aabb;
use crate::target::{BoxIndex, Overlays};

/// The switches of the Spatial panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::ui) struct SpatialTools {
    pub(in crate::ui) overlays: Overlays,
    /// Whether the region that culling keeps is outlined.
    pub(in crate::ui) shows_culling: bool,
    /// Whether a drag over the picture queries the index.
    pub(in crate::ui) is_query_tool_on: bool,
    pub(in crate::ui) box_index: BoxIndex,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::ui) struct Display {
    pub(in crate::ui) viewport: Viewport,
    pub(in crate::ui) tools: SpatialTools,
    /// The region that the query tool was last dragged over.
    pub(in crate::ui) query: Option<Aabb>,
    pub(in crate::ui) hidden_layers: Vec<String>,
    /// The channels of debug shapes that are on.
    pub(in crate::ui) channels: Vec<String>,
    #[serde(skip)]
    pub(in crate::ui) debug_view: DebugView,
    /// What a panel points at in the game.
    #[serde(skip)]
    pub(in crate::ui) highlight: Option<Aabb>,
}

/// A new value for one part of the [`Display`].
#[derive(Clone, Debug, PartialEq)]
pub(in crate::ui) enum DisplayChange {
    Viewport(Viewport),
    Tools(SpatialTools),
    Query(Aabb),
    HiddenLayers(Vec<String>),
    Channel { name: String, is_on: bool },
    DebugView(DebugView),
    Highlight(Option<Aabb>),
}

impl Display {
    pub(in crate::ui) fn change(&mut self, change: DisplayChange) {
        match change {
            DisplayChange::Viewport(viewport) => self.viewport = viewport,
            DisplayChange::Tools(tools) => {
                self.tools = tools;
                if !tools.is_query_tool_on {
                    self.query = None;
                }
            }
            DisplayChange::Query(region) => self.query = Some(region),
            DisplayChange::HiddenLayers(layers) => self.hidden_layers = layers,
            DisplayChange::Channel { name, is_on } => {
                self.channels.retain(|open| *open != name);
                if is_on {
                    self.channels.push(name);
                }
            }
            DisplayChange::DebugView(debug_view) => self.debug_view = debug_view,
            DisplayChange::Highlight(bounds) => self.highlight = bounds,
        }
    }

    /// Keeps only what is not about one game: the picture's size and the switches.
    pub(super) fn for_next_target(&self) -> Self {
        let viewport = Viewport {
            size_px: self.viewport.size_px,
            ..Viewport::default()
        };
        Self {
            viewport,
            tools: self.tools,
            ..Self::default()
        }
    }
}
