//! What the workbench asks of a linked program.

use std::ops::Range;
use std::time::Duration;

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::framing::Message;
use crate::governor::Restriction;

/// One request. The program takes them in order, between two frames.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum ToGame {
    Watch(Watch),
    Pause,
    Play,
    Step {
        frames: u64,
    },
    Set(Assignment),
    /// Play these blocks after those that are still to come.
    Try(Vec<Block>),
    /// Drop the blocks that are still to come, and go back to the knobs' own values.
    EndTrial,
    Restrict {
        knob: String,
        restriction: Restriction,
    },
    /// Divide the optimiser's budget by this.
    SetSlowdown(f64),
    /// Sample the program's threads at this rate, or stop doing so.
    Sample {
        rate_hz: Option<u32>,
    },
    Edit(Edit),
    /// Answer with the row whose bounds are nearest to a point, and within `reach` of it.
    Pick {
        point: Vec2,
        reach: f32,
    },
}

impl Message for ToGame {
    const MAX_BYTES: usize = 4 << 20;
}

/// A value for a knob. It is text, so that it can be given before the knob has been declared.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub(crate) knob: String,
    pub(crate) value: String,
}

/// Some frames in a row that an experiment plays under other settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Block {
    /// Each of the frames gets this as a counter.
    pub(crate) id: u32,
    pub(crate) frames: usize,
    /// The block ends early once it has lasted this long, and has had a few frames.
    pub(crate) longest: Duration,
    pub(crate) settings: Vec<Assignment>,
}

/// What is on show, and so worth sending.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Watch {
    /// A table's position among the tables, and some of its rows.
    pub(crate) rows: Option<(usize, Range<usize>)>,
    pub(crate) selected: Option<RowId>,
    pub(crate) picture: Option<PictureWish>,
    pub(crate) shows_optimiser: bool,
    /// The names of the channels of debug shapes that are on.
    pub(crate) channels: Vec<String>,
}

/// The size and rate at which pictures and boxes are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PictureWish {
    pub(crate) size_px: UVec2,
    pub(crate) period_ms: u16,
}

/// Identifies a row of one of the tables that a program shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RowId {
    /// The table's position in the order of first use.
    pub(crate) table: usize,
    pub(crate) key: usize,
}

/// A new value for one field. The others are left alone, since the game has moved them on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Edit {
    pub(crate) row: RowId,
    /// Where the field is in the row, as a JSON pointer.
    pub(crate) pointer: String,
    pub(crate) json: String,
}
