//! What a target tells its viewer.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::description::Description;
use super::status::{Busy, Condition, Progress};
use super::view::View;
use super::watch::EntityId;
use crate::capture::{Capture, LogEntry, Outcome, StateHashes};
use crate::debug::Found;
use crate::engine::Cue;
use crate::profile::{Frame, Name, Names};

/// One thing that a target tells its viewer.
#[derive(Serialize, Deserialize)]
pub(crate) enum Event {
    /// What the target is and what it can do.
    Described(Description),
    /// Where the game stands.
    Progress(Progress),
    /// That the present frame or seek has run for long, or that it no longer does.
    Busy(Option<Busy>),
    /// How the source itself is doing.
    Condition(Condition),
    /// Whether the autopilot is playing.
    Autopilot(bool),
    /// A new picture, with what was asked for in the last watch.
    View(Box<View>),
    /// The capture has grown or changed.
    Capture(CaptureChange),
    /// A sound to play now.
    Sound(Cue),
    /// A line that the program, or its build, has printed.
    Output(String),
    /// The answer to a request.
    Reply(Reply),
    /// The capture is as a `Checkpoint` request asked for.
    Checkpointed,
    /// This many more requests have been carried out or passed over.
    Handled { requests: usize },
    /// The target will handle no more requests.
    Ended,
}

/// The answer to a request that has one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reply {
    /// The entity that `Pick` found, if there was one within reach.
    Picked(Option<EntityId>),
    /// The game has paused, because the condition of `BreakWhen` became true.
    Broke(Box<Found>),
    /// The game has a NaN in it, or breaks an invariant, since this moment.
    Fault(Box<Found>),
    /// Why `SetKnob` did not set the knob.
    KnobRefused { name: String, reason: String },
    /// Anything else that the user should be told, such as why a program refused an edit.
    Trouble(String),
}

/// A change to the viewer's copy of the capture.
#[derive(Serialize, Deserialize)]
pub(crate) enum CaptureChange {
    /// The capture as it stands when the target starts.
    Opened(Box<Capture>),
    /// The names that frames use from now on. They begin with the earlier names.
    Names(Arc<Names>),
    /// The thread that runs another program's frames.
    MainThread(Option<Name>),
    /// Frames in order. They replace any that have the first one's index or a later one.
    Frames(Vec<Arc<Frame>>),
    /// A small PNG of what the player saw in a frame.
    Thumbnail { frame: u64, png: Arc<[u8]> },
    /// The log from its entry number `from` on.
    Log { from: usize, entries: Vec<LogEntry> },
    /// The hashes of the state at a tick that is later than all the others.
    Hashes(StateHashes),
    /// How the run stands.
    Outcome(Outcome),
    /// The run goes another way after `tick` than it did before.
    Abandoned { tick: u64 },
    /// What has been left out or found amiss so far.
    Notices(Vec<String>),
}
