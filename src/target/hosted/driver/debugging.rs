//! Showing the inside of a tick, pausing on a condition, and watching for faults. All of it runs on
//! copies, so the game that is timed is left alone.

use std::sync::Arc;

use super::Driver;
use crate::debug::{Changes, Past, Query, SearchError, Shadow, first_between, rest_of_state};
use crate::engine::{Halt, install_logger};
use crate::instrument::Cancel;
use crate::notes::DebugShape;
use crate::session::{Cause, FaultWatch, Place, Runner};
use crate::target::event::{Event, Reply};
use crate::target::inspection::read_entity;
use crate::target::log_book::LogBook;
use crate::target::view::DebuggingView;

#[derive(Default)]
pub(super) struct Debugging {
    /// The copy that is on show in place of the game, and where in a tick it stands.
    pub(super) within_tick: Option<(Place, Runner)>,
    pub(super) breakpoint: Option<Breakpoint>,
    pub(super) log: LogBook,
    /// These two are of the paused moment on show, and are made when they are first needed.
    before: Option<Before>,
    shapes: Option<(Vec<String>, Vec<DebugShape>)>,
    faults: FaultWatch,
}

pub(super) struct Breakpoint {
    pub(super) text: String,
    query: Query,
    /// `None` until the game plays on from where it stands.
    shadow: Option<Shadow>,
}

/// The game before the last tick or system.
struct Before {
    runner: Runner,
    changes: Option<Changes>,
}

impl Debugging {
    /// Drops all that was worked out for the moment on show.
    pub(super) fn leave_moment(&mut self) {
        self.within_tick = None;
        self.before = None;
        self.shapes = None;
    }

    /// Notes that the game has gone to another tick than the next.
    pub(super) fn lose_track(&mut self) {
        self.leave_moment();
        if let Some(breakpoint) = &mut self.breakpoint {
            breakpoint.shadow = None;
        }
    }

    /// Notes that the game goes another way after `tick`.
    pub(super) fn forget_after(&mut self, tick: u64) {
        self.log.forget_after(tick);
        self.faults = FaultWatch::default();
    }

    pub(super) fn place(&self) -> Option<Place> {
        self.within_tick.as_ref().map(|(place, _)| *place)
    }
}

/// How many of its tick's systems have had their turn at `place`.
fn systems_done(place: Place) -> usize {
    match place.cause {
        Cause::Change => 0,
        Cause::System(index) => index + 1,
        Cause::Start => usize::MAX,
    }
}

impl Driver {
    pub(super) fn past(&self) -> Past {
        Past {
            kind: Arc::clone(&self.scenario.kind),
            log: self.runner.simulation.log().to_vec(),
            snapshots: self.history.snapshots(),
            last_tick: self.furthest_tick,
            recorded: crate::capture::Run::default(),
        }
    }

    /// The copy of the game that is on show.
    pub(super) fn shown_runner(&mut self) -> &mut Runner {
        match &mut self.debugging.within_tick {
            Some((_, runner)) => runner,
            None => &mut self.runner,
        }
    }

    /// Shows the game at `place`, whose tick may be the one that the game could not finish.
    pub(super) fn show_place(&mut self, place: Place) -> Result<(), Halt> {
        self.debugging.leave_moment();
        let can_be_reached =
            (self.history.earliest_tick() + 1..=self.furthest_tick + 1).contains(&place.tick);
        if place.cause != Cause::Start && can_be_reached {
            let past = self.past();
            let runner = past.game_within(place.tick, systems_done(place), &[], &self.cancel)?;
            self.debugging.within_tick = Some((place, runner));
        }
        Ok(())
    }

    /// Shows the game as the system at `index` found it, in the tick that it did not finish.
    pub(super) fn show_before_panic(&mut self, index: usize) {
        let place = Place {
            tick: self.runner.simulation.tick() + 1,
            cause: index.checked_sub(1).map_or(Cause::Change, Cause::System),
        };
        // If that fails too, the last whole tick stays on show.
        let _ = self.show_place(place);
    }

    pub(super) fn set_breakpoint(&mut self, text: Option<String>) {
        self.debugging.breakpoint = None;
        let Some(text) = text else {
            return;
        };
        match Query::parse(&text, &self.scenario.kind) {
            Ok(query) => {
                self.debugging.breakpoint = Some(Breakpoint {
                    text,
                    query,
                    shadow: None,
                });
            }
            Err(error) => self.reply(Reply::Trouble(error.to_string())),
        }
    }

    pub(super) fn reply(&self, reply: Reply) {
        self.sink.emit(Event::Reply(reply));
    }

    /// The channels that are switched on, each with its position.
    fn open_channels(&self) -> Vec<(usize, &'static str)> {
        let declared = self.scenario.kind.channels.iter().copied().enumerate();
        let wanted = &self.views.watch.channels;
        declared
            .filter(|(_, name)| wanted.iter().any(|wanted| wanted == name))
            .collect()
    }

    /// Sets the game up for the ticks that it is about to run.
    pub(super) fn prepare_debugging(&mut self) {
        if !self.keeps_history {
            return;
        }
        self.debugging.leave_moment();
        let open_channels = self.open_channels();
        let notes = self.runner.simulation.world.notes();
        notes.open_channels = open_channels;
        notes.is_logging = install_logger();

        if let Some(breakpoint) = &mut self.debugging.breakpoint
            && breakpoint.shadow.is_none()
        {
            let simulation = &self.runner.simulation;
            breakpoint.shadow = Some(Shadow::new(Runner::resume(
                Arc::clone(&simulation.kind),
                simulation.log().to_vec(),
                &simulation.snapshot(),
                puffin::now_ns,
                self.cancel.clone(),
            )));
        }
    }

