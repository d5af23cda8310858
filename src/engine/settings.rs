//! The fields behind the engine's own knobs.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::optimiser::Strategy;

/// How a draw list becomes batches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RendererKind {
    /// One egui shape an item, through egui's tessellator.
    Painter,
    /// Four vertices an item, in shared buffers.
    Mesh,
    /// One packed instance an item.
    #[default]
    Instanced,
}

/// How often a live session draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FrameRate {
    /// This many frames a second.
    Fixed(f64),
    /// 60, 45 or 30, whichever the machine sustains.
    Auto,
    /// As fast as it can.
    Unlimited,
}

/// What the engine's own knobs are set to.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the knob of its name")]
pub(crate) struct EngineSettings {
    pub(super) index: IndexSettings,
    pub threads: u32,
    pub reuse_buffers: bool,
    pub renderer: RendererKind,
    pub culling: bool,
    pub layer_cache: bool,
    pub sprite_cache: bool,
    pub render_scale: f32,
    pub time_slicing: bool,
    pub optimiser: Strategy,
    pub optimise_gameplay: bool,
    pub target_fps: FrameRate,
    pub budget_ms: Option<f64>,
    pub memory_limit_mb: u32,
    /// The schedule of each system, by its name.
    pub(super) schedules: FxHashMap<&'static str, Schedule>,
}

/// What `broad_phase` and its parameters are set to. A change to any needs a new index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct IndexSettings {
    /// The position of the chosen broad phase among the choices; `None` is the default, `sweep`.
    pub choice: Option<usize>,
    pub quadtree_capacity: u32,
    pub quadtree_depth: u32,
    /// The side of a grid cell in world units; `None` lets the grid choose.
    pub cell_size: Option<f32>,
}

/// Whether and how often the user wants one system to run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Schedule {
    pub disabled: bool,
    /// The ticks from one run to the next; `None` follows `time_slicing`.
    pub period: Option<u32>,
}

impl Default for EngineSettings {
    fn default() -> Self {
        Self {
            index: IndexSettings {
                choice: None,
                quadtree_capacity: 4,
                quadtree_depth: 12,
                cell_size: None,
            },
            threads: 1,
            reuse_buffers: true,
            renderer: RendererKind::default(),
            culling: true,
            layer_cache: true,
            sprite_cache: true,
            render_scale: 1.0,
            time_slicing: false,
            optimiser: Strategy::Off,
            optimise_gameplay: false,
            target_fps: FrameRate::Fixed(60.0),
            budget_ms: None,
            memory_limit_mb: 200,
            schedules: FxHashMap::default(),
        }
    }
}
