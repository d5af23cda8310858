//! The workspaces: for each job, the panels that it needs and where they start.

use egui_dock::{DockState, NodeIndex};
use serde::{Deserialize, Serialize};

use super::panel_id::PanelId;
use super::state::TargetState;
use crate::target::Capability;

pub(super) type Layout = DockState<PanelId>;

/// A layout for one job. A new target gets the first that suits it, unless the present one does.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
pub(super) enum Workspace {
    #[default]
    Tune,
    Linked,
    Profile,
    Debug,
    Trace,
}

impl Workspace {
    pub(super) fn suits(self, target: &TargetState) -> bool {
        match self {
            Self::Tune => target.can(Capability::RunAgain),
            Self::Linked => target.can(Capability::Program),
            Self::Profile => target.can(Capability::Picture),
            Self::Debug => target.can(Capability::State),
            Self::Trace => !target.can(Capability::Picture),
        }
    }

    pub(super) fn purpose(self) -> &'static str {
        match self {
            Self::Tune => "Switch techniques, and find what each one saves",
            Self::Linked => "Watch and steer a game that runs its own loop",
            Self::Profile => "Go from a slow frame to the function and the line",
            Self::Debug => "Find when it went wrong, to whom, and through which system",
            Self::Trace => "Read a capture or another tool's trace",
        }
    }

    pub(super) fn default_layout(self) -> Layout {
        use PanelId::{
            Builds, Compare, Counters, Debug, FlameGraph, Frames, Game, Games, Hierarchy,
            Histogram, History, Log, Pools, Program, Quality, Spatial, Spikes, State, Sweep,
            Systems, Techniques, Tune,
        };
        match self {
            Self::Tune => AroundGame {
                left: &[Techniques, Quality],
                middle: &[Game, Games],
                right: &[Pools, Spatial, Compare, Sweep, Tune],
                bottom_left: &[Frames, Histogram],
                bottom_right: &[Systems, Spikes, Builds],
            }
            .layout(),
            Self::Linked => AroundGame {
                left: &[Techniques, Quality],
                middle: &[Game, Program],
                right: &[Pools, Spatial, Compare],
                bottom_left: &[Frames, Counters],
                bottom_right: &[Systems, Spikes, FlameGraph, Log],
            }
            .layout(),
            Self::Debug => AroundGame {
                left: &[Debug],
                middle: &[Game],
                right: &[Pools, State, Hierarchy, Spatial],
                bottom_left: &[Log],
                bottom_right: &[History, Builds],
            }
            .layout(),
            Self::Profile => profile_layout(),
            Self::Trace => trace_layout(),
        }
    }
}

/// The tabs of a layout that has the game in its middle.
struct AroundGame {
    left: &'static [PanelId],
    middle: &'static [PanelId],
    right: &'static [PanelId],
    bottom_left: &'static [PanelId],
    bottom_right: &'static [PanelId],
}

impl AroundGame {
    fn layout(&self) -> Layout {
        let mut layout = Layout::new(self.middle.to_vec());
        let tree = layout.main_surface_mut();
        let [rest, _] = tree.split_left(NodeIndex::root(), 0.235, self.left.to_vec());
        let [top, bottom] = tree.split_below(rest, 0.645, self.bottom_left.to_vec());
        tree.split_right(top, 0.58, self.right.to_vec());
        tree.split_right(bottom, 0.4, self.bottom_right.to_vec());
        layout
    }
}

fn profile_layout() -> Layout {
    use PanelId::{
        Counters, FlameGraph, Frames, Functions, Game, Source, Spatial, Spikes, Systems, Timeline,
    };
    let mut layout = Layout::new(vec![Game]);
    let tree = layout.main_surface_mut();
    let calls = vec![FlameGraph, Timeline, Functions];
    let [left, right] = tree.split_right(NodeIndex::root(), 0.38, calls);
    tree.split_below(left, 0.52, vec![Frames, Counters]);
    tree.split_below(right, 0.52, vec![Spikes, Systems, Source, Spatial]);
    layout
}

fn trace_layout() -> Layout {
    use PanelId::{
        Capture, Counters, Diff, FlameGraph, Frames, Functions, Games, Histogram, Monitor, Source,
        Spikes, Systems, Timeline,
    };
    let mut layout = Layout::new(vec![Frames, Histogram, Counters]);
    let tree = layout.main_surface_mut();
    let calls = vec![FlameGraph, Timeline, Functions, Diff];
    let [top, bottom] = tree.split_below(NodeIndex::root(), 0.42, calls);
    tree.split_left(top, 0.3, vec![Capture, Monitor, Games]);
    let [_, systems] = tree.split_left(bottom, 0.48, vec![Systems, Source]);
    tree.split_below(systems, 0.6, vec![Spikes]);
    layout
}
