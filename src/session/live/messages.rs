use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use glam::Vec2;

use super::{Inspection, Selection};
use crate::audio::Mixer;
use crate::capture::{Capture, PoolReport};
use crate::draw::{Camera, PathCost};
use crate::engine::{Framing, Handle, Input, KnobValues, Value};
use crate::optimiser::Optimiser;
use crate::session::{Fork, Restriction};
use crate::spatial::Aabb;

/// What the window can ask of a live session.
pub enum Command {
    /// Pause, or play.
    Pause(bool),
    /// Pause, and run this many ticks, a frame each.
    Step(u64),
    /// Game seconds a real second.
    Speed(f64),
    /// Pause, and go to the moment after this many ticks. Later commands wait for that, unless the
    /// next is another seek.
    Seek(u64),
    /// Pause, and give up the frame or the seek that is under way.
    Abort,
    /// Set a knob to a checked value.
    Set(String, Value),
    /// Give new fields to an entity of the pool at this position.
    Edit(usize, Handle, serde_json::Value),
    /// Reply with the pool and handle of the entity nearest a point, within a distance.
    Pick(Vec2, f32, Sender<Option<Selection>>),
    /// Limit what the optimiser may do to the lever at this position.
    Restrict(usize, Restriction),
    /// Pretend that the machine is this many times slower, by shrinking the budget.
    SlowDown(f64),
    /// Play the game's sounds on this from now on.
    Listen(Mixer),
    /// Drop the caches, which may hold an image that has changed.
    Redraw,
    /// Multiply the game's burst knob for a few seconds.
    Burst,
    /// Hash the present state into the capture, so that a replay is checked to its end.
    Checkpoint,
    /// The same, and reply with the capture as it then is.
    Copy(Sender<Capture>),
    /// Reply with a copy of the session at this tick, or as it is now.
    Fork(Option<u64>, Sender<Fork>),
}

/// Where a live session stands.
#[derive(Clone, Debug, Default)]
pub struct Status {
    /// Ticks so far.
    pub tick: u64,
    /// The ticks that it can go to.
    pub reach: std::ops::Range<u64>,
    /// The index of its first frame, which the optimiser counts from.
    pub first_frame: u64,
    /// The memory that its history takes.
    pub history_bytes: usize,
    /// Whether it is paused.
    pub paused: bool,
    /// Game seconds a real second.
    pub speed: f64,
    /// Every knob.
    pub settings: KnobValues,
    /// How often each system runs; `None` where it is off.
    pub periods: Vec<Option<u32>>,
    /// The work that a frame may take.
    pub budget_ms: f64,
    /// How many times slower the pretended device is.
    pub slowdown: f64,
    /// The user's limits on each lever.
    pub restrictions: Vec<Restriction>,
    /// Why the game stopped or refused something.
    pub trouble: Option<String>,
    /// How long the present frame has run, once that is long.
    pub busy: Option<Duration>,
    /// The tick that it is on its way to.
    pub seeking: Option<u64>,
    /// During a burst, the knob and the value that it will go back to.
    pub burst: Option<(String, Value)>,
    /// Whether it has started and has carried out every command.
    pub is_settled: bool,
}

impl Status {
    /// Every knob, without the passing effect of a burst.
    pub fn lasting_settings(&self) -> KnobValues {
        let mut settings = self.settings.clone();
        settings.extend(self.burst.clone());
        settings
    }
}

/// What goes with one picture.
#[derive(Clone)]
pub struct View {
    /// Its camera at the viewport's full size.
    pub camera: Camera,
    /// Where the game wants the camera.
    pub framing: Framing,
    /// What culling kept.
    pub drawn_region: Aabb,
    /// The game's lines for the HUD.
    pub hud: Vec<(&'static str, String)>,
    /// Every pool.
    pub pools: Vec<PoolReport>,
    /// Its layers, from the bottom up.
    pub layers: Vec<&'static str>,
    /// The paths that took the most triangles.
    pub costliest_paths: Vec<PathCost>,
    /// What the last tick received; `None` on autopilot.
    pub input: Option<Input>,
    /// Entities drawn.
    pub visible: usize,
    /// What the open panels asked for.
    pub inspection: Arc<Inspection>,
    /// The optimiser, if a panel asked for it.
    pub optimiser: Option<Arc<Optimiser>>,
}
