//! The one list of actions that menus, buttons, shortcuts and the palette come from.

use egui::{Key, KeyboardShortcut, Modifiers};
use strum::{IntoEnumIterator, VariantArray};

use super::state::ViewerState;
use crate::capture::Format;
use crate::target::Capability;

/// Something that the user can do by name. Within a [`Group`], they are listed in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub(super) enum Action {
    PlayOrPause,
    StepBack,
    Step,
    Restart,
    Rebuild,
    PreviousSystem,
    NextSystem,
    PreviousSpike,
    NextSpike,
    Profile,
    SampleLive,
    Open,
    Attach,
    SaveCapture,
    Record,
    SavePreset,
    /// There is one of these for each format but our own. `iter` leaves it out, and `all` adds them.
    #[strum(disabled)]
    Export(Format),
    ResetLayout,
    Mute,
    Palette,
    Shortcuts,
    Guide,
    Quit,
}

/// A group of actions that stand together, in a menu or a row of buttons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Group {
    /// The playback controls.
    Transport,
    Building,
    /// Stepping within a tick.
    Systems,
    Spikes,
    Sampling,
    Open,
    Save,
    Export,
    Quit,
    View,
    Sound,
    Help,
}

/// How an action is offered.
pub(super) struct Offer {
    pub(super) label: String,
    pub(super) group: Group,
    pub(super) shortcut: Option<KeyboardShortcut>,
    /// What the target must be able to do.
    needs: Option<Capability>,
}

impl Offer {
    fn new(label: impl Into<String>, group: Group) -> Self {
        Self {
            label: label.into(),
            group,
            shortcut: None,
            needs: None,
        }
    }

    fn key(self, key: Key) -> Self {
        Self {
            shortcut: Some(KeyboardShortcut::new(Modifiers::NONE, key)),
            ..self
        }
    }

    /// With Ctrl, or Cmd on a Mac.
    fn command_key(self, key: Key) -> Self {
        Self {
            shortcut: Some(KeyboardShortcut::new(Modifiers::COMMAND, key)),
            ..self
        }
    }

    fn needs(self, capability: Capability) -> Self {
        Self {
            needs: Some(capability),
            ..self
        }
    }

    pub(super) fn is_possible(&self, state: &ViewerState) -> bool {
        self.needs
            .is_none_or(|capability| state.target.can(capability))
    }
}

impl Action {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        let other_formats = Format::VARIANTS
            .iter()
            .filter(|&&format| format != Format::Framelab);
        Self::iter().chain(other_formats.copied().map(Self::Export))
    }

    pub(super) fn offer(self, state: &ViewerState) -> Offer {
        match self {
            Self::PlayOrPause => Offer::new(self.changing_label(state), Group::Transport)
                .key(Key::F9)
                .needs(Capability::Pause),
            Self::StepBack => Offer::new("Back", Group::Transport)
                .key(Key::F8)
                .needs(Capability::Rewind),
            Self::Step => Offer::new("Step", Group::Transport)
                .key(Key::F10)
                .needs(Capability::Pause),
            Self::Restart => Offer::new("Restart", Group::Transport)
                .key(Key::F5)
                .needs(Capability::Restart),
            Self::Rebuild => Offer::new("Rebuild and resume", Group::Building)
                .command_key(Key::B)
                .needs(Capability::Restart),
            Self::PreviousSystem => Offer::new("Previous system", Group::Systems)
                .key(Key::F2)
                .needs(Capability::Rewind),
            Self::NextSystem => Offer::new("Next system", Group::Systems)
                .key(Key::F3)
                .needs(Capability::Rewind),
            Self::PreviousSpike => Offer::new("Previous spike", Group::Spikes).key(Key::F6),
            Self::NextSpike => Offer::new("Next spike", Group::Spikes).key(Key::F7),
            Self::Profile => Offer::new(self.changing_label(state), Group::Sampling)
                .key(Key::F4)
                .needs(Capability::RunAgain),
            Self::SampleLive => {
                Offer::new(self.changing_label(state), Group::Sampling).needs(Capability::Sampling)
            }
            Self::Open => Offer::new("Open…", Group::Open).command_key(Key::O),
            Self::Attach => Offer::new("Attach to a program…", Group::Open),
            Self::SaveCapture => Offer::new("Save capture…", Group::Save).command_key(Key::S),
            Self::Record => Offer::new(self.changing_label(state), Group::Save).command_key(Key::R),
            Self::SavePreset => Offer::new("Save preset…", Group::Save).needs(Capability::RunAgain),
            Self::Export(format) => {
                Offer::new(format!("Export {}…", format.title()), Group::Export)
            }
            Self::ResetLayout => Offer::new("Reset layout", Group::View),
            Self::Mute => Offer::new(self.changing_label(state), Group::Sound).command_key(Key::M),
            Self::Palette => Offer::new("Command palette", Group::Help).command_key(Key::P),
            Self::Shortcuts => Offer::new("Shortcuts", Group::Help).key(Key::F1),
            Self::Guide => Offer::new("First steps", Group::Help),
            Self::Quit => Offer::new("Quit", Group::Quit).command_key(Key::Q),
        }
    }

    /// The label of an action that reads differently as things stand.
    fn changing_label(self, state: &ViewerState) -> &'static str {
        match self {
            Self::PlayOrPause if state.target.status.progress.is_paused => "Play",
            Self::PlayOrPause => "Pause",
            Self::Profile if state.selection.frames.is_some() => "Profile these frames",
            Self::Profile => "Profile from here",
            Self::SampleLive if state.is_sampling => "Stop sampling",
            Self::SampleLive => "Sample live",
            Self::Record if state.is_recording => "Stop recording",
            Self::Record => "Record to a file…",
            Self::Mute if state.preferences.is_muted => "Unmute",
            Self::Mute => "Mute",
            _ => "",
        }
    }
}
