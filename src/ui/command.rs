//! What a panel, a menu or a dialog can ask the app to do.

use std::ops::Range;
use std::sync::Arc;

use super::action::Action;
use super::panel_id::PanelId;
use super::saving::Session;
use super::state::{
    DisplayChange, LabOptions, SampleFilter, Side, SourceLine, SpikeReaction, TimelineChange,
};
use super::workspace::Workspace;
use crate::debug::{Direction, Field, Found, Place};
use crate::engine::Cue;
use crate::experiment::Tuning;
use crate::knobs::{KnobValues, Value};
use crate::profile::Thresholds;
use crate::target::{EntityId, Request};

pub(super) enum Command {
    /// Pass a request on to the target.
    Request(Request),
    Action(Action),
    /// Show a line in the status bar.
    Notify(Notice),

    /// Check a value as it was typed, set the knob, and measure the cost on both sides.
    SetKnob {
        name: String,
        value: Value,
    },
    /// Set knobs to what an experiment found best, and go back to the game.
    Adopt(KnobValues),
    /// Start the game over with another seed.
    Reseed(u64),
    Experiment(Experiment),
    CancelExperiment,
    Debug(DebugCommand),
    Build(BuildCommand),

    /// Select one frame, and take the game back to it.
    GoToFrame(u64),
    /// Take the game to a tick, and select the frame that ran it.
    GoToTick(u64),
    SelectFrames(Range<u64>),
    /// Drop the selected frames, and let the graph follow the game again.
    FollowGame,
    SelectEntity(Option<EntityId>),
    /// Show a function in the Source panel.
    SelectSource(SourceLine),
    FilterSamples(SampleFilter),
    OpenInEditor {
        file: std::path::PathBuf,
        line: u32,
    },
    Timeline(TimelineChange),
    Display(DisplayChange),

    /// Bring a panel to the front, and open it if it is closed.
    ShowPanel(PanelId),
    ClosePanel(PanelId),
    UseWorkspace(Workspace),
    Set(Preference),
    /// Replace the note that is saved with the capture.
    SetNote(String),
    PlaySound(Cue),

    File(FileCommand),
}

/// A question to the game's past, or a move to one of its moments.
pub(super) enum DebugCommand {
    /// Search from the moment on show, or without a direction from the start.
    Search {
        sought: Sought,
        direction: Option<Direction>,
    },
    CancelSearch,
    DismissFault,
    /// Go to what has been found, and select its entity.
    GoToFound(Box<Found>),
    GoToPlace(Place),
    /// Show the history of a field: beside those on show if `keeps_others`, or else in their place.
    Follow {
        field: Field,
        keeps_others: bool,
    },
    /// Work the histories on show out anew.
    RefreshHistories,
    ClearHistories,
}

pub(super) enum BuildCommand {
    Cancel,
    /// Go over to the new build, though it could not play the whole session.
    SwitchAnyway,
    /// Compare later builds with the one that is running.
    PinBaseline,
    CompareAgain,
}

pub(super) enum Sought {
    Condition(String),
    /// A NaN, or an invariant that is broken.
    Fault,
}

/// A new value for one of the window's own options.
pub(super) enum Preference {
    Theme(egui::Theme),
    Volume(f32),
    Editor(String),
    ShowsGuide(bool),
    RebuildsOnSave(bool),
    Thresholds(Thresholds),
    SpikeReaction(SpikeReaction),
    LabOptions(LabOptions),
}

/// A command that reads or writes files, and so ends in the background.
pub(super) enum FileCommand {
    /// Open a preset by its name, or a file. What is on show stays if that fails.
    Open(String),
    /// Watch the program that serves puffin_http at this address.
    Attach(String),
    /// Cut the capture into frames anew, at each call of this scope.
    CutFrames {
        scope: String,
    },
    /// Ask for the file that a knob is to be set to.
    PickForKnob(String),
    /// Make the selected frames, or else all of them, one side of the diff.
    TakeDiffSide(Side),
    /// Ask for a capture to make one side of the diff.
    OpenDiffSide(Side),
    /// Save all the frames on show, whatever is selected.
    SaveShown,
    SaveSetAside(Session),
    /// Save the present settings as a preset, with what tuning found in their place.
    SaveTunedPreset(Arc<Tuning>),
    SaveText(TextFile),
    QuitWithoutSaving,
}

/// Text that the user is asked where to save.
pub(super) struct TextFile {
    /// What it is, as in "the sweep".
    pub(super) what: &'static str,
    pub(super) extension: &'static str,
    pub(super) text: String,
}

/// Something to measure on a copy of the game, which is paused meanwhile.
#[derive(Debug, PartialEq)]
pub(super) enum Experiment {
    /// Compare the knobs as they are with `b`, on these ticks or from now on.
    Compare {
        b: KnobValues,
        ticks: Option<Range<u64>>,
    },
    /// `over` reads `KNOB=V1,V2,…`, and `by` names the knob that has a curve for each value.
    Sweep {
        over: String,
        by: Option<String>,
        seconds: f64,
    },
    Tune {
        seconds: f64,
    },
    /// Run the selected frame again.
    Rerun {
        frame: u64,
    },
    /// Sample the selected frames over and over, or else the ticks from now on.
    Profile,
    /// Run the scenario under each optimiser.
    Scoreboard,
}

/// The last thing that worked or failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Notice {
    Info(String),
    Error(String),
}

impl Notice {
    pub(super) fn error(error: impl ToString) -> Self {
        Self::Error(error.to_string())
    }
}

impl From<Request> for Command {
    fn from(request: Request) -> Self {
        Self::Request(request)
    }
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Action(action)
    }
}

impl From<DebugCommand> for Command {
    fn from(command: DebugCommand) -> Self {
        Self::Debug(command)
    }
}

impl From<Experiment> for Command {
    fn from(experiment: Experiment) -> Self {
        Self::Experiment(experiment)
    }
}

impl From<TimelineChange> for Command {
    fn from(change: TimelineChange) -> Self {
        Self::Timeline(change)
    }
}

impl From<DisplayChange> for Command {
    fn from(change: DisplayChange) -> Self {
        Self::Display(change)
    }
}

impl From<Preference> for Command {
    fn from(preference: Preference) -> Self {
        Self::Set(preference)
    }
}

impl From<FileCommand> for Command {
    fn from(command: FileCommand) -> Self {
        Self::File(command)
    }
}
