//! What one build asks of another. A request is a line of JSON on the worker's input. The answer is
//! a line of its output that has the worker's tag in it, among whatever the game prints.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::capture::Run;
use crate::engine::FieldHashes;
use crate::experiment::cost::Cost;
use crate::session::Viewport;

/// The hidden command that serves these requests. A change to any of these types needs a new name,
/// so that a build on another framelab is seen not to have it.
pub(crate) const COMMAND: &str = "serve-comparisons-1";

/// The game that a build is to play.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Played {
    /// A preset or a file, which each build loads itself, and so with its own defaults.
    Named {
        name: String,
        seed: u64,
        /// Each reads `KNOB=VALUE`.
        assignments: Vec<String>,
    },
    /// A session of the window.
    Run { name: String, run: Box<Run> },
}

/// Each names the type of its answer.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Nothing: it shows only that the build can answer.
    Hello,
    /// [`Started`]. All that follow need this first.
    Start {
        played: Played,
        viewport: Viewport,
        renders: bool,
    },
    /// [`Surveyed`], for the ticks from where it stands. Those of the `extent` are timed.
    Survey { until: u64, extent: Range<u64> },
    /// Nothing. It only goes on, and takes snapshots.
    Skip { until: u64 },
    /// [`Timed`], with each frame's least cost over this pass and, unless it `is_first`, those before.
    Pass {
        ticks: Range<u64>,
        is_first: bool,
        /// Picks the core to run on.
        turn: usize,
    },
    /// The [`FieldHashes`] after each of the ticks.
    HashTicks(Range<u64>),
    /// A [`SystemHashes`] for each system that runs in the tick.
    HashSystems { tick: u64 },
    /// [`Moment`]. The game is held once the tick's first `systems` have run, for `Rows`.
    Hold { tick: u64, systems: usize },
    /// Each row's handle and fields.
    Rows { pool: String, rows: Range<usize> },
    /// Nothing, once the picture has been saved.
    Picture { tick: u64, path: PathBuf },
    /// Nothing, once a capture with the samples has been saved.
    Profile {
        ticks: Range<u64>,
        seconds: f64,
        path: PathBuf,
    },
    /// The [`Run`] with this build's hashes. It needs no `Start`.
    HashAnew { name: String, run: Box<Run> },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Started {
    /// How long the game is, if it has an end.
    pub ticks_in_all: Option<u64>,
    /// A whole number of every system's periods.
    pub cycle_ticks: u64,
    pub budget_ms: f64,
    pub fields: FieldHashes,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Surveyed {
    pub frames_ms: Vec<f32>,
    /// The hashes of the states after all those ticks together.
    pub fields: FieldHashes,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Timed {
    pub sum: Cost,
    pub frames_ms: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SystemHashes {
    pub name: String,
    /// The system's position in the running order.
    pub index: usize,
    pub fields: FieldHashes,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Moment {
    /// Each pool of the state, with how many entities it has.
    pub pools: Vec<(String, usize)>,
    /// The state outside the pools.
    pub rest: Value,
}
