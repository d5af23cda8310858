//! The dockable panels. Adding one takes a file, a variant of [`PanelId`], and a line of [`declare`].

mod assets;
mod builds;
mod capture;
mod compare;
mod counters;
mod debug;
mod diff;
mod flame_graph;
mod frames;
mod functions;
mod game;
mod games;
mod hierarchy;
mod histogram;
mod history;
mod input;
mod log;
mod monitor;
mod pools;
mod program;
mod quality;
mod rendering;
mod source;
mod spatial;
mod spikes;
mod state;
mod sweep;
mod systems;
mod techniques;
mod timeline;
mod tune;

use std::collections::HashMap;

use egui::Ui;

use super::context::ViewerContext;
use super::panel_id::PanelId;
use super::widgets::note;
use crate::target::Capability;

/// A panel owns its own state. It reads the rest, and asks for changes, through `viewer`.
trait Panel {
    fn show(&mut self, ui: &mut Ui, viewer: ViewerContext<'_>);

    /// What the user has typed or chosen in it, which a new build's panel is to start with.
    fn choices(&self) -> serde_json::Value {
        serde_json::Value::Null
    }

    fn restore(&mut self, _choices: serde_json::Value) {}
}

/// Where a panel opens in a workspace that lacks it: beside another of the same home.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Left,
    Middle,
    Right,
    BottomLeft,
    BottomRight,
}

/// All that is known of a panel before it is shown.
pub(super) struct Declaration {
    pub(super) home: Home,

    /// False for a panel that fits itself to its room.
    pub(super) scrolls: bool,
    /// What the target must be able to do for the panel to show anything.
    needs: Option<Capability>,
    create: fn() -> Box<dyn Panel>,
}

fn panel<P: Panel + Default + 'static>(home: Home) -> Declaration {
    Declaration {
        home,

        scrolls: true,
        needs: None,
        create: || Box::<P>::default(),
    }
}

impl Declaration {
    fn needs(self, capability: Capability) -> Self {
        Self {
            needs: Some(capability),
            ..self
        }
    }

    fn fits_its_room(self) -> Self {
        Self {
            scrolls: false,
            ..self
        }
    }
}

pub(super) fn declare(id: PanelId) -> Declaration {
    use Capability::{Engine, Experiments, Knobs, Picture, Program, Rewind, State};

    use Home::{BottomLeft, BottomRight, Left, Middle, Right};
    match id {
        PanelId::Game => panel::<game::GamePanel>(Middle)
            .needs(Picture)
            .fits_its_room(),
        PanelId::Functions => panel::<functions::FunctionsPanel>(Right).fits_its_room(),
        PanelId::Timeline => panel::<timeline::TimelinePanel>(Right).fits_its_room(),
        PanelId::Compare => panel::<compare::ComparePanel>(Right).needs(Experiments),
        PanelId::Sweep => panel::<sweep::SweepPanel>(Right).needs(Experiments),
        PanelId::Tune => panel::<tune::TunePanel>(Right).needs(Experiments),
        PanelId::Diff => panel::<diff::DiffPanel>(Right),
        PanelId::Capture => panel::<capture::CapturePanel>(Right),
        PanelId::Program => panel::<program::ProgramPanel>(Middle)
            .needs(Program)
            .fits_its_room(),
        PanelId::Games => panel::<games::GamesPanel>(Middle),
        PanelId::Techniques => panel::<techniques::TechniquesPanel>(Left).needs(Knobs),
        PanelId::Quality => panel::<quality::QualityPanel>(Left).needs(Knobs),
        PanelId::Monitor => panel::<monitor::MonitorPanel>(Left),
        PanelId::Debug => panel::<debug::DebugPanel>(Left).needs(State),
        PanelId::State => panel::<state::StatePanel>(Right).needs(Engine),
        PanelId::History => panel::<history::HistoryPanel>(BottomRight)
            .needs(Rewind)
            .fits_its_room(),
        PanelId::Log => panel::<log::LogPanel>(BottomRight)
            .needs(State)
            .fits_its_room(),
        PanelId::Builds => panel::<builds::BuildsPanel>(BottomRight).needs(Rewind),
        PanelId::Pools => panel::<pools::PoolsPanel>(Right)
            .needs(State)
            .fits_its_room(),
        PanelId::Spatial => panel::<spatial::SpatialPanel>(Right).needs(Picture),
        PanelId::Rendering => panel::<rendering::RenderingPanel>(Right).needs(Engine),
        PanelId::Hierarchy => panel::<hierarchy::HierarchyPanel>(Right)
            .needs(Engine)
            .fits_its_room(),
        PanelId::Assets => panel::<assets::AssetsPanel>(Right).needs(Engine),
        PanelId::Input => panel::<input::InputPanel>(Right).needs(Engine),
        PanelId::Frames => panel::<frames::FramesPanel>(BottomLeft).fits_its_room(),
        PanelId::Histogram => panel::<histogram::HistogramPanel>(BottomLeft).fits_its_room(),
        PanelId::Counters => panel::<counters::CountersPanel>(BottomLeft).fits_its_room(),
        PanelId::Systems => panel::<systems::SystemsPanel>(BottomRight).fits_its_room(),
        PanelId::Spikes => panel::<spikes::SpikesPanel>(BottomRight),
        PanelId::FlameGraph => panel::<flame_graph::FlameGraphPanel>(BottomRight),
        PanelId::Source => panel::<source::SourcePanel>(BottomRight).fits_its_room(),
    }
}

/// The state of each panel that has been shown.
#[derive(Default)]
pub(super) struct Panels(HashMap<PanelId, Box<dyn Panel>>);

/// The [`Panel::choices`] of each panel.
pub(super) type KeptPanels = Vec<(PanelId, serde_json::Value)>;

impl Panels {
    pub(super) fn keep(&self) -> KeptPanels {
        self.0
            .iter()
            .map(|(&id, panel)| (id, panel.choices()))
            .collect()
    }

    pub(super) fn restore(&mut self, kept: KeptPanels) {
        for (id, choices) in kept {
            self.0
                .entry(id)
                .or_insert_with(declare(id).create)
                .restore(choices);
        }
    }
    /// Shows a panel, or says what the target lacks for it.
    pub(super) fn show(&mut self, panel: PanelId, ui: &mut Ui, viewer: ViewerContext<'_>) {
        let declaration = declare(panel);
        if let Some(capability) = declaration.needs
            && !viewer.target.can(capability)
        {
            note(ui, explain_absence(capability));
            return;
        }
        self.0
            .entry(panel)
            .or_insert_with(declaration.create)
            .show(ui, viewer);
    }
}

fn explain_absence(capability: Capability) -> String {
    let lack = match capability {
        Capability::Picture => "has no picture and no collision boxes",
        Capability::Knobs => "has no knobs to turn",
        Capability::State => "has no running game to look into",
        Capability::Engine => "does not run on framelab's engine",
        Capability::Program => {
            return "This is for a program that is started as `framelab -- PROGRAM`.".into();
        }
        _ => "cannot be run again",
    };
    format!("What is on show {lack}. Pick a game under Presets.")
}
