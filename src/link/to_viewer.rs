//! What a linked program tells the workbench.

use std::ops::RangeInclusive;

use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::RowId;
use super::framing::Message;
use crate::governor::OptimiserView;
use crate::notes::{DebugShape, LogLine};
use crate::spatial::{Aabb, BoxSets};
use crate::store::details::Details;
use crate::store::stored_frame::StoredFrame;

#[derive(Serialize, Deserialize)]
pub(crate) enum ToViewer<'a> {
    /// The next frames, after the names that they are the first to use.
    Frames {
        new_names: Vec<String>,
        frames: Vec<StoredFrame<'a>>,
        details: Details,
    },
    /// Every knob. It is sent whenever one is declared or set.
    Knobs(Vec<KnobState>),
    Paused(bool),
    Inspection(Inspection),
    Scene(Scene),
    /// The names of all channels, and what the last frame that gave its boxes drew in them.
    Shapes {
        channels: Vec<String>,
        shapes: Vec<DebugShape>,
    },
    /// The lines of some whole frames, which are counted from the first of this run.
    Log(Vec<LogLine>),
    Optimiser(OptimiserView),
    Picked(Option<RowId>),
    /// Something that the user should be told, such as why an edit was refused.
    Trouble(String),
}

impl Message for ToViewer<'_> {
    const MAX_BYTES: usize = 64 << 20;
}

/// What a program uses a knob for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Role {
    Technique,
    Workload,
    /// Its choices go from the best to the cheapest.
    Quality,
    /// One of the optimiser's own two knobs.
    Pacing,
}

/// The values that a knob takes. A value is a position among the choices, or a number in the range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Values {
    Choices(Vec<String>),
    Range {
        limits: RangeInclusive<f64>,
        is_whole: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Declaration {
    pub(crate) name: String,
    pub(crate) role: Role,
    pub(crate) values: Values,
    pub(crate) default: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct KnobState {
    pub(crate) declaration: Declaration,
    /// The knob's own value, whatever an experiment is trying in its place.
    pub(crate) value: f64,
}

/// The answer to a watch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inspection {
    pub(crate) tables: Vec<TableSize>,
    pub(crate) page: Option<Page>,
    /// `None` if no row is selected, or if it has not been read.
    pub(crate) selected: Option<Selected>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TableSize {
    pub(crate) name: String,
    pub(crate) rows: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Page {
    pub(crate) table: usize,
    pub(crate) first_row: usize,
    /// Each row's key, and its fields as JSON.
    pub(crate) rows: Vec<(usize, String)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Selected {
    pub(crate) id: RowId,
    /// The fields as JSON, or `None` if the row is gone.
    pub(crate) json: Option<String>,
    pub(crate) bounds: Option<Aabb>,
}

/// The boxes and the picture of one frame.
#[derive(Serialize, Deserialize)]
pub(crate) struct Scene {
    /// How many frames had ended since that one when its picture was ready.
    pub(crate) frames_late: u32,
    pub(crate) boxes: BoxSets,
    pub(crate) picture: Option<Pixels>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pixels {
    pub(crate) size_px: UVec2,
    /// Red, green and blue for each pixel, from the top row down.
    pub(crate) rgb: Vec<u8>,
    /// The world's coordinates at the picture's left, top, right and bottom edge.
    pub(crate) edges: [f32; 4],
}
