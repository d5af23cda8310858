//! The names of the panels.

use serde::{Deserialize, Serialize};

/// Identifies a panel. It displays as the panel's title, which is also how layouts store it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(into = "String", try_from = "String")]
pub(super) enum PanelId {
    Game,
    Functions,
    Timeline,
    Compare,
    Sweep,
    Tune,
    Diff,
    Capture,
    Program,
    Games,
    Techniques,
    Quality,
    Monitor,
    Debug,
    Pools,
    State,
    Spatial,
    Rendering,
    Hierarchy,
    Assets,
    Input,
    Frames,
    Histogram,
    Counters,
    Systems,
    Spikes,
    #[strum(to_string = "Flame graph")]
    FlameGraph,
    Source,
    History,
    Log,
    Builds,
}

impl From<PanelId> for String {
    fn from(id: PanelId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for PanelId {
    type Error = strum::ParseError;

    fn try_from(title: String) -> Result<Self, Self::Error> {
        title.parse()
    }
}
