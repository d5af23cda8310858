//! What a window passes on to the build that takes its place.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, anyhow};
use serde::{Deserialize, Serialize};

use super::App;
use crate::capture::{Capture, Run};
use crate::debug::{Cause, EntityId, Field, Place};
use crate::engine::{GameKind, Handle};
use crate::session::{Catalog, Scenario};
use crate::target::{InputChange, Request, Source};
use crate::ui::command::DebugCommand;
use crate::ui::panels::KeptPanels;
use crate::ui::state::{BuildList, Display};

const HANDOVER_FILE: &str = "handover.json";
/// The session's frames, unless it has none.
pub(super) const CAPTURE_FILE: &str = "session.framelab";

/// An entity, by a name that holds in a build with other pools.
type NamedEntity = (String, Handle);

#[derive(Serialize, Deserialize)]
pub(crate) struct Handover {
    name: String,
    description: String,
    /// With the new build's hashes. Unlike a file's, its knobs have whole paths.
    run: Run,
    pub(super) builds: BuildList,
    /// A source that was saved after this is not in the new build.
    pub(super) build_started: SystemTime,
    pub(super) has_focus: bool,
    pub(super) is_unsaved: bool,
    /// What the user must be told.
    pub(super) notices: Vec<String>,
    view: KeptView,
    #[serde(skip)]
    pub(super) folder: PathBuf,
}

/// Where the user was, and what they were looking at.
#[derive(Serialize, Deserialize)]
struct KeptView {
    place: Place,
    /// The system of `place`, which may have another position in the new build.
    system: Option<String>,
    was_playing: bool,
    is_autopilot: bool,
    speed: f64,
    break_condition: Option<String>,
    display: Display,
    frames: Option<Range<u64>>,
    frames_in_graph: u64,
    entity: Option<NamedEntity>,
    followed: Vec<(Option<NamedEntity>, crate::state::Path)>,
    panels: KeptPanels,
}

fn name_entity(entity: EntityId, kind: &GameKind) -> Option<NamedEntity> {
    Some((kind.pool(entity.pool)?.name.into(), entity.handle))
}

fn find_entity((name, handle): &NamedEntity, kind: &GameKind) -> Option<EntityId> {
    let pool = kind.pools.iter().find(|pool| pool.name == name)?.id;
    Some(EntityId {
        pool,
        handle: *handle,
    })
}

impl Handover {
    pub(super) fn write(&self) -> anyhow::Result<()> {
        Ok(std::fs::write(
            self.folder.join(HANDOVER_FILE),
            serde_json::to_vec(self)?,
        )?)
    }

    /// Reads what was left in `folder`, and makes the session of it.
    pub(crate) fn read(folder: &Path, catalog: &Catalog) -> anyhow::Result<(Self, Source)> {
        let capture_path = folder.join(CAPTURE_FILE);
        let read = || {
            let mut handover: Self =
                serde_json::from_slice(&std::fs::read(folder.join(HANDOVER_FILE))?)?;
            handover.folder = folder.into();
            let scenario = catalog
                .of_run(&handover.name, &handover.run)
                .map_err(|why| anyhow!(why))?;
            let scenario = Scenario {
                description: handover.description.clone(),
                ..scenario
            };
            let mut capture = Box::<Capture>::default();
            if capture_path.exists() {
                *capture = Capture::open(&capture_path)?;
            }
            capture.run = Some(std::mem::take(&mut handover.run));
            anyhow::Ok((handover, Source::Recording { scenario, capture }))
        };
        read().with_context(|| {
            format!(
                "the session could not be resumed; it is in {}",
                capture_path.display()
            )
        })
    }
}

impl App {
    /// All that the next build needs besides the capture's file. `None` unless a game is hosted.
    pub(super) fn handover(
        &self,
        run: Run,
        was_playing: bool,
        build_started: SystemTime,
    ) -> Option<Handover> {
        let scenario = self.connection.local_game()?.scenario();
        let kind = &scenario.kind;
        let state = &self.state;
        let status = self.connection.status();
        let place = status.progress.place_on_show();
        let mut followed = Vec::new();
        for Field { entity, path } in state
            .debugger
            .followed
            .iter()
            .map(|followed| &followed.field)
        {
            followed.push((
                entity.and_then(|entity| name_entity(entity, kind)),
                path.clone(),
            ));
        }
        let view = KeptView {
            place,
            system: place.system(kind).map(str::to_owned),
            was_playing,
            is_autopilot: status.is_autopilot,
            speed: status.progress.speed,
            break_condition: status.progress.break_condition.clone(),
            display: state.display.clone(),
            frames: state.selection.frames.clone(),
            frames_in_graph: state.timeline.span,
            entity: state
                .selection
                .entity
                .and_then(|entity| name_entity(entity, kind)),
            followed,
            panels: self.dock.panels.keep(),
        };
        Some(Handover {
            name: scenario.name.clone(),
            description: scenario.description.clone(),
            run,
            builds: state.builds.list.clone(),
            build_started,
            has_focus: self.context.input(|input| input.focused),
            is_unsaved: self.sessions.lock().is_shown_unsaved(),
            notices: Vec::new(),
            view,
            folder: PathBuf::new(),
        })
    }

    /// Goes to where the last build's window was. Returns whether the game was playing there.
    pub(super) fn restore_view(&mut self, handover: Handover) -> bool {
        let view = handover.view;
        let Some(kind) = self
            .connection
            .local_game()
            .map(|game| game.scenario().kind.clone())
        else {
            return false;
        };
        let is_its_system = |name: &&str| Some(*name) == view.system.as_deref();
        let place = Place {
            tick: view.place.tick,
            cause: kind
                .systems
                .iter()
                .position(is_its_system)
                .map_or(Cause::Start, Cause::System),
        };
        self.connection.send(Request::SeekPlace(place));
        self.connection.send(Request::SetSpeed(view.speed));
        self.connection
            .send(Request::BreakWhen(view.break_condition));
        self.connection
            .send(Request::Input(InputChange::Autopilot(view.is_autopilot)));

        self.state.display = view.display;
        self.state.timeline.span = view.frames_in_graph;
        self.state.selection.entity = view.entity.and_then(|entity| find_entity(&entity, &kind));
        self.state.refresh(&self.connection);
        if let Some(frames) = view.frames {
            self.select_frames(frames);
        }
        self.dock.panels.restore(view.panels);

        let layout = self.dock.layout().clone();
        for (named, path) in view.followed {
            let entity = named.as_ref().and_then(|named| find_entity(named, &kind));
            if entity.is_some() == named.is_some() {
                let field = Field { entity, path };
                self.run_debug_command(DebugCommand::Follow {
                    field,
                    keeps_others: true,
                });
            }
        }
        // Following a field brings its panel to the front, where it may not have been.
        *self.dock.layout_mut() = layout;
        view.was_playing
    }
}
