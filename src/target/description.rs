//! What a target is, and what it can do.

use serde::{Deserialize, Serialize};

use crate::knobs::Knob;

/// Something that a target can do. Panels and commands ask for these, never for a kind of target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
pub(crate) enum Capability {
    /// New frames arrive as time passes.
    LiveFrames,
    /// It sends views, with a picture and the overlays.
    Picture,
    /// It has knobs that can be set, and an optimiser.
    Knobs,
    /// It has entities that can be listed, picked and edited.
    State,
    /// It runs on our engine, which gives it input and a speed, and knows its pools' slots, its
    /// drawing and its assets.
    Engine,
    /// It can be paused and stepped.
    Pause,
    /// It can go back to an earlier tick.
    Rewind,
    /// Copies of it can be run under other settings.
    RunAgain,
    /// Its knobs can be compared, swept and tuned: on copies, or else as it plays.
    Experiments,
    /// Its threads can be sampled as it plays.
    Sampling,
    /// It can be started over.
    Restart,
    /// It holds boxes or pictures for its frames, and shows those of the frame that is asked for.
    StoredScenes,
    /// It has collision boxes and no index, so they are shown in one of ours.
    PlainBoxes,
    /// It is another process, which links to this one and has output of its own.
    Program,
}

/// What a target is. Only a linked program's changes, as it declares its knobs and channels.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Description {
    /// The preset, the file or the address.
    pub(crate) name: String,
    /// One line on it, which may be empty.
    pub(crate) about: String,
    pub(crate) capabilities: Vec<Capability>,
    pub(crate) knobs: Vec<Knob>,
    /// The game's systems in running order.
    pub(crate) systems: Vec<String>,
    /// The names of its channels of debug shapes.
    pub(crate) channels: Vec<String>,
    /// How the game is played, in words. It is empty for one that only runs.
    pub(crate) controls: String,
    /// Whether clicks and touches go to the game.
    pub(crate) uses_pointer: bool,
    pub(crate) seed: Option<u64>,
    /// The frames before this index were timed by another build of the game.
    pub(crate) timed_by_other_build: u64,
    /// For a file, why there is no game to run behind it.
    pub(crate) why_no_game: Option<String>,
    /// The assignment of the environment variable with which a program can be linked by hand.
    pub(crate) link_variable: Option<String>,
}

impl Description {
    #[cfg(feature = "workbench")]
    pub(crate) fn can(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }
}
