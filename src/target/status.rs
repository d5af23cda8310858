//! Where a target stands, as its events have told it.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::engine::Halt;
use crate::knobs::KnobValues;
use crate::session::{Agreement, Place};

/// A frame or a seek that has run this long is shown to the user as stuck.
const STUCK_AFTER: Duration = Duration::from_millis(700);

/// All that the viewer knows of where its target stands.
#[derive(Clone, Debug, Default)]
pub(crate) struct Status {
    pub(crate) progress: Progress,
    pub(crate) busy: Option<Busy>,
    pub(crate) condition: Condition,
    pub(crate) is_autopilot: bool,
    /// Whether the target has started and has handled every request.
    #[cfg_attr(
        not(feature = "workbench"),
        expect(dead_code, reason = "a player waits for nothing")
    )]
    pub(crate) is_settled: bool,
}

impl Status {
    /// Whether one frame or seek has run for so long that the user should be told.
    pub(crate) fn is_stuck(&self) -> bool {
        self.busy.is_some_and(|busy| busy.duration > STUCK_AFTER)
    }
}

/// Where a game stands between two frames.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// How many ticks have been run.
    pub(crate) tick: u64,
    /// Where inside a tick the game is shown, unless it is shown at the end of one.
    pub(crate) place: Option<Place>,
    /// The condition at which the game pauses.
    pub(crate) break_condition: Option<String>,
    /// The ticks that the game can be taken to.
    pub(crate) reach: Range<u64>,
    /// The memory that its snapshots take.
    pub(crate) history_bytes: usize,
    pub(crate) is_paused: bool,
    /// Game seconds in a real second.
    pub(crate) speed: f64,
    /// Every knob.
    pub(crate) settings: KnobValues,
    /// The knobs that a burst has moved, with the values that they will go back to.
    pub(crate) before_burst: KnobValues,
    /// The work that a frame may take.
    pub(crate) budget_ms: f64,
    /// How many times slower the pretended device is.
    pub(crate) slowdown: f64,
    pub(crate) trouble: Option<Trouble>,
}

#[cfg(feature = "workbench")]
impl Progress {
    /// The end of a tick is the place after all of its systems.
    pub(crate) fn place_on_show(&self) -> Place {
        self.place.unwrap_or(Place {
            tick: self.tick,
            cause: crate::session::Cause::Start,
        })
    }
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            tick: 0,
            place: None,
            break_condition: None,
            reach: 0..0,
            history_bytes: 0,
            is_paused: true,
            speed: 1.0,
            settings: KnobValues::new(),
            before_burst: KnobValues::new(),
            budget_ms: 1000.0 / 60.0,
            slowdown: 1.0,
            trouble: None,
        }
    }
}

impl Progress {
    /// Every knob, without the passing effect of a burst.
    #[cfg(feature = "workbench")]
    pub(crate) fn lasting_settings(&self) -> KnobValues {
        let mut settings = self.settings.clone();
        settings.extend(self.before_burst.clone());
        settings
    }
}

/// Why a game has stopped, or did not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum Trouble {
    #[error("before the first tick, {0}")]
    DidNotStart(Halt),
    #[error("at tick {tick}, {halt}")]
    Halted { tick: u64, halt: Halt },

    #[error("the seek was stopped, so the change that waited for it was not made")]
    SeekStopped,
    #[error(
        "at tick {tick}, the game differs from the first time, so it is not deterministic. \
         Timings, inspectors and exports still work; rewind, replay, compare and tune cannot be \
         trusted. The command `check` names the system."
    )]
    NotDeterministic { tick: u64 },
}

/// A frame or a seek that is taking long.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Busy {
    /// How long it has run so far.
    pub(crate) duration: Duration,
    pub(crate) seek: Option<Seek>,
}

/// How far a seek has come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Seek {
    pub(crate) wanted_tick: u64,
    pub(crate) reached_tick: u64,
}

/// How a target's source is doing, apart from any game's progress.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Condition {
    /// There is nothing to say.
    #[default]
    Ready,
    /// A recording is being replayed, to check its hashes and to take snapshots for seeking.
    Verifying {
        percent: u64,
    },
    /// That replay has ended.
    Verified(Agreement),
    /// That replay could not be finished.
    NotVerified(Halt),
    /// Nothing serves at the address yet.
    Waiting,
    /// A program is sending frames.
    Attached,
    /// What serves at the address sends something else than frames, for this reason.
    NotPuffin(String),
    /// A program has been started, or may be started by hand, and has not linked yet.
    AwaitingLink,
    Linked,
    /// The program has ended, or its link has. The text says how.
    Unlinked {
        how: String,
        is_failure: bool,
    },
}

impl Condition {
    /// Says how the target called `name` is doing, unless there is nothing to say yet.
    #[cfg(feature = "workbench")]
    pub(crate) fn sentence(&self, name: &str) -> Option<String> {
        match self {
            Self::Ready => None,
            Self::Verifying { percent } => {
                Some(format!("checking and indexing {name}: {percent}%"))
            }
            Self::Verified(agreement) => Some(agreement.sentence()),
            Self::NotVerified(halt) => Some(format!("The replay stopped: {halt}")),
            Self::Waiting => Some(format!(
                "waiting for a program to serve puffin_http at {name}"
            )),
            Self::Attached => Some(format!("attached to {name}")),
            Self::NotPuffin(cause) => Some(format!("{name} does not send puffin frames: {cause}")),
            Self::AwaitingLink => Some(format!("waiting for {name} to call Probe::link()")),
            Self::Linked => Some(format!("linked to {name}")),
            Self::Unlinked { how, .. } => Some(how.clone()),
        }
    }

    /// Whether a recording has turned out not to replay, or a program has failed.
    #[cfg(feature = "workbench")]
    pub(crate) fn is_failure(&self) -> bool {
        match self {
            Self::Verified(agreement) => agreement.first_divergence.is_some(),
            Self::NotVerified(_) => true,
            Self::Unlinked { is_failure, .. } => *is_failure,
            _ => false,
        }
    }
}
