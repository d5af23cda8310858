//! What a viewer can ask of a target.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::watch::{EntityId, Watch};
use crate::engine::Key;
use crate::governor::Restriction;
use crate::knobs::Value;
use crate::link::Block;
use crate::session::{Place, Presented};

/// One thing that a viewer asks of a target. Requests are carried out in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Send views that answer this from now on.
    Watch(Box<Watch>),
    Pause,
    Play,
    /// Pause, and run this many ticks, a frame each.
    Step {
        ticks: u64,
    },
    /// Run this many game seconds in a real second.
    SetSpeed(f64),
    /// Pause, and go to the moment after this many ticks. Later requests wait for that, unless the
    /// next is another seek.
    Seek {
        tick: u64,
    },
    /// Seek, and show the game as it was at this place inside the tick, until anything else is done.
    SeekPlace(Place),
    /// Pause at the moment that this condition becomes true, or no longer do so.
    BreakWhen(Option<String>),
    /// Show what was stored with the frame of this index.
    ShowFrame {
        index: u64,
    },
    /// Show the game as it is now, and no longer what was stored.
    ShowPresent,
    /// End the program and start it again, with its knobs as they are.
    Restart,
    /// Play these blocks of an experiment, after those that are still to come.
    Try(Vec<Block>),
    /// Drop the blocks that are still to come, which brings the knobs' own values back.
    EndTrial,
    /// Pause, and give up the frame or the seek that is under way.
    Abort,
    /// Sample the game's threads at this rate from now on, or stop doing so.
    Sample {
        rate_hz: Option<u32>,
    },
    /// Set a knob. The target checks the value, and may refuse it.
    SetKnob {
        name: String,
        value: Value,
    },
    /// Multiply the game's burst knob for a few seconds.
    Burst,
    /// Limit what the optimiser may do to a knob.
    Restrict {
        knob: String,
        restriction: Restriction,
    },
    /// Pretend that the machine is this many times slower, by shrinking the budget.
    SetSlowdown(f64),
    /// Change one field of an entity. The others stay as the game has them by then.
    Edit {
        entity: EntityId,
        /// Where the field is among the entity's, as a JSON pointer.
        pointer: String,
        value: serde_json::Value,
    },
    /// Reply with the entity that is nearest to a point of the world, within `reach` of it.
    Pick {
        point: Vec2,
        reach: f32,
    },
    /// Bring the capture up to date, with a hash of the present state if there is one.
    Checkpoint,
    /// Change the input that the next tick gets.
    Input(InputChange),
    /// Charge the next frame with what it cost to show the last picture.
    Presented(Presented),
}

impl Request {
    /// Whether the target says when it has handled this request. The others come with every frame
    /// of the window, and an answer to them would keep it repainting.
    pub(crate) fn awaits_answer(&self) -> bool {
        !matches!(self, Self::Input(_) | Self::Presented(_))
    }
}

/// Something that the player did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum InputChange {
    /// A key, a button or a finger went down or up. A press takes over from the autopilot.
    Key { key: Key, is_down: bool },
    /// The pointer is at this point of the world.
    Pointer(Vec2),
    /// One of [`Key::FINGERS`] is at this point of the world.
    Finger { index: usize, point: Vec2 },
    /// Every key is up, as when the game loses the focus.
    ReleaseAll,
    /// The autopilot is switched on or off.
    Autopilot(bool),
}