    pub(super) fn take_log_lines(&mut self) {
        let lines = self.runner.simulation.world.notes().lines.get_mut();
        self.debugging.log.add(lines);
        lines.clear();
    }

    /// Looks at what the last frame's ticks have done, and pauses if the user asked for that.
    pub(super) fn watch_last_ticks(&mut self) -> Result<(), Halt> {
        if !self.keeps_history {
            return Ok(());
        }
        self.take_log_lines();
        let simulation = &mut self.runner.simulation;
        let tick = simulation.tick();
        if self
            .debugging
            .faults
            .sees_first_fault(simulation.world.as_mut())
        {
            self.trace_fault_in_background(tick);
        }

        let Some(Breakpoint {
            query,
            shadow: Some(shadow),
            ..
        }) = &mut self.debugging.breakpoint
        else {
            return Ok(());
        };
        match shadow.catch_up(query, self.runner.simulation.log(), tick) {
            Ok(None) => {}
            Ok(Some(found)) => {
                self.seek(found.place.tick)?;
                self.show_place(found.place)?;
                self.show_picture()?;
                self.publish_progress();
                self.reply(Reply::Broke(Box::new(found)));
            }
            Err(SearchError::Condition(error)) => {
                self.debugging.breakpoint = None;
                self.reply(Reply::Trouble(error.to_string()));
            }
            Err(SearchError::Halt(halt)) => return Err(halt),
        }
        Ok(())
    }

    fn trace_fault_in_background(&self, tick: u64) {
        let past = self.past();
        let sink = Arc::clone(&self.sink);
        std::thread::spawn(move || {
            let search = first_between(&past, &Query::FAULT, tick, &Cancel::default());
            let reply = match search.map(|search| search.found) {
                Ok(Some(found)) => Reply::Fault(Box::new(found)),
                _ => Reply::Trouble(format!(
                    "At tick {tick} the game has a NaN or breaks an invariant, and playing it \
                     again does not. The command `check` says why."
                )),
            };
            sink.emit(Event::Reply(reply));
        });
    }

    /// What the watch asks for of the last tick or system.
    pub(super) fn view_debugging(&mut self) -> Result<DebuggingView, Halt> {
        let mut view = DebuggingView::default();
        let tick = self.shown_runner().simulation.tick();
        if let Some(wanted) = &self.views.watch.needs.log
            && install_logger()
        {
            view.log = Some(self.debugging.log.around(tick, wanted));
        }

        if !self.playback.is_paused || !self.keeps_history {
            let shapes = self.runner.simulation.world.notes().shapes.get_mut();
            view.shapes.clone_from(shapes);
        } else if tick > self.history.earliest_tick() {
            view.shapes = self.shapes_of_tick(tick)?;
            self.view_changes(tick, &mut view)?;
        }
        Ok(view)
    }

    /// Plays the tick on show again with the channels that are on now.
    fn shapes_of_tick(&mut self, tick: u64) -> Result<Vec<DebugShape>, Halt> {
        let wanted = self.views.watch.channels.clone();
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        if let Some((channels, shapes)) = &self.debugging.shapes
            && *channels == wanted
        {
            return Ok(shapes.clone());
        }
        let systems = self.debugging.place().map_or(usize::MAX, systems_done);
        let channels = self.open_channels();
        let mut copy = self
            .past()
            .game_within(tick, systems, &channels, &self.cancel)?;
        let shapes = copy.simulation.world.notes().shapes.take();
        self.debugging.shapes = Some((wanted, shapes.clone()));
        Ok(shapes)
    }

    fn view_changes(&mut self, tick: u64, view: &mut DebuggingView) -> Result<(), Halt> {
        let watch = self.views.watch.clone();
        if !watch.needs.changes && !watch.needs.state && watch.entity.is_none() {
            return Ok(());
        }
        let mut before = match self.debugging.before.take() {
            Some(before) => before,
            None => self.game_before(tick)?,
        };

        let kind = Arc::clone(&self.scenario.kind);
        let old = before.runner.simulation.world.as_mut();
        if watch.needs.changes {
            let new = self.shown_runner().simulation.world.as_mut();
            let changes = before
                .changes
                .get_or_insert_with(|| Changes::between(&kind, old, new));
            view.changes = Some(changes.clone());
        }
        if watch.needs.state {
            view.state_before = Some(rest_of_state(&kind, old));
        }
        if let Some(id) = watch.entity.filter(|id| kind.pool(id.pool).is_some()) {
            let entity = read_entity(old.pool(id.pool), id.handle);
            view.entity_before = entity.map(|entity| entity.fields);
        }
        self.debugging.before = Some(before);
        Ok(())
    }

    fn game_before(&self, tick: u64) -> Result<Before, Halt> {
        let past = self.past();
        let runner = match self.debugging.place().map(|place| place.cause) {
            Some(Cause::System(index)) => past.game_within(tick, index, &[], &self.cancel)?,
            _ => past.game_at(tick - 1, &self.cancel)?,
        };
        Ok(Before {
            runner,
            changes: None,
        })
    }
}
